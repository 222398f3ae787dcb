"""Stages that put features in other places without changing them."""

from functools import cached_property

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Box, Grid, Shape, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import assembled
from ganrecipe.maps.stage import Need, Stage


class Window(Stage):
    """A rectangle of the source, which repeats past its edges: a crop, or a tiling."""

    source: Stage
    height: int
    width: int
    top: int = 0
    left: int = 0

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape.resized(self.height, self.width)

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, box.shifted(self.top, self.left))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return tiles[0]


class Picked(Stage):
    """One cell's map, `copies` times."""

    source: Stage
    cell: int
    copies: int = 1

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape._replace(maps=self.copies)

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, box._replace(maps=Span(self.cell, self.cell + 1)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return tiles[0].expand(box.maps.length, -1, -1, -1)


class Packed(Stage):
    """The cells' maps laid out as the grid, as one map."""

    source: Stage
    grid: Grid

    @cached_property
    def shape(self) -> Shape:
        cell = self.source.shape
        whole = cell.resized(cell.y.size * self.grid.rows, cell.x.size * self.grid.columns)
        return whole._replace(maps=1)

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, part) for row in self._parts(box) for part in row]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return assembled(tiles, len(_by_cell(box.x, self.source.shape.x.size)))

    def _parts(self, box: Box) -> list[list[Box]]:
        """Row by row, the part of each cell that `box` covers."""
        cell, columns = self.source.shape, self.grid.columns
        across = _by_cell(box.x, cell.x.size)
        return [
            [Box(Span(column, column + 1).shifted(row * columns), y, x) for column, x in across]
            for row, y in _by_cell(box.y, cell.y.size)
        ]


def _by_cell(span: Span, size: int) -> list[tuple[int, Span]]:
    cells = range(span.start // size, (span.stop - 1) // size + 1)
    return [(cell, span.shifted(-cell * size).overlap(Span(0, size))) for cell in cells]
