"""Lays the cells' maps over one another, so that each fades into its neighbours.

To reach under its neighbours, a map is stretched sideways by half of the overlap, and reflected
beyond that. It is not stretched up and down: on a trained generator that washes the picture out,
and makes it draw each horizon several times.
"""

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Box, Shape, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.grid import GridRegions
from ganrecipe.maps.points import Points
from ganrecipe.maps.regions import Everywhere, Regions, Separate, Shares
from ganrecipe.maps.sampling import Coordinates, Reading, folded, interpolated
from ganrecipe.maps.stage import Need, Stage


class _Band(NamedTuple):
    """A row or a column of the grid, the part of a box that it may reach, and what that reads."""

    number: int
    span: Span
    reading: Reading


class Fused(Stage):
    source: Stage
    layout: GridRegions

    @cached_property
    def shape(self) -> Shape:
        cell, (rows, columns) = self.source.shape, self.layout.grid
        return cell.resized(cell.y.size * rows, cell.x.size * columns)._replace(maps=1)

    def needs(self, box: Box) -> list[Need]:
        needs = []
        for row, column in itertools.product(self._bands(box, 0), self._bands(box, 1)):
            cell = _cell(self.layout, row.number, column.number)
            part = Box(Span(cell, cell + 1), row.reading.span, column.reading.span)
            needs.append(Need(self.source, part))
        return needs

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        total = pool.empty((*box.size, self.shape.channels), like=tiles[0]).zero_()
        pieces = itertools.product(self._strips(box, 0, backend), self._strips(box, 1, backend))
        for ((y, down, in_row), (x, across, in_column)), tile in zip(pieces, tiles, strict=True):
            weight = (in_row[:, :, x] * in_column[:, y]).to(tile.dtype)
            total[:, y, x].addcmul_(interpolated(tile, down, across), weight[..., None])
        return total

    def _bands(self, box: Box, axis: int) -> Iterator[_Band]:
        span, side = box[1 + axis], self.source.shape.box.size[1 + axis]
        reach = int(self.layout.reach * side) + 1
        for band in self.layout.bands_near(span.start / side, span.stop / side, axis):
            part = span.overlap(Span(band * side - reach, (band + 1) * side + reach))
            if part.length:
                ends = (np.array([part.start, part.stop - 1]) + 0.5) / side / self.layout.grid[axis]
                first, last = _on_map(self.layout, np.array(band), ends, axis)
                yield _Band(band, part, Reading.of(first, last, side, "reflect"))

    def _strips(
        self, box: Box, axis: int, backend: Backend
    ) -> Iterator[tuple[slice, tuple[Tensor, Tensor], Tensor]]:
        """For each band: where it lies in the box, its taps, and its weight all along the box."""
        for band, span, reading in self._bands(box, axis):
            strip = box._replace(x=span) if axis else box._replace(y=span)
            points = Points.of(strip, self.shape, backend)
            at = _on_map(self.layout, points.everywhere(band), (points.y, points.x)[axis], axis)
            weight = self.layout.weight(band, points, axis).expand(strip.size)
            yield span.within(box[1 + axis]), reading.taps(at), weight


def fused_regions(regions: Regions, layout: GridRegions) -> Regions:
    """The regions of separate maps, once those maps are fused."""
    if isinstance(regions, Separate | Everywhere):
        return regions.packed(layout.grid, layout)
    return _FusedRegions(regions, layout)


class _FusedRegions(Regions):
    """What was painted on each map lies where that map's features do."""

    regions: Regions
    layout: GridRegions

    def shares(self, points: Points) -> Shares:
        layout, (rows, columns) = self.layout, self.layout.grid
        size = max(1, points.height // rows), max(1, points.width // columns)
        parts = []
        for (row, y, down), (column, x, across) in itertools.product(
            self._near(points, 0), self._near(points, 1)
        ):
            on_map = Points(_cell(layout, row, column), y, x, *size, points.backend)
            parts.append(self.regions.shares(on_map).times(down * across))
        return Shares.together(parts)

    def _near(self, points: Points, axis: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """For each of the bands around the points: its number, their places on it, its weight."""
        bands, weights = self.layout.bands(points, axis)
        for band, weight in zip(bands, weights, strict=True):
            at = _on_map(self.layout, band, (points.y, points.x)[axis], axis)
            yield band, folded(at, "reflect"), weight


def _cell(layout: GridRegions, row: Coordinates, column: Coordinates) -> Coordinates:
    return row % layout.grid.rows * layout.grid.columns + column % layout.grid.columns


def _on_map(layout: GridRegions, band: Coordinates, at: Coordinates, axis: int) -> Coordinates:
    """Where fractions of the canvas are on the maps of a row or a column, as fractions of those."""
    count, stretch = layout.grid[axis], layout.feather / 4 if axis else 0
    start, stop = band + 0 * at - stretch, band + 0 * at + (1 + stretch)  # as precise as `at`
    if not layout.wraps[axis] or count == 1:  # the outer cells end where the canvas does
        start, stop = start.clip(0, count), stop.clip(0, count)
    return (at * count - start) / (stop - start)
