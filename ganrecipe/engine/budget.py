"""How a render's memory is shared out. The constants are measured, as resident memory on Linux."""

import math
from typing import NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.kernels.backend import Backend
from ganrecipe.memory import PROCESS

DEFAULT = 1400 * 10**6
LEAST_DEFAULT_ROOM = 200 * 10**6  # for tiles, where a model, masks or a picture take the rest

_CUDA_LIBRARIES = 300 * 10**6  # which a CUDA build of torch maps even to use the processor
_FRAGMENTATION = 1.3  # resident bytes for each byte of tile


class Budget(NamedTuple):
    fixed: int  # bytes that are used whatever the tiles hold
    per_element: float

    @staticmethod
    def of(held: int, backend: Backend) -> "Budget":
        process = PROCESS + (_CUDA_LIBRARIES if torch.version.cuda else 0)
        return Budget(process + held, _FRAGMENTATION * backend.dtype.itemsize)

    def memory(self, elements: int) -> int:
        return self.fixed + math.ceil(elements * self.per_element)

    def room(self, memory: int) -> int:
        """The elements that tiles may hold at once."""
        return int((memory - self.fixed) / self.per_element)
