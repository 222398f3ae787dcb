"""Runs a schedule."""

import threading
from collections import deque
from collections.abc import Iterator

from ganrecipe.deferred import Tensor
from ganrecipe.engine.schedule import Input, Schedule, Task
from ganrecipe.engine.scheduler import Scheduler
from ganrecipe.engine.threads import ALONE, Threads
from ganrecipe.geometry import Box
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.stage import Stage


def execute(
    schedule: Schedule, backend: Backend, threads: Threads = ALONE
) -> Iterator[tuple[Task, Tensor]]:
    """Each task as it is done, with its tile. Only the root's tiles last beyond the next step."""
    held = _Held(schedule)

    def run(task: Task) -> Tensor:
        with backend.running():
            if task.cached is not None:
                tile = pool.copy(task.cached[task.box.within(task.stage.shape.box)])
            else:
                tile = _compute(task, held, backend)
            held.put(task, tile)
        return tile

    return threads.map(run, schedule)


def whole_map(stage: Stage, backend: Backend) -> Tensor:
    """All of a stage's output, which has to be small."""
    box = stage.shape.box
    schedule = Scheduler(stage, max(box.size), backend.elements).schedule([box])
    [tile] = (tile for task, tile in execute(schedule, backend) if task.stage is stage)
    return tile


def _compute(task: Task, held: "_Held", backend: Backend) -> Tensor:
    return pool.dense(task.stage.compute(task.box, held.take(task), backend))


class _Held:
    """The tiles that tasks have made, as far as other tasks have yet to read them."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self.lock = schedule, threading.Lock()
        self.tiles: dict[Task, tuple[Box, Tensor]] = {}
        self.waiting = {task: deque(readers) for task, readers in schedule.readers.items()}
        self.has_read: set[Task] = set()

    def put(self, task: Task, tile: Tensor) -> None:
        with self.lock:
            if self.schedule.cache and task.cached is None:
                self.schedule.cache.offer(task.stage, task.box, tile)
            if task.stage is not self.schedule.root:
                self.tiles[task] = task.box, tile

    def take(self, task: Task) -> list[Tensor]:
        """The inputs of a task, which it may overwrite."""
        with self.lock:
            self.has_read.add(task)
            inputs = [self._gather(given, task) for given in task.inputs]
            for source in task.sources():
                self._release(source)
        return inputs

    def _gather(self, given: Input, task: Task) -> Tensor:
        """An earlier tile itself if nobody else reads it, and otherwise a copy."""
        source = given.pieces[0].task
        box, tile = self.tiles[source]
        if len(given.pieces) == 1 and box == given.pieces[0].box:
            is_last = self.has_read.issuperset(self.waiting[source])
            if is_last and sum(piece.task is source for piece in task.pieces()) == 1:
                return tile
        whole = pool.empty((*given.box.size, given.stage.shape.channels), like=tile)
        for source, part, goes_to in given.pieces:
            box, tile = self.tiles[source]
            whole[goes_to.within(given.box)] = tile[part.within(box)]
        return whole

    def _release(self, source: Task) -> None:
        """Cut a tile down as the schedule says, for those readers that have no laggard before."""
        (box, tile), waiting = self.tiles.pop(source), self.waiting[source]
        left: Box | None = box
        while waiting and waiting[0] in self.has_read:
            left = waiting.popleft().leaves.get(source, left)
        if left:
            self.tiles[source] = left, tile if left == box else pool.copy(tile[left.within(box)])
