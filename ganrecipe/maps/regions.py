"""Which cells condition which parts of a map.

Regions are functions of a point, not maps, so the same ones serve every layer's resolution.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Grid
from ganrecipe.identity import Node
from ganrecipe.maps.points import PointMapping, Points


class Shares(NamedTuple):
    """The few cells that each point may belong to, and its share in each. Those add up to 1.

    Both broadcast to [maps, height, width, few], so their size does not depend on the grid's.
    """

    cells: Tensor
    weights: Tensor

    @staticmethod
    def of(cell: Tensor, weight: Tensor) -> "Shares":
        """One cell for each point."""
        return Shares(cell[..., None], weight[..., None])

    @staticmethod
    def together(parts: Iterable["Shares"]) -> "Shares":
        return Shares(*map(_joined, zip(*parts, strict=True)))

    def times(self, weight: Tensor) -> "Shares":
        return Shares(self.cells, self.weights * weight[..., None])


def _joined(parts: tuple[Tensor, ...]) -> Tensor:
    size = [max(lengths) for lengths in zip(*(part.shape[:-1] for part in parts), strict=True)]
    return torch.cat([part.expand(*size, -1) for part in parts], dim=-1)


class _Repeating(PointMapping):
    down: int
    across: int
    were_separate: bool  # the copies, as the cells of a pack were

    def __call__(self, points: Points) -> Points:
        y, x = points.y * self.down, points.x * self.across
        row, column = y.long().clamp_(max=self.down - 1), x.long().clamp_(max=self.across - 1)
        maps = row * self.across + column if self.were_separate else points.map
        size = max(1, points.height // self.down), max(1, points.width // self.across)
        return Points(maps, y - row, x - column, *size, points.backend)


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

    def packed(self, grid: Grid, layout: "Regions") -> "Regions":
        """The regions of these separate maps as one. `layout` says where the grid's cells lie."""
        return self.moved(_Repeating(*grid, were_separate=True))


class _Moved(Regions):
    regions: Regions
    mapping: PointMapping

    def shares(self, points: Points) -> Shares:
        return self.regions.shares(self.mapping(points))


class Everywhere(Regions):
    """One cell has it all."""

    cell: int

    def shares(self, points: Points) -> Shares:
        return Shares.of(points.everywhere(self.cell), points.everywhere(1.0))

    def moved(self, mapping: PointMapping) -> Regions:
        return self


class Separate(Regions):
    """Before a pack: each map belongs to its own cell."""

    def shares(self, points: Points) -> Shares:
        return Shares.of(points.map, points.everywhere(1.0))

    def moved(self, mapping: PointMapping) -> Regions:
        return self

    def packed(self, grid: Grid, layout: Regions) -> Regions:
        return layout
