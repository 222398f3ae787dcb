"""Reading a map at other places: rotations, warps, padding and the like."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import HALF_DROP, Box, Floats, Shape, Span, Wrap
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import weighted_rows
from ganrecipe.maps.points import PointMapping, Points
from ganrecipe.maps.stage import Need, Stage

Edge = Literal["reflect", "repeat", "stretch", "zero"]
Coordinates = Any  # tensors on the device, or NumPy arrays on the host

_FAR = 1e9  # positions, which still fit in 32 bits
_PROBES = 32  # intervals along a tile's side, from whose ends the host works out what it reads


class Motion(PointMapping):
    """Says where each point's features come from. That may be off the map."""

    edge: Edge
    wraps: tuple[Wrap, Wrap]

    def origin(self, y: Coordinates, x: Coordinates) -> tuple[Coordinates, Coordinates]:
        """y and x as fractions of the source, from fractions of the result."""
        raise NotImplementedError

    def straying(self, down: float, across: float) -> tuple[float, float]:
        """How far y and x can stray from a straight line, between points that are this far apart.

        It is infinite if that is not known.
        """
        return 0, 0

    def edges(self) -> list[Edge]:
        return ["repeat" if wraps else self.edge for wraps in self.wraps]

    def __call__(self, points: Points) -> Points:
        y, x = self.origin(points.y, points.x)
        y = y + x.floor() / 2 if self.wraps[1] == HALF_DROP else y
        y, x = map(folded, (y, x), self.edges())
        return points._replace(y=y, x=x, box=None)


class Reframing(Motion):
    """The new frame, as fractions of the old one."""

    top: float
    left: float
    height: float
    width: float

    @staticmethod
    def of(old: Shape, top: int, left: int, height: int, width: int, edge: Edge) -> "Reframing":
        """All in positions. Even on a map that wraps, `edge` says what lies outside."""
        _, down, across = old.box.size
        fractions = top / down, left / across, height / down, width / across
        return Reframing(edge, (False, False), *fractions)

    def origin(self, y: Coordinates, x: Coordinates) -> tuple[Coordinates, Coordinates]:
        return self.top + y * self.height, self.left + x * self.width


def folded(at: Tensor, edge: Edge) -> Tensor:
    if edge == "reflect":
        return 1 - (at % 2 - 1).abs_()
    return at % 1 if edge == "repeat" else at.clamp(0, 1)


class Reading(NamedTuple):
    """Along one axis, the positions of a source that some points fall between."""

    size: int  # of the source
    edge: Edge
    span: Span  # that has to be read
    folds: bool  # whether positions past the edge have to be brought onto the map

    @staticmethod
    def of(least: float, most: float, size: int, edge: Edge, turns: int = 1) -> "Reading":
        """For points between these two fractions of the source. It may go `turns` times round."""
        first, last = (min(max(end * size - 0.5, -_FAR), _FAR) for end in (least, most))
        span = Span(math.floor(first), math.floor(last) + 2)
        is_inside = span.start >= 0 and span.stop <= size
        if is_inside or (edge == "repeat" and span.length <= turns * size):
            return Reading(size, edge, span, folds=False)
        # The furthest that it gets on the map is at its own ends, or where it crosses the map's.
        crossing = span.start - span.start % size + size
        folds = (crossing - 1, crossing, crossing + size - 1, crossing + size)
        ends = [span.start, span.stop - 1, *(at for at in folds if at < span.stop)]
        return Reading(size, edge, Span.covering(_onto(np.array(ends), size, edge)), folds=True)

    def taps(self, fractions: Tensor) -> tuple[Tensor, Tensor]:
        """Each point's two neighbours, counted within the span, and their weights: [*points, 2]."""
        at = (fractions * self.size - 0.5).clamp_(-_FAR, _FAR)
        before = at.floor()
        weight, position = at.sub_(before).float(), before.int()
        weights = torch.stack([1 - weight, weight], dim=-1)
        positions = torch.stack([position, position + 1], dim=-1)
        if self.folds and self.edge == "zero":
            weights *= (positions >= 0) & (positions < self.size)
        positions = _onto(positions, self.size, self.edge) if self.folds else positions
        # The device may round a point to just outside the span that the host has worked out.
        return (positions - self.span.start).clamp_(0, self.span.length - 1), weights


def _onto(positions: Coordinates, size: int, edge: Edge) -> Coordinates:
    if edge == "reflect":
        return (2 * size - 1 - abs(positions % (2 * size) * 2 - (2 * size - 1))) >> 1
    return positions % size if edge == "repeat" else positions.clip(0, size - 1)


def interpolated(
    tile: Tensor, down: tuple[Tensor, Tensor], across: tuple[Tensor, Tensor]
) -> Tensor:
    """The tile between its positions, given the results of `Reading.taps` for both axes."""
    maps, height, width, _ = tile.shape
    tops = torch.arange(0, maps * height, height, dtype=torch.int32, device=tile.device)
    rows = ((tops.view(-1, 1, 1, 1) + down[0]) * width)[..., :, None] + across[0][..., None, :]
    weights = down[1][..., :, None] * across[1][..., None, :]
    return weighted_rows(tile.flatten(0, 2), rows.flatten(-2), weights.flatten(-2))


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
        down, across = self._readings(box.y, box.x)
        return [Need(self.source, Box(box.maps, down.span, across.span))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        points = Points.of(box, self.shape, backend)
        origin = self.motion.origin(points.y, points.x)
        down, across = map(Reading.taps, self._readings(box.y, box.x), origin)
        return interpolated(tiles[0], down, across).expand(*box.size, -1)

    @cached_property
    def _readings(self) -> Callable[[Span, Span], list[Reading]]:
        shapes = self.shape.box.size[1:], self.source.shape.box.size[1:]
        motion = self.motion
        return lru_cache(maxsize=64)(lambda *spans: _readings(motion, spans, *shapes))


def _readings(
    motion: Motion, spans: tuple[Span, ...], new: tuple[int, ...], old: tuple[int, ...]
) -> list[Reading]:
    strides = [-(-span.length // _PROBES) for span in spans]
    errors = motion.straying(*((n > 1) * n / size for n, size in zip(strides, new, strict=True)))
    if math.inf in errors:
        strides, errors = [1, 1], (0, 0)
    y, x = map(_probes, spans, strides, new)
    turns = 4 if motion.wraps[1] == HALF_DROP else 1  # only the engine knows of the drop
    origin = motion.origin(y[None, :, None], x[None, None, :])
    return [
        Reading.of(at.min() - error, at.max() + error, size, edge, turns)
        for at, error, size, edge in zip(origin, errors, old, motion.edges(), strict=True)
    ]


def _probes(span: Span, stride: int, size: int) -> Floats:
    """The centres of some positions, including the first and the last, as fractions."""
    positions = np.arange(span.start, span.stop + stride - 1, stride).clip(max=span.stop - 1)
    return (positions + 0.5) / size
