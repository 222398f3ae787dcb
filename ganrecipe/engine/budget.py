"""How a render's memory is shared out. The constants are measured, as resident memory on Linux."""

import math
from typing import NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.kernels.backend import Backend
from ganrecipe.memory import PROCESS
from ganrecipe.plan.plan import Plan

DEFAULT = 1400 * 10**6
LEAST_DEFAULT_ROOM = 200 * 10**6  # for tiles, where a model, masks or a picture take the rest

_KERNELS = 100 * 10**6  # the most that a wide model's compiled kernels and Winograd filters add
_CUDA_LIBRARIES = 300 * 10**6  # which a CUDA build of torch maps even to use the processor
_FRAGMENTATION = 1.3  # resident bytes for each byte of tile


class Budget(NamedTuple):
    fixed: int  # bytes that are used whatever the tiles hold
    per_element: float

    @staticmethod
    def of(plan: Plan, backend: Backend, held: int) -> "Budget":
        """`held` is the bytes that the caller keeps meanwhile."""
        process = PROCESS + (_CUDA_LIBRARIES if torch.version.cuda else 0)
        parameters = plan.model.architecture.parameters()
        weights = 4 * parameters + min(4 * parameters, _KERNELS)
        fixed = process + weights + _masks(plan) + held
        return Budget(fixed, _FRAGMENTATION * backend.dtype.itemsize)

    def memory(self, elements: int) -> int:
        return self.fixed + math.ceil(elements * self.per_element)

    def room(self, memory: int) -> int:
        """The elements that tiles may hold at once."""
        return int((memory - self.fixed) / self.per_element)


def _masks(plan: Plan) -> int:
    """Each is kept in 16 bits at every layer's size, and one at a time is unpacked to get those."""
    areas, canvas = plan.loaded.mask_areas, max(step.stage.shape.box.area for step in plan.steps)
    return 3 * sum(min(area, canvas) for area in areas) + 4 * max(areas, default=0)
