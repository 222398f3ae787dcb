"""Stacks each column of the grid from bands of its cells' pictures, each with its own height."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Floats, Grid, Shape, Span
from ganrecipe.identity import Node
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.grid import GridRegions
from ganrecipe.maps.points import Points, soft_step
from ganrecipe.maps.regions import Everywhere, Regions, Shares
from ganrecipe.maps.sampling import Reading, folded, interpolated
from ganrecipe.maps.stage import Need, Stage


class Band(NamedTuple):
    """The part of its picture that a cell shows, and its height in the grid, in cells' heights."""

    top: float = 0
    bottom: float = 1
    height: float = 1


class Stacking(Node):
    """A column that is shorter than the tallest one is stretched to match it.

    `feather` and `wander` are fractions of the lowest band, so that neither can swallow a band.
    """

    bands: tuple[Band, ...]  # row by row
    grid: Grid
    wraps: bool  # down
    feather: float = 0
    wander: float = 0
    seed: int = 0

    @cached_property
    def height(self) -> float:
        return float(np.reshape(self.bands, (*self.grid, 3))[..., 2].sum(axis=0).max())

    @cached_property
    def table(self) -> Floats:
        """[rows, columns, 3]: where each cell starts, its scale, and the top of its band.

        If the grid wraps, the last row also comes before the first, and the first after the last.
        """
        top, bottom, heights = np.reshape(self.bands, (*self.grid, 3)).transpose(2, 0, 1)
        heights = heights / heights.sum(axis=0)
        starts, scales = heights.cumsum(axis=0) - heights, (bottom - top) / heights
        table = np.stack([starts, scales, top], axis=-1)
        before, after = table[-1:] - [1, 0, 0], table[:1] + np.array([1, 0, 0])
        return np.concatenate([before, table, after]) if self.wraps else table

    @cached_property
    def lowest(self) -> float:
        return float(np.diff(self.table[..., 0], axis=0, append=2 if self.wraps else 1).min())

    def row(self, number: int) -> int:
        """The grid's row for a row of the table."""
        return (number - self.wraps) % self.grid.rows

    def at(self, points: Points) -> Iterator[tuple[Tensor, Tensor]]:
        """For each row of the table: how far down its maps the points are, and its weight there."""
        table = points.backend.constant(tuple(self.table.flatten().tolist()), points.backend.real)
        starts, scales, tops = table.view(self.table.shape)[:, points.map].unbind(-1)
        distances = (points.y - starts[1:]) / self.lowest  # past each border between two rows
        if self.wander and len(starts) > 1:
            distances = distances - self._strays(points, len(starts))
        entered = points.everywhere(1.0)
        for number, left in enumerate([*soft_step(distances, self.feather), 0 * entered]):
            yield tops[number] + (points.y - starts[number]) * scales[number], entered - left
            entered = left

    def _strays(self, points: Points, count: int) -> Tensor:
        """A border wanders across all the columns, as it would without bands."""
        layout = GridRegions(self.grid, self.feather, (False, False), self.wander, self.seed)
        rows = (points.backend.positions((1, count)) - int(self.wraps)) % self.grid.rows
        across = points._replace(x=(points.map + points.x) / self.grid.columns)
        return layout.strays(rows.view(-1, 1, 1, 1), across, axis=0)


class Stacked(Stage):
    """One map for each column. Past its band, a cell goes on with more of its own picture."""

    source: Stage
    stacking: Stacking

    @cached_property
    def shape(self) -> Shape:
        cell = self.source.shape
        height = max(1, round(cell.y.size * self.stacking.height))
        return cell.resized(height, cell.x.size)._replace(maps=self.stacking.grid.columns)

    def needs(self, box: Box) -> list[Need]:
        needs = []
        for column in range(*box.maps):
            for number, reading in self._readings(column, box.y).items():
                cell = self.stacking.row(number) * self.shape.maps + column
                needs.append(Need(self.source, Box(Span(cell, cell + 1), reading.span, box.x)))
        return needs

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        total, remaining = tiles[0].new_zeros((*box.size, self.shape.channels)), iter(tiles)
        x = backend.positions((0, box.x.length), torch.int32).view(1, 1, -1, 1)
        across = x, x.new_ones(x.shape, dtype=torch.float32)
        for own, column in zip(total, range(*box.maps), strict=True):
            points = Points.of(box._replace(maps=Span(column, column + 1)), self.shape, backend)
            rows = list(self.stacking.at(points))
            for number, reading in self._readings(column, box.y).items():
                y, weight = rows[number]
                part = interpolated(next(remaining), reading.taps(y), across)
                own.addcmul_(part[0], weight[0, ..., None].to(own.dtype))
        return total

    def _readings(self, column: int, span: Span) -> dict[int, Reading]:
        """For the rows of the table that may show in `span`."""
        stacking, readings = self.stacking, {}
        first, last = (np.array([span.start, span.stop - 1]) + 0.5) / self.shape.y.size
        reach = stacking.lowest * (stacking.feather / 2 + stacking.wander) + 1e-6
        table = stacking.table[:, column]
        for number, (start, scale, top) in enumerate(table):
            stop = table[number + 1, 0] if number + 1 < len(table) else 2
            ends = max(first, start - reach), min(last, stop + reach)
            if ends[0] <= ends[1]:
                least, most = (top + (end - start) * scale for end in ends)
                readings[number] = Reading.of(least, most, self.source.shape.y.size, "reflect")
        return readings


def stacked_regions(regions: Regions, stacking: Stacking) -> Regions:
    return regions if isinstance(regions, Everywhere) else _StackedRegions(regions, stacking)


class _StackedRegions(Regions):
    regions: Regions
    stacking: Stacking

    def shares(self, points: Points) -> Shares:
        stacking, parts = self.stacking, []
        height = max(1, round(points.height / stacking.height))
        for number, (y, weight) in enumerate(stacking.at(points)):
            cell = stacking.row(number) * stacking.grid.columns + points.map
            on_map = Points(
                cell, folded(y, "reflect"), points.x, height, points.width, points.backend
            )
            parts.append(self.regions.shares(on_map).times(weight))
        return Shares.together(parts)
