"""Small networks that tell real pictures from drawn ones, as in Projected GAN."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

_SCORED = 64  # features at each position, which are compared with the class's


class Critic(nn.Module):
    """A kernel of 4 halves the map."""

    def __init__(self, widths: list[int], kernels: list[int], classes: int, norm: bool) -> None:
        super().__init__()
        self.body = nn.Sequential()
        for (wide, out), size in zip(pairwise(widths), kernels, strict=True):
            self.body.append(
                spectral_norm(nn.Conv2d(wide, out, size, 1 + size // 4, (size - 1) // 2))
            )
            if norm:
                self.body.append(nn.BatchNorm2d(out, track_running_stats=False))
            self.body.append(nn.LeakyReLU(0.2))
        self.body.append(spectral_norm(nn.Conv2d(widths[-1], _SCORED, 3, padding=1)))
        self.shared = nn.Parameter(0.25 * torch.randn(_SCORED))
        self.embedding = nn.Parameter(0.25 * torch.randn(classes, _SCORED))

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        """A score for each position, which is positive where the picture seems real."""
        wanted = self.shared / 2 + (labels @ self.embedding).float() / 8
        return (self.body(features).float() * wanted[..., None, None]).sum(1)


class Critics(nn.Module):
    """One for each map of `Networks`, whose channels are given, and a last one for the pixels."""

    def __init__(self, channels: Sequence[int], width: int, classes: int) -> None:
        super().__init__()
        half = width // 2
        shapes = [([width], [3]), ([width], [4]), ([half, width], [4, 4])]
        shapes += [([half, width, width], [4, 4, 4])]
        shapes += [([width, width], [1, 4])] * (len(channels) - len(shapes))
        self.each = nn.ModuleList(
            Critic([wide, *widths], kernels, classes, norm=True)
            for wide, (widths, kernels) in zip(channels, shapes, strict=True)
        )
        self.each.append(Critic([3, width // 8, width // 4, half, width], [4] * 4, classes, False))
        # How much the generator heeds each one.
        self.say = nn.Buffer(torch.tensor([1.0] * 4 + [0.8] * (len(channels) - 4) + [2.0]))

    def hinge_loss(self, maps: Sequence[Tensor], labels: Tensor, sign: int) -> Tensor:
        """What the critics learn from. `sign` is 1 for real pictures, and -1 for drawn ones."""
        return torch.stack([(1 - sign * s).relu().mean() for s in self(maps, labels)]).sum()

    def disbelief(self, maps: Sequence[Tensor], labels: Tensor) -> Tensor:
        """What the generator learns from."""
        return -(torch.stack([scores.mean() for scores in self(maps, labels)]) * self.say).sum()

    def forward(self, maps: Sequence[Tensor], labels: Tensor) -> list[Tensor]:
        return [critic(each, labels) for critic, each in zip(self.each, maps, strict=True)]
