"""The regions of a grid whose cells have been joined. A band is one of its rows or columns."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Axis, Box, Grid, Shape, Span, Wrap
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.points import Points, soft_step
from ganrecipe.maps.randomness import derive_seed, knot_values, spline
from ganrecipe.maps.regions import Regions, Shares

_BENDS = 2  # of a wandering border, along each cell


class GridRegions(Regions):
    """The grid's cells side by side, each fading into the next over `feather` of a cell.

    The borders between them stray from a straight line by up to `wander` of a cell.
    """

    grid: Grid
    feather: float
    wraps: tuple[Wrap, Wrap]  # down, across
    wander: float = 0
    seed: int = 0
    repeats: tuple[int, int] = (1, 1)

    @property
    def reach(self) -> float:
        """How far a cell can reach beyond its square, in cells."""
        return self.feather / 2 + self.wander

    def shares(self, points: Points) -> Shares:
        (rows, down), (columns, across) = (self._along(points, axis) for axis in (0, 1))
        pairs = rows[:, None] + columns, down[:, None] * across
        return Shares(*(each.flatten(0, 1).movedim(0, -1).contiguous() for each in pairs))

    def _along(self, points: Points, axis: int) -> tuple[Tensor, Tensor]:
        if points.box is None or self.wander:
            return self._numbered(points, axis)
        size = (points.height, points.width)[axis]
        return _straight(tuple(self.parts()), axis, points.box[1 + axis], size, points.backend)

    def _numbered(self, points: Points, axis: int) -> tuple[Tensor, Tensor]:
        """As `bands`, but with what each band adds to the number of a cell."""
        bands, weights = self.bands(points, axis)
        return (bands % self.grid[axis] * (1 if axis else self.grid.columns)).int(), weights

    def repeated(self, down: int, across: int) -> Regions:
        return replace(self, repeats=(self.repeats[0] * down, self.repeats[1] * across))

    def bands_near(self, start: float, stop: float, axis: int) -> range:
        """The rows (axis 0) or columns that may reach a stretch, which is given in cells.

        Where the canvas wraps, their numbers run on past its ends.
        """
        if self.grid[axis] == 1:
            return range(1)
        first, last = math.floor(start - self.reach), math.floor(stop + self.reach)
        if not self.wraps[axis]:
            first, last = (min(max(band, 0), self._count(axis) - 1) for band in (first, last))
        return range(first, last + 1)

    def bands(self, points: Points, axis: int) -> tuple[Tensor, Tensor]:
        """The few rows or columns around each point, and their weights: [few, *points]."""
        at, count, backend = self._at(points, axis), self._count(axis), points.backend
        # Asking a GPU where the points lie would make the host wait for it.
        start, stop = (0, count) if backend.is_gpu else map(float, torch.aminmax(at))
        near, most = self.bands_near(start, stop, axis), max(2, math.ceil(2 * self.reach) + 1)
        if len(near) == 1:
            return points.everywhere(near[0])[None], points.everywhere(1.0)[None]
        if len(near) <= most:
            bands = backend.positions((near.start, near.stop)).view(-1, 1, 1, 1)
        else:
            first = (at - self.reach - 1e-9).floor_().clamp_(near.start, near.stop - most).long()
            bands = first + backend.positions((0, most)).view(-1, 1, 1, 1)
        beyond = self._beyond(bands[1:], points, axis)
        return bands, torch.cat([1 - beyond[:1], beyond[:-1] - beyond[1:], beyond[-1:]])

    def weight(self, band: int, points: Points, axis: int) -> Tensor:
        """The weight of one row or column at each point."""
        if self.grid[axis] == 1:
            return points.everywhere(1.0)
        borders = points.backend.positions((band, band + 2)).view(2, 1, 1, 1)
        entered, left = self._beyond(borders, points, axis)
        is_first, is_last = (not self.wraps[axis] and band == b for b in (0, self._count(axis) - 1))
        entered = points.everywhere(1.0) if is_first else entered
        return entered if is_last else entered - left

    def _count(self, axis: int) -> int:
        return self.grid[axis] * self.repeats[axis]

    def _at(self, points: Points, axis: int) -> Tensor:
        """In cells."""
        return (points.y, points.x)[axis] * self._count(axis)

    def _beyond(self, bands: Tensor, points: Points, axis: int) -> Tensor:
        """How far each point is past the borders at which these bands start, from 0 to 1."""
        distance = (self._at(points, axis) - bands).float()
        if self.wander:
            distance = distance.sub(self.strays(bands % self.grid[axis], points, axis))
        return soft_step(distance, self.feather)

    def strays(self, bands: Tensor, points: Points, axis: int) -> Tensor:
        """How far each border is from its line, level with each point. It repeats with the grid."""
        values = _border_knots(self.grid, self.seed, axis, points.backend)
        along = (points.x, points.y)[axis] * self.repeats[1 - axis]
        knots, weights = spline(along, values.shape[1], wraps=True)
        is_lined_up = along.shape[1 + axis] == 1  # then each whole border is less work
        near = values[:, knots] if is_lined_up else values[bands[..., None], knots]
        strays = self.wander * (1.5 * (near * weights.float()).sum(-1)).tanh_()
        return strays.take_along_dim(bands, dim=0) if is_lined_up else strays


@lru_cache(maxsize=1024)
def _straight(
    fields: tuple[Any, ...], axis: int, span: Span, size: int, backend: Backend
) -> tuple[Tensor, Tensor]:
    """Straight borders look the same to every tile of a row or a column."""
    regions = GridRegions(*fields)
    line = Axis(size, regions.wraps[axis])
    points = Points.of(Box(Span(0, 1), span, span), Shape(1, line, line, 1), backend)
    return regions._numbered(points, axis)


@lru_cache(maxsize=8)
def _border_knots(grid: Grid, seed: int, axis: int, backend: Backend) -> Tensor:
    """[bands, knots]. Each border follows a line through a field of smooth noise of its own."""
    rows, weights = spline(torch.zeros((), dtype=torch.float64), 1, wraps=False)
    knots = torch.arange(_BENDS * grid[1 - axis])[:, None]
    lines = [knot_values(derive_seed(seed, axis, band), rows, knots) for band in range(grid[axis])]
    return backend.tensor(torch.stack(lines).double() @ weights, torch.float32)
