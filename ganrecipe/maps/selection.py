"""The part of a map that a hack is confined to."""

from collections.abc import Callable

import numpy as np

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Box, Floats
from ganrecipe.identity import Node
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.regions import GridRegions, PointMapping, Points, Regions, Shares
from ganrecipe.maps.stage import Stage


class Selection(Node):
    """`strength`, times the shares that the named cells have in each of some regions."""

    strength: float
    factors: tuple[tuple[Regions, tuple[int, ...]], ...]

    def at(self, points: Points) -> Floats:
        weight: Floats = np.full((1, 1, 1), self.strength)
        for regions, cells in self.factors:
            shares = regions.shares(points)
            weight = weight * sum(shares[cell] for cell in shares.keys() & cells)
        return weight

    def following(self, follow: Callable[[Regions], Regions]) -> "Selection":
        return Selection(self.strength, tuple((follow(r), cells) for r, cells in self.factors))


class Overlay(Regions):
    """`cell` has what is selected, and the rest is as `under` has it."""

    under: Regions
    cell: int
    selection: Selection

    def shares(self, points: Points) -> Shares:
        weight = self.selection.at(points)
        if weight.min() == weight.max() == 1:
            return {self.cell: np.ones((1, 1, 1))}
        shares = self.under.shares(points)
        if weight.any():
            shares = {cell: share * (1 - weight) for cell, share in shares.items()}
            shares[self.cell] = shares.get(self.cell, 0) + weight
        return shares

    def moved(self, mapping: PointMapping) -> Regions:
        return self._following(lambda regions: regions.moved(mapping))

    def repeated(self, down: int, across: int) -> Regions:
        return self._following(lambda regions: regions.repeated(down, across))

    def packed(self, layout: GridRegions) -> Regions:
        return self._following(lambda regions: regions.packed(layout))

    def _following(self, follow: Callable[[Regions], Regions]) -> Regions:
        stack = [self]
        while isinstance(stack[-1].under, Overlay):  # a long chain would overflow a recursion
            stack.append(stack[-1].under)
        regions = follow(stack[-1].under)
        for overlay in reversed(stack):
            regions = Overlay(regions, overlay.cell, overlay.selection.following(follow))
        return regions


class Confined(Stage):
    """`after` where it is selected, and `before` elsewhere."""

    before: Stage
    after: Stage
    selection: Selection
    channels: tuple[int, ...] | None = None

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        before, after = tiles
        weight = backend.tensor(self.selection.at(Points.of(box, self.shape))[..., None])
        change = after.sub_(before)
        if self.channels is not None:
            change *= backend.tensor(np.bincount(self.channels, minlength=self.shape.channels))
        return before.addcmul_(change, weight)
