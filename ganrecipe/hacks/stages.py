"""Stages that run a hack's tensor function."""

from typing import NamedTuple, Protocol

from ganrecipe.deferred import Tensor
from ganrecipe.maps import randomness
from ganrecipe.maps.backend import Backend
from ganrecipe.maps.geometry import Box, Shape
from ganrecipe.maps.stage import Stage, channels_first, channels_last


class Patch(NamedTuple):
    """Where the tensor that a hack is given lies. What it draws at random is shaped likewise."""

    box: Box
    shape: Shape
    columns: int  # of the grid
    seed: int
    backend: Backend

    def gaussian(self) -> Tensor:
        return self._random("gaussian")

    def uniform(self) -> Tensor:
        """From 0 up to 1."""
        return self._random("uniform")

    def _random(self, kind: randomness.Distribution) -> Tensor:
        # Separate cells draw what they would draw packed, so a new row or column rerolls nothing.
        height, width = self.shape.y.size, self.shape.x.size
        row, column = divmod(self.box.maps.positions()[:, None, None], self.columns)
        y = row * height + self.box.y.positions()[:, None] % height
        x = column * width + self.box.x.positions() % width
        draws = randomness.field(kind, self.seed, y, x, self.shape.channels, self.backend)
        return channels_first(draws)


class Applies(Protocol):
    def apply(self, z: Tensor, at: Patch) -> Tensor: ...


class Combines(Protocol):
    def combine(self, a: Tensor, b: Tensor, at: Patch) -> Tensor: ...


class Applied(Stage):
    source: Stage
    hack: Applies
    columns: int
    seed: int

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        at = Patch(box, self.shape, self.columns, self.seed, backend)
        return channels_last(self.hack.apply(channels_first(tiles[0]), at))


class Combined(Stage):
    """Two maps of one shape, made into one position by position."""

    first: Stage
    second: Stage
    hack: Combines
    columns: int = 1
    seed: int = 0

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        at = Patch(box, self.shape, self.columns, self.seed, backend)
        first, second = map(channels_first, tiles)
        return channels_last(self.hack.combine(first, second, at))
