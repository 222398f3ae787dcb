"""Changing the size of a map, one axis at a time."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ganrecipe.deferred import F, Tensor
from ganrecipe.maps.backend import Backend
from ganrecipe.maps.geometry import Axis, Box, Floats, Ints, Shape, Span
from ganrecipe.maps.stage import Need, Stage

Method = Literal["nearest", "bilinear", "bicubic", "lanczos"]


class Kernel(NamedTuple):
    reach: float  # in positions of the source
    weight: Callable[[Floats], Floats]  # of a tap's distance from the point sampled


def _cubic(distance: Floats, a: float = -0.75) -> Floats:
    """Keys' cubic, with the `a` that torch uses."""
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    return np.where(distance <= 1, near, a * (distance - 1) * (distance - 2) ** 2)


_KERNELS: dict[Method, Kernel] = {
    "nearest": Kernel(0.5, np.ones_like),
    "bilinear": Kernel(1, lambda distance: 1 - distance),
    "bicubic": Kernel(2, _cubic),
    "lanczos": Kernel(3, lambda distance: np.sinc(distance) * np.sinc(distance / 3)),
}


class Resized(Stage):
    """The source stretched to a size. Only lanczos, which is for pixels, smooths as it shrinks."""

    source: Stage
    height: int
    width: int
    method: Method = "bilinear"

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape.resized(self.height, self.width)

    def needs(self, box: Box) -> list[Need]:
        old = self.source.shape
        rows, _ = self._taps(np.array([box.y.start, box.y.stop - 1]), old.y, self.height)
        columns, _ = self._taps(np.array([box.x.start, box.x.stop - 1]), old.x, self.width)
        return [Need(self.source, Box(box.maps, Span.covering(rows), Span.covering(columns)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        old = self.source.shape
        tile = _along(tiles[0], 2, *self._taps(box.x.positions(), old.x, self.width), backend)
        return _along(tile, 1, *self._taps(box.y.positions(), old.y, self.height), backend)

    def kernel(self, step: float, old: Axis) -> Kernel:
        """The kernel for an axis on which outputs are `step` positions of the source apart."""
        reach, weight = _KERNELS["nearest" if step == 1 else self.method]
        widening = max(step, 1) if self.method == "lanczos" else 1
        return Kernel(reach * widening, lambda distance: weight(distance / widening))

    def _taps(self, positions: Ints, old: Axis, size: int) -> tuple[Ints, Floats]:
        """The source positions that make each output, and their weights: both [outputs, taps]."""
        reach, weight = self.kernel(old.size / size, old)
        centres = ((positions + 0.5) * old.size / size - 0.5)[:, None]
        taps = np.floor(centres - reach).astype(int) + 1 + np.arange(math.ceil(2 * reach))
        distances = np.abs(taps - centres)
        weights = weight(distances) * (distances <= reach)
        if not old.wraps:
            if self.method == "lanczos":  # as image editors do; the others repeat the edge
                weights = weights * ((taps >= 0) & (taps < old.size))
            taps = taps.clip(0, old.size - 1)
        return taps, weights / weights.sum(axis=1, keepdims=True)


def _along(tile: Tensor, dim: int, taps: Ints, weights: Floats, backend: Backend) -> Tensor:
    lines = tile.movedim(dim, 0)
    mixed = weighted_rows(lines.flatten(1), taps - taps.min(), weights, backend)
    return mixed.unflatten(1, lines.shape[1:]).movedim(0, dim)


def weighted_rows(matrix: Tensor, rows: Ints, weights: Floats, backend: Backend) -> Tensor:
    """For each i, the sum over t of weights[i, t] · matrix[rows[i, t]], in one pass."""
    return F.embedding_bag(
        backend.indices(rows),
        matrix.contiguous(),
        mode="sum",
        per_sample_weights=backend.tensor(weights),
    )
