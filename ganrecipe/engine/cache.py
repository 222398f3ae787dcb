"""Feature maps that are kept from one render for the next: variants, frames, or saves of a file."""

from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Box
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.stage import Stage


class _Kept(NamedTuple):
    features: Tensor  # the whole map
    is_known: NDArray[np.bool_]  # [maps, height, width]


class FeatureCache:
    """It holds at most `capacity` elements, and drops the maps that were used longest ago."""

    def __init__(self, capacity: int = 10**8) -> None:
        self.capacity = capacity
        self._wanted: set[str] = set()
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._backend: Backend | None = None

    def use(self, backend: Backend) -> None:
        """Forget the maps if they were computed in another way."""
        if backend != self._backend:
            self._kept.clear()
        self._backend = backend

    def want(self, stages: Iterable[Stage]) -> None:
        """From now on, keep the outputs of these stages and no others, where they fit."""
        self._wanted = {stage.key for stage in stages if self._fits(stage)}
        for key in self._wanted & self._kept.keys():
            self._kept.move_to_end(key)

    def want_shared(self, pictures: Iterable[Stage]) -> None:
        """Keep the last stages that each of these pictures has in common with those before it."""
        seen: set[str] = set()
        forks: dict[str, Stage] = {}
        for picture in pictures:
            lineage, needed = picture.lineage(), {picture}
            for stage in filter(needed.__contains__, reversed(lineage)):
                if stage.key in seen and self._fits(stage):
                    forks[stage.key] = stage
                else:
                    needed.update(stage.sources)
            seen.update(stage.key for stage in lineage)
        self.want(forks.values())

    def has(self, stage: Stage, box: Box) -> bool:
        kept = self._kept.get(stage.key)
        return kept is not None and bool(kept.is_known[box.within(stage.shape.box)].all())

    def lend(self, stage: Stage) -> Tensor:
        """The whole map, which stays valid for the borrower even if it is dropped from here."""
        self._kept.move_to_end(stage.key)
        return self._kept[stage.key].features

    def offer(self, stage: Stage, box: Box, tile: Tensor) -> None:
        if stage.key not in self._wanted:
            return
        if stage.key not in self._kept:
            held = _elements(stage) + sum(kept.features.numel() for kept in self._kept.values())
            while held > self.capacity:
                held -= self._kept.popitem(last=False)[1].features.numel()
            size = stage.shape.box.size
            features = pool.empty((*size, stage.shape.channels), like=tile)
            self._kept[stage.key] = _Kept(features, np.zeros(size, bool))
        kept, index = self._kept[stage.key], box.within(stage.shape.box)
        kept.features[index], kept.is_known[index] = tile, True

    def _fits(self, stage: Stage) -> bool:
        return _elements(stage) <= self.capacity * 3 // 4


def _elements(stage: Stage) -> int:
    return stage.shape.box.area * stage.shape.channels
