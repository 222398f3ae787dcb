"""The steps of the first StyleGAN, of which each block has two, and the statistics of their norms.

The model normalises each channel over the whole map, which no tile can do, and which would blur
together the styles of joined cells. So each cell uses the means and variances that it has when it
is drawn alone and unbent. Finding those takes one more pass through the model for each cell.
"""

from functools import lru_cache

from ganrecipe import limits
from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Axis, Box, Shape, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv, DoublingConv
from ganrecipe.maps.conditions import CellGroup
from ganrecipe.models.family import Weights
from ganrecipe.models.stylegan.cells import SeedCell
from ganrecipe.models.stylegan.layers import Style, repeated_noise
from ganrecipe.models.stylegan.mapping import SLOPE

_EARLY = 6  # steps that cost little, and that a tile needs for many more cells than the rest


class AdaptiveStep(Style):
    """A convolution, noise and an activation. The very first step has no convolution."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        self.number, self.tensors = int(prefix), weights.read(f"{prefix}.conv", backend)
        self.doubles = self.number > 0 and self.number % 2 == 0
        self.conv: Conv | DoublingConv | None = None
        weight, bias = self.tensors.pop("weight", None), self.tensors["bias"]
        if weight is not None and self.doubles:
            self.conv = DoublingConv(weight, self.tensors.get("early_bias"), backend.is_strict)
            taps = backend.constant((0.25, 0.5, 0.25))
            self.blur = Conv(taps.outer(taps).expand(len(bias), 1, 3, 3), bias, groups=len(bias))
        elif weight is not None:
            self.conv = Conv(weight, bias, is_strict=backend.is_strict)

    def activated(self, tile: Tensor, have: Box, want: Box, shape: Shape) -> Tensor:
        """The tile of `want`, in a map of `shape`, before it is normalised."""
        if self.conv is None:
            tile = tile + self.tensors["bias"]
        elif self.doubles:
            unblurred = shape.clip(want.grown(1))
            tile = self.blur.between(self.conv.between(tile, have, unblurred), unblurred, want)
        else:
            tile = pool.dense(self.conv.between(tile, have, want))
        noise = repeated_noise(self.tensors["noise"], want, shape, self.backend)
        return F.leaky_relu_(tile.addcmul_(noise, self.tensors["noise_gain"]), SLOPE)


def reads(step: int, want: Box, shape: Shape) -> Box:
    """What a step needs for a box of its output, which has this shape."""
    if step and step % 2 == 0:
        return shape.clip(want.grown(2)).halved()
    return shape.clip(want.grown(min(step, 1)))


class Statistics:
    """Gives each step's gain and bias, in which the norm and the style are combined."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        tensors = weights.read(prefix)
        self.constant, self.epsilon = backend.tensor(tensors["map"]), float(tensors["settings"][1])
        self.weights, self.backend, self.count = weights, backend, int(tensors["settings"][0])
        self.of_cell = lru_cache(2 * limits.CELLS)(self._of_cell)

    def table(self, step: int, group: CellGroup) -> Tensor:
        """[cells, 2, channels]"""
        tables = group.once(self._early if step < _EARLY < self.count else self._all)
        return tables[step]

    def _early(self, group: CellGroup) -> list[Tensor]:
        return self._stacked(group, _EARLY)

    def _all(self, group: CellGroup) -> list[Tensor]:
        return self._stacked(group, self.count)

    def _stacked(self, group: CellGroup, steps: int) -> list[Tensor]:
        each = [self.of_cell(cell, steps) for cell in group.cells]
        return [torch.stack(rows) for rows in zip(*each, strict=True)]

    def _of_cell(self, cell: SeedCell, steps: int) -> list[Tensor]:
        alone, features, found = CellGroup((cell,)), self.constant[None], list[Tensor]()
        for number in range(steps):
            step = self.weights.part(AdaptiveStep, str(number), self.backend)
            features, mean, variance = self._run(step, features, found[-1] if found else None)
            gain, bias = step.styles(alone)[0].chunk(2)
            gain = gain * (variance + self.epsilon).rsqrt()
            found.append(torch.stack([gain, bias - mean * gain]).to(self.backend.dtype))
        return found

    def _run(
        self, step: AdaptiveStep, source: Tensor, affine: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The step's whole map, its mean and its variance. It goes in strips that fit the cache."""
        side, channels = source.shape[1] << step.doubles, len(step.tensors["bias"])
        shape, whole = (
            Shape(1, Axis(side), Axis(side), channels),
            pool.empty((1, side, side, channels), source),
        )
        rows = min(side, 1 << max(3, (self.backend.elements // (side * channels)).bit_length() - 1))
        means, variances = [], []
        for top in range(0, side, rows):
            want = shape.box._replace(y=Span(top, top + rows))
            have = reads(step.number, want, shape)
            tile = source[:, have.y.start : have.y.stop]
            if affine is not None:
                tile = torch.addcmul(affine[1], tile, affine[0], out=pool.empty(tile.shape, tile))
            tile = step.activated(tile, have, want, shape)
            whole[:, top : top + rows] = tile
            means.append(_mean(tile))
            variances.append(_mean(tile.sub_(means[-1]).square_()))
        between, mean = torch.var_mean(torch.stack(means), dim=0, correction=0)
        return whole, mean, between + torch.stack(variances).mean(0)


def _mean(tile: Tensor) -> Tensor:
    """Over the positions. Whole rows are added first, which is quicker with few channels."""
    return tile[0].mean(0, dtype=torch.float32).mean(0)
