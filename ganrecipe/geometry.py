"""Shapes of feature maps, and boxes within them.

A tile is the tensor that holds a box, laid out as [maps, height, width, channels]. There is one
map for each cell until the grid is packed, and a single one afterwards.
"""

from typing import Final, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

# Whether a map's last position neighbours its first. Across, it may do so half of the height away.
Wrap = bool | Literal["half-drop"]
HALF_DROP: Final = "half-drop"


class Span(NamedTuple):
    """The positions from `start` up to, but without, `stop`."""

    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.start

    def positions(self) -> Ints:
        return np.arange(self.start, self.stop)

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.stop + by)

    def overlap(self, other: "Span") -> "Span":
        start = max(self.start, other.start)
        return Span(start, max(start, min(self.stop, other.stop)))

    def hull(self, other: "Span") -> "Span":
        (a, b), (c, d) = self, other  # schedules call this most, and min and max are slow
        return self if a <= c and d <= b else Span(a if a < c else c, b if b > d else d)

    def within(self, outer: "Span") -> slice:
        return slice(self.start - outer.start, self.stop - outer.start)

    @staticmethod
    def covering(positions: Ints) -> "Span":
        return Span(int(positions.min()), int(positions.max()) + 1)


class Box(NamedTuple):
    """The same rectangle of one or more maps."""

    maps: Span
    y: Span
    x: Span

    @staticmethod
    def at(left: int, top: int, width: int, height: int) -> "Box":
        """A rectangle of a single map."""
        return Box(Span(0, 1), Span(top, top + height), Span(left, left + width))

    @property
    def size(self) -> tuple[int, int, int]:
        return self.maps.length, self.y.length, self.x.length

    @property
    def area(self) -> int:
        maps, y, x = self
        return (maps.stop - maps.start) * (y.stop - y.start) * (x.stop - x.start)

    def grown(self, by_y: int, by_x: int | None = None) -> "Box":
        maps, y, x = self
        by_x = by_y if by_x is None else by_x
        return Box(maps, Span(y.start - by_y, y.stop + by_y), Span(x.start - by_x, x.stop + by_x))

    def doubled(self) -> "Box":
        maps, y, x = self
        return Box(maps, Span(2 * y.start, 2 * y.stop), Span(2 * x.start, 2 * x.stop))

    def halved(self) -> "Box":
        """The smallest box that covers this one at half the resolution."""
        maps, y, x = self
        return Box(maps, Span(y.start // 2, -(-y.stop // 2)), Span(x.start // 2, -(-x.stop // 2)))

    def shifted(self, by_y: int, by_x: int) -> "Box":
        return Box(self.maps, self.y.shifted(by_y), self.x.shifted(by_x))

    def overlap(self, other: "Box") -> "Box":
        return Box(*map(Span.overlap, self, other))

    def hull(self, other: "Box") -> "Box":
        return Box(self.maps.hull(other.maps), self.y.hull(other.y), self.x.hull(other.x))

    def within(self, outer: "Box") -> tuple[slice, ...]:
        """The index that picks this box from the tile of `outer`."""
        return tuple(map(Span.within, self, outer))


class Axis(NamedTuple):
    """One direction of a map."""

    size: int
    wraps: Wrap = False

    def clip(self, span: Span) -> Span:
        return span if self.wraps else span.overlap(Span(0, self.size))

    def resized(self, size: int) -> "Axis":
        return Axis(size, self.wraps)


class Shape(NamedTuple):
    maps: int
    y: Axis
    x: Axis
    channels: int

    @property
    def box(self) -> Box:
        return Box(Span(0, self.maps), Span(0, self.y.size), Span(0, self.x.size))

    def clip(self, box: Box) -> Box:
        """The part of `box` that exists. Along an axis that wraps, all of it does."""
        return Box(box.maps, self.y.clip(box.y), self.x.clip(box.x))

    def resized(self, height: int, width: int) -> "Shape":
        return Shape(self.maps, self.y.resized(height), self.x.resized(width), self.channels)

    def scaled(self, by: int, channels: int) -> "Shape":
        return self.resized(self.y.size * by, self.x.size * by)._replace(channels=channels)


class Grid(NamedTuple):
    rows: int
    columns: int

    @property
    def cells(self) -> int:
        return self.rows * self.columns


class Frame(NamedTuple):
    """A map's size in cells, which is the same at every layer."""

    width: float
    height: float
    wraps: tuple[Wrap, Wrap]  # down, across
