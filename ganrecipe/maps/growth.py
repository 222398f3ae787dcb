"""Enlarging a picture with detail that the generator draws.

A trained generator turns a smoothly stretched map into a blur with a lattice in it. Given
features that are scattered, it draws irregular texture, but it loses the picture's shapes. So the
shapes are taken from the picture at its own size, and only the finer detail from the large one.
"""

import math
from functools import cached_property

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Axis, Box, Shape, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import picked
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
        maps, y, x = map(backend.positions, box)
        luck = hashed(self.seed, maps.view(-1, 1, 1), y[:, None], x)
        row = _picked(y[:, None].to(backend.real), luck >> 16, old.y, self.height)
        column = _picked(x.to(backend.real), luck & 0xFFFF, old.x, self.width)
        return picked(tiles[0], row - have.y.start, column - have.x.start)


def _reach(span: Span, step: float) -> Span:
    return Span(math.floor(span.start * step) - 1, math.ceil(span.stop * step) + 1)


def _picked(positions: Tensor, luck: Tensor, old: Axis, size: int) -> Tensor:
    """Either neighbour in the old map, the nearer one more often. `luck` has 16 bits."""
    chosen = ((positions + 0.5) * old.size / size - 0.5 + luck / (1 << 16)).floor_().long()
    return chosen if old.wraps else chosen.clamp_(0, old.size - 1)


class Sum(Stage):
    first: Stage
    second: Stage
    factor: float  # on the second

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return tiles[0].add_(tiles[1], alpha=self.factor)


def with_detail(small: Stage, large: Stage) -> Stage:
    """`large`, corrected so that it comes out as `small` when it is reduced to that size."""
    reduced = resized(large, *small.shape.box.size[1:], "lanczos")
    correction = resized(Sum(small, reduced, -1), *large.shape.box.size[1:], "lanczos")
    return Sum(large, correction, 1)
