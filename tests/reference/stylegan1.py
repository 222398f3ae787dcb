"""The first StyleGAN, with each cell's norms fixed as they are when it is drawn alone."""

import math

import torch
import torch.nn.functional as F

from tests.reference.original import blended, convolve
from tests.reference.state import State
from tests.reference.stylegan2 import Mapped, repeated

BLUR = torch.outer(*[torch.tensor([1.0, 2, 1])] * 2) / 16


class StyleGAN(Mapped):
    def __init__(self, weights):
        super().__init__(weights)
        self.depth, self.norms = sum(key.endswith(".noise") for key in weights) // 2, {}

    def mapping_layer(self, x, name):
        return F.leaky_relu(self.dense(math.sqrt(2) * x, name, 0.01), 0.2)

    def start(self, state):
        return self.weights["0.weight"].repeat(len(state.cells), 1, 1, 1)

    def advance(self, state, layer):
        for step in 2 * layer, 2 * layer + 1:
            x = self.activated(state, state.z, step)
            both = blended(state, x, lambda cell, step=step: self.norm(cell)[step])
            state.z = torch.addcmul(both[:, x.shape[1] :], x, both[:, : x.shape[1]])
        return 2 if layer else 1

    def finish(self, state):
        weight, bias = self.weights["rgb.weight"], self.weights["rgb.bias"]
        colours = F.conv2d(state.z, weight / math.sqrt(weight.shape[1]), bias)
        return (colours * 127.5 / 128).clamp(-1, 1)

    def activated(self, state, x, step):
        weight = self.weights[f"{step}.weight"]
        weight = weight * math.sqrt(2 / weight[0].numel())
        if step and step % 2 == 0:
            weight = weight.flip(2, 3) if step >= 10 else weight  # from 128 pixels on
            x = convolve(state, F.interpolate(x, scale_factor=2), weight)
            kernels = BLUR.expand(len(weight), 1, 3, 3)
            x = F.conv2d(state.padded(x, 1, 1, "zero"), kernels, groups=len(weight))
        elif step:
            x = convolve(state, x, weight)
        gain, bias = (self.weights[f"{step}.{end}"][:, None, None] for end in ("gain", "bias"))
        return F.leaky_relu(x + gain * repeated(self.weights[f"{step}.noise"], x) + bias, 0.2)

    def norm(self, cell):
        """Each step's gains and then its biases, in one row."""
        if repr(cell) not in self.norms:
            alone, x, rows = State({"grid": [[0]]}, [cell]), self.weights["0.weight"][None], []
            for step in range(2 * self.depth):
                x = self.activated(alone, x, step)
                w = self.row(cell if step < 8 else cell | {"truncation": 1}, step)
                style, shift = self.dense(w, f"{step}.style").chunk(2, dim=1)
                gain = (1 + style) / (x.var((2, 3), correction=0) + 1e-8).sqrt()
                bias = shift - gain * x.mean((2, 3))
                x = x * gain[..., None, None] + bias[..., None, None]
                rows.append(torch.cat([gain, bias], dim=1))
            self.norms[repr(cell)] = rows
        return self.norms[repr(cell)]
