"""Enlarging a picture with detail that the generator draws.

A trained generator turns a smoothly stretched map into a blur with a lattice in it. Given
features that are scattered, it draws irregular texture, but it loses the picture's shapes. So the
shapes are taken from the picture at its own size, and only the finer detail from the large one.
"""

import math
from functools import cached_property

import numpy as np

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Axis, Box, Ints, Shape, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.randomness import hashed
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Need, Stage


class Scattered(Stage):
    """A larger map, in which each position copies one of the nearest features at random."""

    source: Stage
    height: int
    width: int
    seed: int

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape.resized(self.height, self.width)

    def needs(self, box: Box) -> list[Need]:
        old = self.source.shape
        y, x = _reach(box.y, old.y.size / self.height), _reach(box.x, old.x.size / self.width)
        return [Need(self.source, old.clip(Box(box.maps, y, x)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        old, have = self.source.shape, self.needs(box)[0].box
        maps, y, x = np.ix_(*(span.positions() for span in box))
        luck = hashed(self.seed, maps, y, x)
        row = _picked(y, luck >> 16, old.y, self.height) - have.y.start
        column = _picked(x, luck & 0xFFFF, old.x, self.width) - have.x.start
        index = ((maps - box.maps.start) * have.y.length + row) * have.x.length + column
        return pool.rows(tiles[0], backend.indices(index))


def _reach(span: Span, step: float) -> Span:
    return Span(math.floor(span.start * step) - 1, math.ceil(span.stop * step) + 1)


def _picked(positions: Ints, luck: Ints, old: Axis, size: int) -> Ints:
    """Either neighbour in the old map, the nearer one more often. `luck` has 16 bits."""
    picked = np.floor((positions + 0.5) * old.size / size - 0.5 + luck / (1 << 16)).astype(int)
    return picked if old.wraps else picked.clip(0, old.size - 1)


class _Sum(Stage):
    first: Stage
    second: Stage
    factor: float  # on the second

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return tiles[0].add_(tiles[1], alpha=self.factor)


def with_detail(small: Stage, large: Stage) -> Stage:
    """`large`, corrected so that it comes out as `small` when it is reduced to that size."""
    reduced = resized(large, *small.shape.box.size[1:], "lanczos")
    correction = resized(_Sum(small, reduced, -1), *large.shape.box.size[1:], "lanczos")
    return _Sum(large, correction, 1)
