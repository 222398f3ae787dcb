"""StyleGAN3, as its paper describes it. Hacks see its maps without their margins."""

import math

import numpy as np
import torch
import torch.nn.functional as F

from tests.reference.original import blended
from tests.reference.stylegan2 import Mapped, activation

MARGIN = 10


class StyleGAN3(Mapped):
    def __init__(self, weights):
        super().__init__(weights, clamp=256)
        self.names = [key.rpartition(".")[0] for key in weights if key.endswith("magnitude_ema")]
        self.depth = len(self.names) - 1

    def side(self, layer):
        stored = int(self.names[max(layer, 0)].split("_")[1])
        return stored if layer == self.depth - 1 else stored - 2 * MARGIN

    def start(self, state):
        state.side = self.side(-1)
        y, x = (
            (torch.arange(-m, state.side + m) + 0.5) / state.side - 0.5
            for m in margins(state, MARGIN)
        )
        places = torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1)
        freqs, phases, mix = (
            self.weights[f"synthesis.input.{n}"] for n in ("freqs", "phases", "weight")
        )
        amplitudes = (1 - (freqs.norm(dim=1) - 2) / (state.side / 2 - 2)).clamp(0, 1)
        maps = []
        for cell in state.cells:
            t = self.dense(self.row(cell, 0), "synthesis.input.affine")[0]
            cos, sin, *shift = t / t[:2].norm()
            turned = (places - torch.tensor(shift)) @ torch.tensor([[cos, sin], [-sin, cos]])
            waves = amplitudes * torch.sin(2 * math.pi * (turned @ freqs.T + phases))
            maps.append((waves @ mix.T / math.sqrt(len(mix))).movedim(2, 0))
        return keep(state, torch.stack(maps), margins(state, MARGIN))

    def advance(self, state, layer):
        name, before = self.names[layer], margins(state, MARGIN)
        weight, reach = (
            self.weights[f"{name}.weight"],
            self.weights[f"{name}.weight"].shape[-1] // 2,
        )
        weight = weight / weight.square().mean((1, 2, 3), keepdim=True).sqrt()

        def demodulation(cell):
            styled = weight * self.style(cell, layer)[..., None, None]
            return styled.square().sum((1, 2, 3))[None].rsqrt()

        styles = blended(state, state.z, lambda cell: self.style(cell, layer))
        x = restored(state, before) * extended(styles, state.z, before, "edge")
        x = F.conv2d(padded(state, x, 2 * reach, reach), weight)
        full = [margin + added for margin, added in zip(before, margins(state, reach), strict=True)]
        x = x * extended(blended(state, state.z, demodulation), state.z, full, "edge")
        x = (
            x / self.weights[f"{name}.magnitude_ema"].sqrt()
            + self.weights[f"{name}.bias"][:, None, None]
        )
        scale = self.side(layer) // self.side(layer - 1)
        x = self.filtered(padded(state, x, 10, 10), name, 2 * scale)
        after = margins(state, 0 if layer == self.depth - 1 else MARGIN)
        size = [side * scale + 2 * m for side, m in zip(state.z.shape[2:], after, strict=True)]
        (top, left), (height, width) = (
            ((a - b) // 2 for a, b in zip(x.shape[2:], size, strict=True)),
            size,
        )
        state.z = keep(state, x[..., top : top + height, left : left + width], after)
        return scale

    def filtered(self, x, name, up):
        """All the outputs that lie about the same centre as the inputs."""
        channels, first = x.shape[1], up * self.weights[f"{name}.up_filter"]
        x = F.conv_transpose2d(x, first.expand(channels, 1, 1, -1), stride=(1, up), groups=channels)
        x = F.conv_transpose2d(
            x, first[:, None].expand(channels, 1, -1, 1), stride=(up, 1), groups=channels
        )
        cut = (len(first) - up) // 2 + 1
        x, down = (
            self.clamped(activation(x[..., cut:-cut, cut:-cut])),
            self.weights[f"{name}.down_filter"],
        )
        if down.ndim == 2:
            return F.conv2d(
                x, down.flip(0, 1).expand(channels, 1, -1, -1), stride=2, groups=channels
            )
        x = F.conv2d(x, down.flip(0).expand(channels, 1, 1, -1), stride=(1, 2), groups=channels)
        return F.conv2d(
            x, down.flip(0)[:, None].expand(channels, 1, -1, 1), stride=(2, 1), groups=channels
        )

    def style(self, cell, layer):
        return self.dense(self.row(cell, layer + 1), f"{self.names[layer]}.affine")

    def finish(self, state):
        weight, bias, size = (
            self.weights[f"{self.names[-1]}.{n}"] for n in ("weight", "bias", "magnitude_ema")
        )
        x = state.z * blended(state, state.z, lambda cell: self.style(cell, self.depth))
        colours = self.clamped(F.conv2d(x, weight / (size * weight.shape[1]).sqrt(), bias))
        return (colours / 4 * 127.5 / 128).clamp(-1, 1)


def margins(state, width):
    return [0 if wraps else width for wraps in state.wraps]


def keep(state, whole, widths):
    (top, left), (height, width) = widths, whole.shape[2:]
    state.whole, state.unmoved = whole, whole[..., top : height - top, left : width - left]
    return state.unmoved


def restored(state, widths):
    if state.unmoved is None:
        return extended(state.z, state.z, widths, "symmetric")
    return state.whole + extended(state.z - state.unmoved, state.z, widths, "symmetric")


def extended(x, like, widths, mode):
    if x.shape[2:] == (1, 1) and mode == "edge":
        return x
    array = x.expand(-1, -1, *like.shape[2:]).numpy()
    return torch.from_numpy(np.pad(array, [(0, 0), (0, 0), *((w, w) for w in widths)], mode))


def padded(state, x, zeros, wrapped):
    return state.padded(x, *(wrapped if wraps else zeros for wraps in state.wraps), "zero")
