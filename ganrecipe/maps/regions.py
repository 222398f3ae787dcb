"""Which cells condition which parts of a map.

Regions are functions of a point, not maps, so the same ones serve every layer's resolution.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ganrecipe.geometry import Box, Floats, Frame, Grid, Ints, Shape
from ganrecipe.identity import Node
from ganrecipe.maps.randomness import derive_seed, smooth_noise

_BEND = 0.5  # cells from one bend of a wandering border to the next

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
    def __post_init__(self) -> None:
        _ = self.key  # from its parts' keys, which are known by now, so nothing recurses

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
    """The grid's cells side by side, each fading into the next over `feather` of a cell.

    The borders between them stray from a straight line by up to `wander` of a cell.
    """

    grid: Grid
    feather: float
    wraps: tuple[bool, bool]  # down, across
    wander: float = 0
    seed: int = 0
    repeats: tuple[int, int] = (1, 1)

    def shares(self, points: Points) -> Shares:
        rows, columns = (_by_cell(self.bands(points, axis), self.grid[axis]) for axis in (0, 1))
        shares = {
            row * self.grid.columns + column: down * across
            for row, down in rows.items()
            for column, across in columns.items()
        }
        return {cell: share for cell, share in shares.items() if not self.wander or share.any()}

    def repeated(self, down: int, across: int) -> Regions:
        return replace(self, repeats=(self.repeats[0] * down, self.repeats[1] * across))

    def bands_near(self, start: float, stop: float, axis: int) -> range:
        """The rows (axis 0) or columns that may reach a stretch, which is given in cells.

        Where the canvas wraps, their numbers run on past its ends.
        """
        count, reach = self.grid[axis] * self.repeats[axis], self.feather / 2 + self.wander
        if self.grid[axis] == 1:
            return range(1)
        first, last = math.floor(start - reach), math.floor(stop + reach)
        if not self.wraps[axis]:
            first, last = (min(max(band, 0), count - 1) for band in (first, last))
        return range(first, last + 1)

    def bands(self, points: Points, axis: int) -> Shares:
        """The shares of the rows or of the columns, numbered as `bands_near` numbers them."""
        at = (points.y, points.x)[axis] * (self.grid[axis] * self.repeats[axis])  # in cells
        *bands, last = self.bands_near(at.min(), at.max(), axis)
        shares: Shares = {}
        remaining: Floats = np.ones((1, 1, 1))  # the share of this band and those after it
        for band in bands:
            beyond = soft_step(at - self._border(band + 1, points, axis), self.feather)
            shares[band], remaining = remaining - beyond, beyond
        return {band: share for band, share in (shares | {last: remaining}).items() if share.any()}

    def _border(self, band: int, points: Points, axis: int) -> Floats | int:
        """Where a band starts, in cells, level with each point. It repeats with the grid."""
        if not self.wander:
            return band
        along = (points.x, points.y)[axis] * self.repeats[1 - axis]
        line = Frame(self.grid[1 - axis], 1, (False, True))
        seed = derive_seed(self.seed, axis, band % self.grid[axis])
        return band + self.wander * np.tanh(
            1.5 * smooth_noise(seed, np.zeros(1), along, line, _BEND)
        )


def _by_cell(bands: Shares, count: int) -> Shares:
    """Bands that are the same row or column of the grid, added together."""
    shares: Shares = {}
    for band, share in bands.items():
        shares[band % count] = shares[band % count] + share if band % count in shares else share
    return shares


def soft_step(distance: Floats, width: float) -> Floats:
    """0 well below a distance of zero and 1 well above it, rising smoothly over `width`."""
    t = np.clip(distance / max(width, 1e-9) + 0.5, 0, 1)
    return t * t * (3 - 2 * t)
