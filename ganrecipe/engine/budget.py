"""How a render's memory is shared out. The constants are measured, as resident memory on Linux."""

import math
from typing import NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.engine.threads import CORES_EACH, TILES_EACH, Threads
from ganrecipe.kernels.backend import Backend
from ganrecipe.memory import PROCESS
from ganrecipe.plan.plan import Plan

_DEFAULT = 1400 * 10**6  # with one thread
_LEAST_DEFAULT_ROOM = 200 * 10**6  # for tiles, where a model, masks or a picture take the rest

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
        fixed = process + weights + _masks(plan) + _residuals(plan) + held
        return Budget(fixed, _FRAGMENTATION * backend.dtype.itemsize)

    def memory(self, elements: int) -> int:
        return self.fixed + math.ceil(elements * self.per_element)

    def room(self, memory: int) -> int:
        """The elements that tiles may hold at once."""
        return int((memory - self.fixed) / self.per_element)

    def default(self, backend: Backend) -> int:
        """The bytes to use if the user has set no bound. It is half of a GPU's."""
        if backend.memory:
            return backend.memory // 2
        alone = max(_DEFAULT, self.fixed + _LEAST_DEFAULT_ROOM)
        return alone + math.ceil(ahead(_most_threads(backend), backend) * self.per_element)

    def threads(self, memory: int, backend: Backend) -> Threads:
        """As many as the cores can serve, unless they would leave the schedule too little room."""
        room = self.room(memory)
        spare = max(0, room + 1 - int(_LEAST_DEFAULT_ROOM / self.per_element))
        affordable = 1 + spare // ahead(2, backend)
        return Threads(min(_most_threads(backend), affordable), room)


def ahead(threads: int, backend: Backend) -> int:
    """The elements that these threads hold, beyond what one would."""
    return (threads - 1) * TILES_EACH * backend.elements


def _most_threads(backend: Backend) -> int:
    return 1 if backend.is_gpu else max(1, torch.get_num_threads() // CORES_EACH)


def _masks(plan: Plan) -> int:
    """Each is kept in 16 bits at every layer's size, and one at a time is unpacked to get those."""
    areas, canvas = plan.loaded.mask_areas, max(step.stage.shape.box.area for step in plan.steps)
    return 3 * sum(min(area, canvas) for area in areas) + 4 * max(areas, default=0)


def _residuals(plan: Plan) -> int:
    """Those of fitted pictures are kept at their full rank, and are copied once to be joined."""
    distinct = {residual.key: residual for cell in plan.loaded.residuals for residual, _ in cell}
    return 8 * sum(each.height * each.width * each.channels for each in distinct.values())
