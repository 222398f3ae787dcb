"""The part of a map that a hack is confined to."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Grid
from ganrecipe.identity import Node
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.points import PointMapping, Points
from ganrecipe.maps.regions import Regions, Shares
from ganrecipe.maps.stage import Stage


class Selection(Node):
    """`strength`, times the shares that the named cells have in each of some regions."""

    strength: float
    factors: tuple[tuple[Regions, tuple[int, ...]], ...]

    def at(self, points: Points) -> Tensor:
        weight = points.everywhere(float(self.strength))
        for (regions, _), flags in zip(self.factors, self._flags, strict=True):
            cells, weights = regions.shares(points)
            is_named = points.backend.constant(flags, torch.float32)
            weight = weight * (weights * is_named[cells.clamp(max=len(flags) - 1)]).sum(-1)
        return weight

    @cached_property
    def _flags(self) -> list[tuple[float, ...]]:
        """For each factor, 1 for a cell that it names. The last 0 stands for all later cells."""
        return [_flagged(cells, max(cells) + 2) for _, cells in self.factors]

    def following(self, follow: Callable[[Regions], Regions]) -> "Selection":
        return Selection(self.strength, tuple((follow(r), cells) for r, cells in self.factors))


class Overlay(Regions):
    """`cell` has what is selected, and the rest is as `under` has it."""

    under: Regions
    cell: int
    selection: Selection

    def shares(self, points: Points) -> Shares:
        stack, left = self._stack(), points.everywhere(1.0)
        parts: dict[int, Tensor] = {}
        for overlay in stack:
            share = left * overlay.selection.at(points)
            parts[overlay.cell], left = parts.get(overlay.cell, 0) + share, left - share
        own = (Shares.of(points.everywhere(cell), share) for cell, share in parts.items())
        return Shares.together([stack[-1].under.shares(points).times(left), *own])

    def moved(self, mapping: PointMapping) -> Regions:
        return self._following(lambda regions: regions.moved(mapping))

    def repeated(self, down: int, across: int) -> Regions:
        return self._following(lambda regions: regions.repeated(down, across))

    def packed(self, grid: Grid, layout: Regions) -> Regions:
        return self._following(lambda regions: regions.packed(grid, layout))

    def _following(self, follow: Callable[[Regions], Regions]) -> Regions:
        stack = self._stack()
        regions = follow(stack[-1].under)
        for overlay in reversed(stack):
            regions = Overlay(regions, overlay.cell, overlay.selection.following(follow))
        return regions

    def _stack(self) -> list["Overlay"]:
        """This overlay and those under it, of which there may be too many for a recursion."""
        stack = [self]
        while isinstance(stack[-1].under, Overlay):
            stack.append(stack[-1].under)
        return stack


class Confined(Stage):
    """`after` where it is selected, and `before` elsewhere."""

    before: Stage
    after: Stage
    selection: Selection
    channels: tuple[int, ...] | None = None

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        before, after = tiles
        weight = self.selection.at(Points.of(box, self.shape, backend)).to(before.dtype)
        change = after.sub_(before)
        if self.channels is not None:
            change *= backend.constant(_flagged(self.channels, self.shape.channels))
        return before.addcmul_(change, weight[..., None])


def _flagged(numbers: tuple[int, ...], count: int) -> tuple[float, ...]:
    return tuple(np.bincount(numbers, minlength=count).tolist())
