"""What a fitted picture adds to the features of a layer, to make up for what its latent lacks."""

import itertools
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box
from ganrecipe.identity import Node, hash_bytes
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import weighted_rows
from ganrecipe.maps.points import Points
from ganrecipe.maps.regions import Regions, Shares
from ganrecipe.maps.stage import Stage


class Residual(Node):
    """A map of low rank: a few codes at each position, times a basis of as many rows."""

    layer: int
    height: int
    width: int
    channels: int
    codes: bytes  # int8
    basis: bytes  # float32

    def parts(self) -> list[Any]:
        return [self.layer, self.height, self.width, hash_bytes(self.codes + self.basis)]

    def table(self, backend: Backend) -> Tensor:
        """[positions, channels]"""
        codes = np.frombuffer(self.codes, np.int8).reshape(self.height * self.width, -1)
        basis = np.frombuffer(self.basis, "<f4").reshape(-1, self.channels)
        return backend.tensor(codes.astype(np.float32)) @ backend.tensor(basis.copy())


Amounts = tuple[tuple[Residual, float], ...]  # those of one cell, at any layers


class _Positions(Regions):
    """Each point of a cell's map, as the nearest rows in a table of residuals, with their weights.

    As regions, they follow whatever moves or joins the maps before their layer is reached.
    """

    height: int
    width: int
    uses: tuple[tuple[tuple[int, float], ...], ...]  # by each cell: a residual's number and amount

    @cached_property
    def _tables(self) -> Any:
        most = max(map(len, self.uses))
        padded = np.array([[*uses, *[(0, 0)] * (most - len(uses))] for uses in self.uses])
        return lru_cache(2)(lambda backend: backend.tensor(padded, torch.float32))

    def shares(self, points: Points) -> Shares:
        numbers, amounts = self._tables(points.backend)[points.map].unbind(-1)
        starts = numbers.long() * (self.height * self.width)
        corners = itertools.product(_around(points.y, self.height), _around(points.x, self.width))
        return Shares.together(
            Shares(starts + (y * self.width + x)[..., None], amounts).times(down * across)
            for (y, down), (x, across) in corners
        )


def _around(fractions: Tensor, size: int) -> list[tuple[Tensor, Tensor]]:
    """The two positions around each point along one axis, with their weights."""
    at = (fractions * size - 0.5).clamp_(0, size - 1)
    before, beyond = at.long(), at.frac().float()
    return [(before, 1 - beyond), ((before + 1).clamp_(max=size - 1), beyond)]


class Pending(NamedTuple):
    """The residuals of one layer, which are all of one size, and where they lie by now."""

    residuals: tuple[Residual, ...]
    positions: Regions


def by_layer(cells: tuple[Amounts, ...]) -> dict[int, Pending]:
    pending = {}
    for layer in sorted({residual.layer for cell in cells for residual, _ in cell}):
        here = [[(r, amount) for r, amount in cell if r.layer == layer] for cell in cells]
        distinct = {residual.key: residual for cell in here for residual, _ in cell}
        numbers, residuals = dict(zip(distinct, itertools.count())), tuple(distinct.values())
        uses = tuple(tuple((numbers[r.key], amount) for r, amount in cell) for cell in here)
        pending[layer] = Pending(
            residuals, _Positions(residuals[0].height, residuals[0].width, uses)
        )
    return pending


class WithResiduals(Stage):
    source: Stage
    residuals: tuple[Residual, ...]
    positions: Regions

    @cached_property
    def _table(self) -> Any:
        return lru_cache(1)(lambda backend: torch.cat([r.table(backend) for r in self.residuals]))

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        rows, weights = self.positions.shares(Points.of(box, self.shape, backend))
        return tiles[0].add_(weighted_rows(self._table(backend), rows, weights))
