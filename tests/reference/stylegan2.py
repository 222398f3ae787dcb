"""StyleGAN2, as its paper describes it, on weights with the keys of NVlabs' PyTorch code."""

import math

import numpy as np
import torch
import torch.nn.functional as F

from tests.reference.original import blended, convolve

BLUR = torch.outer(*[torch.tensor([1.0, 3, 3, 1])] * 2) / 16


class Mapped:
    """What the three StyleGANs share. A cell may give its rows of w itself, under that key."""

    def __init__(self, weights, clamp=None):
        self.weights, self.clamp, self.ws = weights, clamp or math.inf, {}

    def dense(self, x, name, rate=1):
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return rate * (x @ weight.T / math.sqrt(weight.shape[1]) + bias)

    def mapping_layer(self, x, name):
        return activation(self.dense(x, name, 0.01))

    def w(self, cell):
        key = cell["seed"], repr(cell.get("class"))
        if key not in self.ws:
            z = np.random.RandomState(cell["seed"]).randn(1, len(self.weights["mapping.w_avg"]))
            parts = [torch.tensor(z).float()]
            if "mapping.embed.weight" in self.weights:
                label = torch.zeros(1, self.weights["mapping.embed.weight"].shape[1])
                for number, weight in cell["class"].items():
                    label[0, number] = weight
                parts.append(self.dense(label, "mapping.embed"))
            x = torch.cat([part / (part.square().mean() + 1e-8).sqrt() for part in parts], dim=1)
            for index in range(sum(key.startswith("mapping.fc") for key in self.weights) // 2):
                x = self.mapping_layer(x, f"mapping.fc{index}")
            self.ws[key] = x
        average = self.weights["mapping.w_avg"]
        return average + cell["truncation"] * (self.ws[key] - average)

    def row(self, cell, row):
        return cell["w"][row][None] if "w" in cell else self.w(cell)

    def clamped(self, x):
        return x if self.clamp == math.inf else x.clamp(-self.clamp, self.clamp)


class StyleGAN2(Mapped):
    @property
    def depth(self):
        return sum(key.endswith("torgb.weight") for key in self.weights)

    def start(self, state):
        state.side = self.weights["synthesis.b4.const"].shape[-1]
        return self.weights["synthesis.b4.const"].repeat(len(state.cells), 1, 1, 1)

    def advance(self, state, layer):
        block = f"synthesis.b{4 << layer}"
        if layer:
            colours = state.padded(self.colours(state, layer - 1), 1, 1, "zero")
            kernels = BLUR.expand(colours.shape[1], 1, 4, 4)
            state.skip = F.conv_transpose2d(
                colours, kernels, stride=2, padding=3, groups=len(kernels)
            )
            state.z = self.styled(state, f"{block}.conv0")
        state.z = self.styled(state, f"{block}.conv1")
        return 2 if layer else 1

    def finish(self, state):
        return (self.colours(state, self.depth - 1) * 127.5 / 128).clamp(-1, 1)

    def modulated(self, state, name):
        """The features times the style, and the weight."""
        weight = self.weights[f"{name}.weight"]
        styles = blended(state, state.z, lambda cell: self.style(cell, name))
        return state.z * styles, weight / math.sqrt(weight[0].numel())

    def style(self, cell, name):
        _, block, role = name.split(".")
        row = 2 * (int(block[1:]).bit_length() - 3) + ["conv0", "conv1", "torgb"].index(role) - 1
        return self.dense(self.row(cell, row), f"{name}.affine")

    def colours(self, state, layer):
        name = f"synthesis.b{4 << layer}.torgb"
        colours = self.clamped(F.conv2d(*self.modulated(state, name), self.weights[f"{name}.bias"]))
        return colours if state.skip is None else colours + state.skip

    def styled(self, state, name):
        x, weight = self.modulated(state, name)
        x = enlarge(state, x, weight) if name.endswith("conv0") else convolve(state, x, weight)

        def demodulation(cell):
            styled = weight * self.style(cell, name)[..., None, None]
            return (styled.square().sum((1, 2, 3))[None] + 1e-8).rsqrt()

        noise = self.weights[f"{name}.noise_const"] * self.weights[f"{name}.noise_strength"]
        x = torch.addcmul(repeated(noise, x), x, blended(state, x, demodulation))
        return self.clamped(activation(x + self.weights[f"{name}.bias"][:, None, None]))


def repeated(noise, x):
    rows, columns = (torch.arange(a) % b for a, b in zip(x.shape[2:], noise.shape, strict=True))
    return noise[rows][:, columns]


def activation(x):
    return math.sqrt(2) * F.leaky_relu(x, 0.2)


def enlarge(state, x, weight):
    x = state.padded(x, 1, 1, "zero")
    x = F.conv_transpose2d(x, weight.transpose(0, 1), stride=2, padding=1)
    return F.conv2d(x, BLUR.repeat(len(weight), 1, 1, 1), groups=len(weight))
