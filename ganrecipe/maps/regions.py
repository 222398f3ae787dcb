"""Which cells hold sway where.

Regions are functions of a point, not maps, so the same ones serve every layer's resolution.
"""

import math
from typing import NamedTuple

import numpy as np

from ganrecipe.geometry import Box, Floats, Grid, Ints, Shape
from ganrecipe.maps.node import Node

# For each cell that has any, its share of each point. The shares of a point add up to 1.
Shares = dict[int, Floats]


class Points(NamedTuple):
    """Arrays that broadcast to [maps, height, width]; y and x run from 0 to 1 across a map."""

    map: Ints
    y: Floats
    x: Floats
    height: int  # of the map that they are positions of
    width: int

    @staticmethod
    def of(box: Box, shape: Shape) -> "Points":
        """The centres of the positions in `box`."""
        y = (box.y.positions() % shape.y.size + 0.5) / shape.y.size
        x = (box.x.positions() % shape.x.size + 0.5) / shape.x.size
        maps = box.maps.positions()[:, None, None]
        return Points(maps, y[None, :, None], x[None, None, :], shape.y.size, shape.x.size)


class PointMapping(Node):
    def __call__(self, points: Points) -> Points:
        """Where these points were before a hack moved them."""
        raise NotImplementedError


class _Repeating(PointMapping):
    down: int
    across: int
    were_separate: bool  # the copies, as the cells of a pack were

    def __call__(self, points: Points) -> Points:
        y, x = points.y * self.down, points.x * self.across
        row, column = y.astype(int).clip(max=self.down - 1), x.astype(int).clip(max=self.across - 1)
        maps = row * self.across + column if self.were_separate else points.map
        size = max(1, points.height // self.down), max(1, points.width // self.across)
        return Points(maps, y - row, x - column, *size)


class Regions(Node):
    def shares(self, points: Points) -> Shares:
        raise NotImplementedError

    def moved(self, mapping: PointMapping) -> "Regions":
        return _Moved(self, mapping)

    def repeated(self, down: int, across: int) -> "Regions":
        """The regions of this map when it is tiled."""
        return self.moved(_Repeating(down, across, were_separate=False))

    def packed(self, layout: "GridRegions") -> "Regions":
        """The regions of these separate maps when they are laid out as one."""
        return self.moved(_Repeating(*layout.grid, were_separate=True))


class _Moved(Regions):
    regions: Regions
    mapping: PointMapping

    def shares(self, points: Points) -> Shares:
        return self.regions.shares(self.mapping(points))


class Everywhere(Regions):
    """One cell has it all."""

    cell: int

    def shares(self, points: Points) -> Shares:
        return {self.cell: np.ones((1, 1, 1))}

    def moved(self, mapping: PointMapping) -> Regions:
        return self


class Separate(Regions):
    """Before a pack: each map belongs to its own cell."""

    def shares(self, points: Points) -> Shares:
        return {cell: (points.map == cell) * 1.0 for cell in np.unique(points.map).tolist()}

    def moved(self, mapping: PointMapping) -> Regions:
        return self

    def packed(self, layout: "GridRegions") -> Regions:
        return layout


class GridRegions(Regions):
    """The grid's cells side by side, each fading into the next over `feather` of a cell."""

    grid: Grid
    feather: float
    wraps: tuple[bool, bool]  # down, across
    repeats: tuple[int, int] = (1, 1)

    def shares(self, points: Points) -> Shares:
        rows = self._bands(points.y, self.grid.rows, self.repeats[0], self.wraps[0])
        columns = self._bands(points.x, self.grid.columns, self.repeats[1], self.wraps[1])
        return {
            row * self.grid.columns + column: down * across
            for row, down in rows.items()
            for column, across in columns.items()
        }

    def repeated(self, down: int, across: int) -> Regions:
        repeats = self.repeats[0] * down, self.repeats[1] * across
        return GridRegions(self.grid, self.feather, self.wraps, repeats)

    def _bands(self, at: Floats, count: int, repeats: int, wraps: bool) -> Shares:
        """The shares of the rows, or of the columns."""
        at = at * (count * repeats)  # in cells
        first = math.floor(at.min() - self.feather / 2)
        last = math.floor(at.max() + self.feather / 2)
        if not wraps:
            first, last = (min(max(band, 0), count * repeats - 1) for band in (first, last))
        shares: Shares = {}
        remaining: Floats = np.ones((1, 1, 1))  # the share of this band and those after it
        for band in range(first, last):
            beyond = soft_step(at - (band + 1), self.feather)
            shares[band % count] = shares.get(band % count, 0) + remaining - beyond
            remaining = beyond
        shares[last % count] = shares.get(last % count, 0) + remaining
        return {band: share for band, share in shares.items() if share.any()}


def soft_step(distance: Floats, width: float) -> Floats:
    """0 well below a distance of zero and 1 well above it, rising smoothly over `width`."""
    t = np.clip(distance / max(width, 1e-9) + 0.5, 0, 1)
    return t * t * (3 - 2 * t)
