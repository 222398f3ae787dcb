"""Stages that run a hack's tensor function."""

from typing import NamedTuple, Protocol

from ganrecipe.deferred import Tensor, torch
from ganrecipe.errors import GanrecipeError
from ganrecipe.geometry import Box, Shape
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import channels_first, channels_last, picked
from ganrecipe.maps import randomness
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.plugins import blaming, is_built_in


class Site(NamedTuple):
    """What a hack's tensor function may need to know of the canvas."""

    seed: int
    columns: int = 1  # of the grid
    cell: tuple[float, float] = (1, 1)
    channels: tuple[int, ...] | None = None


class Patch(NamedTuple):
    """Where the tensor that a hack is given lies. What it draws at random is shaped likewise."""

    seed: int
    columns: int
    cell: tuple[float, float]  # positions in a cell, down and across
    channels: tuple[int, ...] | None  # those whose new values will be kept, if not all
    margin: tuple[int, int]  # positions, down and across
    box: Box  # with the margin
    shape: Shape  # of the whole map
    backend: Backend

    def gaussian(self) -> Tensor:
        return self._random("gaussian")

    def uniform(self) -> Tensor:
        """From 0 up to 1."""
        return self._random("uniform")

    def _random(self, kind: randomness.Distribution) -> Tensor:
        # Separate cells draw what they would draw packed, so a new row or column rerolls nothing.
        height, width = self.shape.y.size, self.shape.x.size
        maps, y, x = map(self.backend.positions, self.box)
        y = maps.view(-1, 1, 1) // self.columns * height + y[:, None] % height
        x = maps.view(-1, 1, 1) % self.columns * width + x % width
        draws = randomness.field(kind, self.seed, y, x, self.shape.channels, self.backend)
        return channels_first(draws)


class Applies(Protocol):
    def apply(self, z: Tensor, at: Patch) -> Tensor: ...


class Combines(Protocol):
    def combine(self, a: Tensor, b: Tensor, at: Patch) -> Tensor: ...


class Applied(Stage):
    source: Stage
    hack: Applies
    site: Site
    margin: tuple[int, int]

    @property
    def magnifies_rounding(self) -> bool:
        return getattr(self.hack, "has_steps", False) or not is_built_in(type(self.hack))

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, self.shape.clip(box.grown(*self.margin)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        wide = box.grown(*self.margin)
        z = channels_first(_extended(tiles[0], self.shape.clip(wide), wide, backend))
        at = Patch(*self.site, self.margin, wide, self.shape, backend)
        with blaming(type(self.hack)):
            changed = self.hack.apply(z, at)
            if not isinstance(changed, torch.Tensor):
                raise TypeError(f"`apply` has to return a tensor, not {type(changed).__name__}")
            tile = channels_last(changed).to(backend.dtype)
        if tile.shape not in [(*part.size, self.shape.channels) for part in (box, wide)]:
            raise GanrecipeError(
                f"The hack {type(self.hack).__name__} made a tensor of shape {list(z.shape)} into"
                f" {list(channels_first(tile).shape)}. Its `apply` must keep the shape."
            )
        return tile if tile.shape[:3] == box.size else tile[box.within(wide)]


class AppliedWhole(Applied):
    """For a hack in which any position may depend on any other."""

    is_whole = True

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, self.shape.box._replace(maps=box.maps))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        whole = self.needs(box)[0].box
        return super().compute(whole, tiles, backend)[box.within(whole)]


class Combined(Stage):
    """Two maps of one shape, made into one position by position."""

    first: Stage
    second: Stage
    hack: Combines
    seed: int = 0

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        at = Patch(*Site(self.seed), (0, 0), box, self.shape, backend)
        first, second = map(channels_first, tiles)
        return channels_last(self.hack.combine(first, second, at))


def scratch(z: Tensor) -> Tensor:
    """An uninitialised tensor like `z`. As an `out=`, it is faster than a fresh one."""
    return channels_first(pool.empty(channels_last(z).shape, like=z))


def _extended(tile: Tensor, have: Box, want: Box, backend: Backend) -> Tensor:
    """The tile of `want`, with the edge of `have` repeated where that does not reach."""
    if have == want:
        return tile
    y = backend.positions(want.y.shifted(-have.y.start)).clamp_(0, have.y.length - 1)
    x = backend.positions(want.x.shifted(-have.x.start)).clamp_(0, have.x.length - 1)
    return picked(tile, y[:, None], x)
