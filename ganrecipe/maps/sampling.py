"""Reading a map at other places: rotations, warps, padding and the like."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Axis, Box, Floats, Ints, Shape, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import weighted_rows
from ganrecipe.maps.regions import PointMapping, Points
from ganrecipe.maps.stage import Need, Stage

Edge = Literal["reflect", "repeat", "stretch", "zero"]


class Motion(PointMapping):
    """Says where each point's features come from. That may be off the map."""

    edge: Edge
    wraps: tuple[bool, bool]

    def origin(self, points: Points) -> tuple[Floats, Floats]:
        """y and x, as fractions of the source."""
        raise NotImplementedError

    def edges(self) -> list[Edge]:
        return ["repeat" if wraps else self.edge for wraps in self.wraps]

    def __call__(self, points: Points) -> Points:
        y, x = map(_folded, self.origin(points), self.edges())
        return points._replace(y=y, x=x)


class Reframing(Motion):
    """The new frame, as fractions of the old one."""

    top: float
    left: float
    height: float
    width: float

    def origin(self, points: Points) -> tuple[Floats, Floats]:
        return self.top + points.y * self.height, self.left + points.x * self.width


def _folded(at: Floats, edge: Edge) -> Floats:
    if edge == "reflect":
        return 1 - np.abs(at % 2 - 1)
    return at % 1 if edge == "repeat" else at.clip(0, 1)


class _Taps(NamedTuple):
    """Along one axis, the two positions between which each point falls, and their weights."""

    positions: tuple[Ints, Ints]
    weights: tuple[Floats, Floats]
    span: Span


class Sampled(Stage):
    """A map of this size, interpolated bilinearly from where `motion` says."""

    source: Stage
    height: int
    width: int
    motion: Motion

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape.resized(self.height, self.width)

    def needs(self, box: Box) -> list[Need]:
        down, across = self._taps(box)
        return [Need(self.source, Box(box.maps, down.span, across.span))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        down, across = self._taps(box)
        rows, weights = np.empty((*box.size, 4), np.int32), np.empty((*box.size, 4), np.float32)
        maps = np.arange(box.maps.length, dtype=np.int32)[:, None, None] * down.span.length
        for corner in range(4):
            i, j = divmod(corner, 2)
            row = (maps + down.positions[i] - down.span.start) * across.span.length
            rows[..., corner] = row + (across.positions[j] - across.span.start)
            weights[..., corner] = down.weights[i] * across.weights[j]
        return weighted_rows(tiles[0].flatten(0, 2), rows, weights, backend).view(*box.size, -1)

    def _taps(self, box: Box) -> list[_Taps]:
        old = self.source.shape
        origin = self.motion.origin(Points.of(box, self.shape))
        return list(map(_axis_taps, origin, (old.y, old.x), self.motion.edges()))


def _axis_taps(fraction: Floats, axis: Axis, edge: Edge) -> _Taps:
    at = (fraction * axis.size - 0.5).clip(-1e9, 1e9)
    before = np.floor(at)
    weight = (at - before).astype(np.float32)
    positions, weights = (
        [before.astype(np.int32), before.astype(np.int32) + 1],
        [1 - weight, weight],
    )
    reached = Span(int(before.min()), int(before.max()) + 2)
    is_inside = reached.start >= 0 and reached.stop <= axis.size
    if not is_inside and not (edge == "repeat" and reached.length <= axis.size):
        if edge == "zero":
            weights = [
                w * ((p >= 0) & (p < axis.size)) for p, w in zip(positions, weights, strict=True)
            ]
        positions = [_onto(part, axis.size, edge) for part in positions]
        reached = Span.covering(positions[0]).hull(Span.covering(positions[1]))
    return _Taps((positions[0], positions[1]), (weights[0], weights[1]), reached)


def _onto(positions: Ints, size: int, edge: Edge) -> Ints:
    if edge == "reflect":
        return np.minimum(positions % (2 * size), (-1 - positions) % (2 * size))
    return positions % size if edge == "repeat" else positions.clip(0, size - 1)
