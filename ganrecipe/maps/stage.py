"""A stage: one step from feature maps to a feature map, be it a model's layer or a hack."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.maps import pool
from ganrecipe.maps.backend import Backend
from ganrecipe.maps.geometry import Box, Ints, Shape
from ganrecipe.maps.node import Node


class Need(NamedTuple):
    """A box of another stage's output. Past its edges, that output repeats."""

    stage: "Stage"
    box: Box


class Stage(Node):
    """The defaults suit a stage that reads its sources position by position."""

    @cached_property
    def sources(self) -> list["Stage"]:
        return [part for part in self.parts() if isinstance(part, Stage)]

    @cached_property
    def key(self) -> str:
        for stage in self.lineage(until=lambda stage: "key" in vars(stage))[:-1]:
            vars(stage)["key"] = stage.digest()  # in order, because chains outgrow the stack
        return self.digest()

    @cached_property
    def shape(self) -> Shape:
        return self.sources[0].shape

    @property
    def flops(self) -> float:
        """Operations spent in matrix products for each position of the output."""
        return 0

    def needs(self, box: Box) -> list[Need]:
        """What must be read to compute `box`, which lies within `shape`."""
        return [Need(source, box) for source in self.sources]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        """The tile of `box`, from those of `needs(box)`, which are dense and may be changed."""
        raise NotImplementedError

    def lineage(self, until: Callable[["Stage"], bool] = lambda stage: False) -> list["Stage"]:
        """This stage and all that it depends on, each after its sources, short of `until`."""
        ordered: dict[Stage, None] = {}
        pending = [self]
        while pending:
            missing = [
                source
                for source in pending[-1].sources
                if source not in ordered and not until(source)
            ]
            if missing:
                pending += missing
            else:
                ordered[pending.pop()] = None
        return list(ordered)


def reframed(tile: Tensor, have: Box, want: Box) -> Tensor:
    """The tile of `want`, cut from the tile of `have`, with zeros where that does not reach."""
    if have == want:
        return tile
    common = have.overlap(want)
    inner = tile if common == have else tile[common.within(have)]
    if common == want:
        return inner
    out = bordered(common, want, like=tile)
    out[common.within(want)] = inner
    return out


def bordered(inner: Box, outer: Box, like: Tensor) -> Tensor:
    """A tile of `outer` that is zero around `inner`, and uninitialised within it."""
    out = pool.empty((*outer.size, like.shape[-1]), like)
    for dim in (1, 2):
        part, length = inner[dim].within(outer[dim]), outer[dim].length
        for start, stop in (0, part.start), (part.stop, length):
            if start < stop:
                out.narrow(dim, start, stop - start).zero_()
    return out


def picked(tile: Tensor, y: Ints, x: Ints) -> Tensor:
    """These rows and columns of a tile, which may repeat."""
    maps, height, width, _ = tile.shape
    rows = (np.arange(maps)[:, None, None] * height + y[:, None]) * width + x
    return pool.rows(tile, torch.as_tensor(rows, device=tile.device))


def channels_first(tile: Tensor) -> Tensor:
    """A view of a tile as [N, C, H, W], which torch's image functions expect."""
    return tile.permute(0, 3, 1, 2)


def channels_last(image: Tensor) -> Tensor:
    return image.permute(0, 2, 3, 1)
