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
from ganrecipe.geometry import Box, Floats, Shape, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.regions import Everywhere, GridRegions, Points, Regions, Separate, Shares
from ganrecipe.maps.sampling import Reframing, Sampled
from ganrecipe.maps.stage import Need, Stage


class _Piece(NamedTuple):
    """A cell's map as it lies on the canvas, and the part of a box that it may reach."""

    bands: tuple[int, int]  # its row and column
    sampled: Sampled
    box: Box


class Fused(Stage):
    source: Stage
    layout: GridRegions

    @cached_property
    def shape(self) -> Shape:
        cell, (rows, columns) = self.source.shape, self.layout.grid
        return cell.resized(cell.y.size * rows, cell.x.size * columns)._replace(maps=1)

    def needs(self, box: Box) -> list[Need]:
        return [need for _, sampled, part in self._pieces(box) for need in sampled.needs(part)]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        total = pool.empty((*box.size, self.shape.channels), like=tiles[0]).zero_()
        weights = _weights(self.layout, Points.of(box, self.shape))
        for (bands, sampled, part), tile in zip(self._pieces(box), tiles, strict=True):
            if bands in weights:
                index = slice(None), *part.within(box)[1:]
                weight = np.broadcast_to(weights[bands], box.size)[index].astype(np.float32)
                features = sampled.compute(part, [tile], backend)
                total[index].addcmul_(features, backend.tensor(weight[..., None]))
        return total

    def _pieces(self, box: Box) -> Iterator[_Piece]:
        for (row, y), (column, x) in itertools.product(self._reach(box, 0), self._reach(box, 1)):
            cell, placement = _placed(self.layout, row, column)
            sampled = Sampled(self.source, self.shape.y.size, self.shape.x.size, placement)
            yield _Piece((row, column), sampled, Box(Span(cell, cell + 1), y, x))

    def _reach(self, box: Box, axis: int) -> Iterator[tuple[int, Span]]:
        """The rows or columns near `box`, each with the positions in it that it may reach."""
        span, side = box[1 + axis], self.source.shape.box.size[1 + axis]
        reach = int((self.layout.feather / 2 + self.layout.wander) * side) + 1
        for band in self.layout.bands_near(span.start / side, span.stop / side, axis):
            part = span.overlap(Span(band * side - reach, (band + 1) * side + reach))
            if part.length:
                yield band, part


def fused_regions(regions: Regions, layout: GridRegions) -> Regions:
    """The regions of separate maps, once those maps are fused."""
    if isinstance(regions, Separate | Everywhere):
        return regions.packed(layout)
    return _FusedRegions(regions, layout)


class _FusedRegions(Regions):
    """What was painted on each map lies where that map's features do."""

    regions: Regions
    layout: GridRegions

    def shares(self, points: Points) -> Shares:
        rows, columns = self.layout.grid
        size = max(1, points.height // rows), max(1, points.width // columns)
        total: Shares = {}
        for bands, weight in _weights(self.layout, points).items():
            cell, placement = _placed(self.layout, *bands)
            on_map = Points(np.full((1, 1, 1), cell), *placement(points)[1:3], *size)
            for owner, share in self.regions.shares(on_map).items():
                total[owner] = total.get(owner, 0) + weight * share
        return total


def _weights(layout: GridRegions, points: Points) -> dict[tuple[int, int], Floats]:
    rows, columns = layout.bands(points, 0), layout.bands(points, 1)
    return {(row, column): rows[row] * columns[column] for row in rows for column in columns}


def _placed(layout: GridRegions, row: int, column: int) -> tuple[int, Reframing]:
    """The cell in this row and column, and where the canvas's points are on that cell's map."""
    rows, columns = layout.grid
    left, right = column - layout.feather / 4, column + 1 + layout.feather / 4
    if not layout.wraps[1] or columns == 1:  # the outer cells end where the canvas does
        left, right = max(left, 0), min(right, columns)
    width = right - left
    placement = Reframing("reflect", (False, False), -row, -left / width, rows, columns / width)
    return row % rows * columns + column % columns, placement
