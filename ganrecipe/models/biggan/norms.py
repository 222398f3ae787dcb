"""The norms of a layer, whose gains and biases depend on the cell."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv, DoublingConv
from ganrecipe.kernels.tiles import bordered, weighted_rows
from ganrecipe.maps.conditions import CellGroup, CellWeights
from ganrecipe.models.biggan.encoder import Encoder
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights


class Norms:
    """The norms of one layer, each with the ReLU after it.

    For one cell, a norm is a gain and a bias per channel, and one product gives those of them all.
    Their channels lie side by side in its tensors. `statistics` is [truncations, 2, C], and has
    means, and variances with epsilon added, for truncations spread evenly from 0 to 1. Gain and
    bias are `affine` [2, C], plus `conditional` [2, C, condition] times the condition, if any.
    """

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        tensors, self.backend = weights.read(prefix), backend
        self.widths = tensors.pop("widths").int().tolist()
        self.row = int(tensors.pop("row"))  # of the condition
        self.tensors = {name: backend.tensor(t, torch.float32) for name, t in tensors.items()}
        self.encoder = weights.part(Encoder, "encoder", backend)
        self.statistics = lru_cache(2)(self._statistics)

    def apply(
        self, index: int, tile: Tensor, blend: CellWeights, box: Box, frame: Box | None = None
    ) -> Tensor:
        """Overwrites `tile`. Given a frame round `box`, it makes a zero-padded tile of that."""
        gain, bias = blend.spread(blend.group.once(self._tables)[index], box).unbind(-2)
        if frame is None and tile.is_contiguous():
            return torch.addcmul(bias, tile, gain, out=tile).relu_()
        out = bordered(box, frame or box, like=tile)
        torch.addcmul(bias, tile, gain, out=out[box.within(frame or box)])
        return out.relu_()

    def before(
        self,
        index: int,
        conv: Conv | DoublingConv,
        tile: Tensor,
        blend: CellWeights,
        have: Box,
        want: Box,
    ) -> Tensor:
        """A norm and then `conv`, whose padding is written in passing."""
        frame = conv.reads(want)
        tile = self.apply(index, tile, blend, have, None if frame == have else frame)
        return conv.between(tile, frame, want)

    def _tables(self, group: CellGroup) -> list[Tensor]:
        """For each norm, [cells, 2, channels]. If all the cells are alike, there is one row."""
        affine = self.tensors["affine"]
        mean, scale = self.statistics(group.once(_truncations))
        if "conditional" in self.tensors:
            matrix = self.tensors["conditional"].flatten(0, 1)
            affine = torch.addmm(affine.flatten(), group.once(self.encoder)[self.row], matrix.T)
        gain, bias = affine.view(-1, 2, mean.shape[1]).unbind(1)
        gain = gain * scale
        table = torch.stack([gain, bias.addcmul(mean, gain, value=-1)], dim=1)
        return [part.contiguous() for part in table.to(self.backend.dtype).split(self.widths, 2)]

    def _statistics(self, truncations: tuple[float, ...]) -> tuple[Tensor, Tensor]:
        """For each truncation, the mean and one over the standard deviation."""
        stored = self.tensors["statistics"]
        rows, weights = _between_rows(truncations, len(stored), self.backend)
        mean, variance = weighted_rows(stored.flatten(1), rows, weights).chunk(2, dim=1)
        return mean, variance.rsqrt()


def _truncations(group: CellGroup) -> tuple[float, ...]:
    truncations = tuple(cell.truncation for cell in group.cells)
    return truncations if len(set(truncations)) > 1 else truncations[:1]


@lru_cache(maxsize=2)
def _between_rows(
    truncations: tuple[float, ...], count: int, backend: Backend
) -> tuple[Tensor, Tensor]:
    """The two of `count` rows around each truncation, and their weights."""
    row, fraction = np.divmod(np.array(truncations)[:, None] * (count - 1), 1)
    rows = backend.tensor(np.minimum(row + np.arange(2), count - 1), torch.int32)
    return rows, backend.tensor(np.hstack([1 - fraction, fraction]), torch.float32)


class NormWeights(NamedTuple):
    """A norm as a checkpoint has it. Gain and bias are matrices if it is conditional."""

    means: Tensor
    variances: Tensor
    gain: Tensor
    bias: Tensor


def norm_tensors(layer: object, row: int, norms: Sequence[NormWeights]) -> Tensors:
    """A layer's norms in the form that `Norms` reads."""
    means, variances, gains, biases = zip(*norms, strict=True)
    statistics = torch.stack([torch.cat(means, dim=1), torch.cat(variances, dim=1)], dim=1)
    affine = torch.stack([torch.cat(gains), torch.cat(biases)])
    tensors = {"statistics": statistics, "widths": torch.tensor([float(len(g)) for g in gains])}
    tensors["row"] = torch.tensor([float(row)])
    if affine.ndim == 3:
        tensors["conditional"], affine = affine, torch.eye(2, 1).repeat(1, affine.shape[1])
    return {f"{layer}.norms.{name}": t for name, t in (tensors | {"affine": affine}).items()}
