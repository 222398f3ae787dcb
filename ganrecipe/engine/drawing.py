"""Draws a plan's picture, block by block."""

from collections import deque
from collections.abc import Iterator
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ganrecipe.deferred import Tensor, torch
from ganrecipe.engine import budget
from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.execute import execute
from ganrecipe.engine.options import Options, Region
from ganrecipe.engine.schedule import Schedule, Task
from ganrecipe.engine.scheduler import Scheduler
from ganrecipe.engine.trimming import Trimmer
from ganrecipe.errors import GanrecipeError, UsageError, quoted
from ganrecipe.geometry import Box
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.transfer import Transfer
from ganrecipe.maps.stage import MOVING
from ganrecipe.memory import require_memory
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import Progress
from ganrecipe.specs.sizes import Length

Pixels = NDArray[Any]  # [height, width, 3 or 4], of 8 or 16 bits


def opaque(pixels: Pixels) -> Pixels:
    """Pixels of 8 bits, laid over white if they have alpha."""
    if pixels.shape[2] == 3:
        return pixels
    ink = (255 - pixels[..., :3]).astype(np.uint16) * pixels[..., 3:]
    return (255 - (ink + 127) // 255).astype(np.uint8)


class Drawing:
    def __init__(
        self, plan: Plan, options: Options, cache: FeatureCache | None = None, held: int = 0
    ) -> None:
        """`held` is the bytes that the caller keeps meanwhile, such as the finished pixels.

        A cache is not used under an explicit bound on memory, which it would eat into.
        """
        self.plan, self.options = plan, options
        self.box = region_of(plan, options.region)
        is_delicate = plan.model.architecture.needs_precision
        is_strict = is_delicate or any(stage.magnifies_rounding for stage in plan.picture.lineage())
        self.backend = Backend.choose(options.device, options.draft and not is_delicate, is_strict)
        self.cache = cache = None if options.memory else cache
        self.scheduler = Scheduler(plan.picture, plan.block, self.backend.elements, cache)
        self.blocks = self.scheduler.blocks(self.box)
        self.budget = budget.Budget.of(plan, self.backend, held)
        self.memory = options.memory or self.budget.default(self.backend)
        self.threads = self.budget.threads(self.memory, self.backend)
        # The elements that a schedule may hold, if it is run in its own order.
        self.room = self.threads.room - budget.ahead(self.threads.number, self.backend)

    def check_memory(self, afterwards: int = 0) -> None:
        """Refuse a budget too small to draw in, or to use `afterwards` bytes more in."""
        if self.options.memory is None:
            return
        least = self.budget.memory(self.scheduler.least_room(self.blocks))
        least = max(least, self.budget.fixed + afterwards)
        require_memory(least, self.options.memory, "for this render")

    def draw(
        self, blocks: list[Box], bits: int = 8, progress: Progress = lambda pixels: None
    ) -> Iterator[tuple[Box, Pixels]]:
        if self.cache:
            self.cache.use(self.backend)
        trimmer = Trimmer(self.memory, self.options.memory is not None)
        leaving: deque[tuple[Box, Transfer]] = deque()  # a GPU goes on drawing as these are copied
        for schedule in self.scheduler.schedules(blocks, self.room):
            pixels_per_work = sum(b.area for b in schedule.blocks) / sum(map(work, schedule.tasks))
            for task, tile in execute(schedule, self.backend, self.threads):
                trimmer.check()
                progress(work(task) * pixels_per_work)
                if task.stage is schedule.root:
                    leaving.append((task.box, self._quantised(tile[0], bits)))
                while leaving and leaving[0][1].is_done():
                    yield self._arrived(*leaving.popleft(), bits)
            del schedule
        if leaving:
            leaving[-1][1].wait()
        yield from (self._arrived(*each, bits) for each in leaving)

    def _quantised(self, colours: Tensor, bits: int) -> Transfer:
        """The block's levels, and the sum of its colours, which shows whether they are finite."""
        with self.backend.running():
            levels = (colours.float() + 1).mul_(2 ** (bits - 1)).clamp_(0, 2**bits - 1)
            whole = levels.to(torch.uint8 if bits == 8 else torch.int32)
            return Transfer.of(whole, colours.sum(dtype=torch.float32))

    def _arrived(self, block: Box, transfer: Transfer, bits: int) -> tuple[Box, Pixels]:
        levels, total = (tensor.numpy() for tensor in transfer.tensors)
        if not np.isfinite(total):
            self._blame(self.scheduler.schedule([block]))
        return block, levels.astype(np.uint8 if bits == 8 else np.uint16)

    def _blame(self, schedule: Schedule) -> NoReturn:
        """Draw a block again, this time looking at every tile, to see which stage overflows."""
        tiles = execute(schedule, self.backend)
        stage = next((task.stage for task, tile in tiles if not tile.isfinite().all()), None)
        raise GanrecipeError(
            f"The features become infinite or NaN in {self.plan.step_of(stage or schedule.root)}.\n"
            "Use gentler values in the hacks up to there."
        )


def work(task: Task) -> float:
    """In floating-point operations."""
    return task.flops + MOVING * task.elements


def region_of(plan: Plan, region: Region | None) -> Box:
    whole = plan.box
    if region is None:
        return whole
    try:
        x, y, width, height = (
            int(n) if isinstance(n, Integral) else plan.output.in_pixels(Length.read(n))
            for n in region
        )
    except (ValueError, TypeError):
        raise UsageError(
            f"{quoted(region)} is not a region. Give its left, top, width and height, each in whole"
            " pixels or as 10mm or 2in."
        ) from None
    box = Box.at(x, y, width, height)
    if min(width, height) < 1 or box.overlap(whole) != box:
        raise UsageError(
            f"The region of {x},{y},{width},{height} pixels does not lie within the picture, which"
            f" is {whole.x.stop}×{whole.y.stop}. Give its left, top, width and height."
        )
    return box
