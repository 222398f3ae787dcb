"""What a layer is conditioned on, position by position."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Shape
from ganrecipe.identity import Node
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import weighted_rows
from ganrecipe.maps.points import Points
from ganrecipe.maps.regions import Everywhere, Regions, Shares

# All that a generator needs to draw one unbent picture. Only its own family looks inside it.
Cell = Any
Result = TypeVar("Result")

_FEW = 64  # cells, up to which the processor computes the gains of all, and not of those in a tile
_GROUPS = 16  # that are remembered


class CellGroup:
    """Some cells, and the tables that have been computed for them, with a row for each."""

    def __init__(self, cells: tuple[Cell, ...]) -> None:
        self.cells = cells
        self._results: dict[object, Any] = {}

    def once(self, compute: Callable[["CellGroup"], Result]) -> Result:
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: Result = self._results[compute]
        return result


class Cells(Node):
    """The grid's cells, followed by any that hacks have added."""

    all: tuple[Cell, ...]

    @cached_property
    def whole(self) -> CellGroup:
        return CellGroup(self.all)

    @cached_property
    def group(self) -> Callable[[tuple[int, ...]], CellGroup]:
        """The group of the cells that have these numbers."""
        cells = self.all
        return lru_cache(_GROUPS)(lambda numbers: CellGroup(tuple(cells[n] for n in numbers)))


class CellWeights(NamedTuple):
    """How much each cell of a group counts at each position of a box."""

    group: CellGroup
    shares: Shares | None  # None for a single cell; their cells are numbered within the group
    box: Box

    def spread(self, table: Tensor, box: Box) -> Tensor:
        """A table's rows, blended over `box`, in a shape that broadcasts to [*box.size, *row]."""
        if self.shares is None or len(table) == 1:
            return table[0]
        cells, weights = (_within(part, box, self.box) for part in self.shares)
        return weighted_rows(table.flatten(1), cells, weights).unflatten(-1, table.shape[1:])


def _within(tensor: Tensor, box: Box, outer: Box) -> Tensor:
    index = zip(box.within(outer), tensor.shape, strict=False)
    return tensor if box == outer else tensor[tuple(i if n > 1 else slice(1) for i, n in index)]


class Conditions(Node):
    cells: Cells
    regions: Regions

    def over(
        self, box: Box, shape: Shape, backend: Backend, are_costly: bool = False
    ) -> CellWeights:
        """If the cells' tables `are_costly`, the processor leaves out all that are not near."""
        if len(self.cells.all) == 1:
            return CellWeights(self.cells.whole, None, box)
        if isinstance(self.regions, Everywhere):
            return CellWeights(self.cells.group((self.regions.cell,)), None, box)
        cells, weights = _shares(self.regions, box, shape._replace(channels=0), backend)
        if backend.is_gpu or (len(self.cells.all) <= _FEW and not are_costly):
            return CellWeights(self.cells.whole, Shares(cells, weights), box)
        is_there = torch.bincount(cells.flatten()) > 0
        group = self.cells.group(tuple(is_there.nonzero().flatten().tolist()))
        numbers = (is_there.cumsum(0) - 1).int().index_select(0, cells.flatten())
        return CellWeights(group, Shares(numbers.view(cells.shape), weights), box)


@lru_cache(maxsize=2)
def _shares(regions: Regions, box: Box, shape: Shape, backend: Backend) -> Shares:
    """On a small map, each layer asks again for what the one before it had."""
    return regions.shares(Points.of(box, shape, backend))
