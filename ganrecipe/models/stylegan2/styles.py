"""StyleGAN2's mapping network, and the convolutions that its output modulates."""

import math
from functools import lru_cache

import numpy as np

from ganrecipe import limits
from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Box, Shape
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv, TransposedConv
from ganrecipe.kernels.tiles import reframed
from ganrecipe.maps.conditions import CellGroup, CellWeights
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights

GAIN = math.sqrt(2)  # of every activation; it is folded into what comes before
_SLOPE = 0.2


def blur_kernel() -> Tensor:
    """[4, 4]. It adds up to 4, because three in four of the positions that it meets are new."""
    taps = torch.tensor([1.0, 3.0, 3.0, 1.0]) / 4
    return taps.outer(taps)


def mapped(z: Tensor, layers: Tensors) -> Tensor:
    """w for each z, by the tensors `0.weight`, `0.bias`, `1.weight` and so on."""
    x = z * (z.square().mean(-1, keepdim=True) + 1e-8).rsqrt() if layers["normalises"] else z
    for index in range(sum(name.endswith(".weight") for name in layers)):
        x = F.leaky_relu(F.linear(x, layers[f"{index}.weight"], layers[f"{index}.bias"]), _SLOPE)
    return x


class MappingNetwork:
    """Turns cells into their w, both as it is and as truncation draws it towards the average."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        self.layers, self.backend = weights.read(prefix), backend
        self.average = self.layers.pop("average")
        length = self.layers["0.weight"].shape[1]
        self.z = lru_cache(limits.CELLS)(lambda cell: cell.z(length))  # a cell is in many groups

    def __call__(self, group: CellGroup) -> Tensor:
        """[2, cells, width]"""
        z = np.array(list(map(self.z, group.cells)), np.float32)
        truncations = torch.tensor([[cell.truncation] for cell in group.cells], dtype=torch.float32)
        w = mapped(torch.from_numpy(z), self.layers)
        both = torch.stack([w, self.average.lerp(w, truncations)])
        return self.backend.tensor(both, torch.float32)


class Modulated:
    """A convolution whose input is scaled, channel by channel, by a linear function of w.

    Scaling the features and not the weights lets each position have a style of its own.
    """

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        tensors, self.backend = weights.read(f"{prefix}.style"), backend
        self.truncates = int(tensors.pop("truncates"))
        self.affine = {name: backend.tensor(t, torch.float32) for name, t in tensors.items()}
        self.mapping = weights.part(MappingNetwork, "mapping", backend)

    def styles(self, group: CellGroup) -> Tensor:
        return F.linear(group.once(self.mapping)[self.truncates], **self.affine)

    def modulate(self, tile: Tensor, blend: CellWeights) -> Tensor:
        """Overwrites the tile, which is that of the blend's box."""
        return tile.mul_(blend.spread(blend.group.once(self.styles).to(tile.dtype), blend.box))


class ToColour(Modulated):
    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        tensors = weights.read(f"{prefix}.conv", backend)
        self.conv = Conv(tensors["weight"], tensors["bias"])

    def __call__(self, tile: Tensor, blend: CellWeights) -> Tensor:
        return self.conv(self.modulate(tile, blend))


class StyledConv(Modulated):
    """Modulation, a 3×3 convolution, demodulation, noise, bias and activation."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        tensors = weights.read(f"{prefix}.conv")
        self.energy = backend.tensor(tensors["weight"].square().sum((2, 3)), torch.float32)
        self.bias, self.noise = backend.tensor(tensors["bias"]), backend.tensor(tensors["noise"])
        self.prepare(backend.tensor(tensors["weight"]))

    def prepare(self, weight: Tensor) -> None:
        self.conv = Conv(weight, is_strict=self.backend.is_strict)

    def convolve(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        return self.conv.between(tile, have, want)

    def __call__(
        self, tile: Tensor, before: CellWeights, after: CellWeights, shape: Shape
    ) -> Tensor:
        """The tile of `after`'s box, in a map of `shape`, from the tile of `before`'s."""
        tile = self.convolve(self.modulate(tile, before), before.box, after.box)
        gains = after.spread(after.group.once(self._demodulations), after.box)
        out = tile if tile.is_contiguous() else pool.empty(tile.shape, tile)
        torch.addcmul(self.bias, tile, gains, out=out).add_(self._noise(after.box, shape))
        return F.leaky_relu_(out, _SLOPE)

    def _demodulations(self, group: CellGroup) -> Tensor:
        variances = F.linear(group.once(self.styles).square(), self.energy)
        return (GAIN * (variances + 1e-8).rsqrt()).to(self.backend.dtype)

    def _noise(self, box: Box, shape: Shape) -> Tensor:
        """The stored noise, repeated from the map's corner: [height, width, 1]."""
        y, x = (
            self.backend.positions(span) % axis.size % len(self.noise)
            for span, axis in ((box.y, shape.y), (box.x, shape.x))
        )
        return self.noise.index_select(0, y).index_select(1, x)[..., None]


class DoublingStyledConv(StyledConv):
    """Its convolution is transposed, with a stride of 2, and followed by a blur."""

    def prepare(self, weight: Tensor) -> None:
        self.spread = TransposedConv(weight.transpose(0, 1), None, trim=1)
        kernels = self.backend.tensor(blur_kernel()).expand(len(weight), 1, 4, 4)
        self.blur = Conv(kernels, groups=len(weight))

    def convolve(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        coarse = want.grown(2).halved()
        output = self.blur(self.spread(reframed(tile, have, coarse)))
        return reframed(output, coarse.doubled().grown(-2), want)
