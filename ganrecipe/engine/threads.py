"""Shares a schedule's tasks among threads, because one small tile cannot keep many cores busy."""

import heapq
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import NamedTuple

from ganrecipe.deferred import Tensor, torch
from ganrecipe.engine.schedule import Schedule, Task

CORES_EACH = 2  # which work on one tile together, with little waiting
TILES_EACH = 12  # that a thread holds, counting those that it has finished ahead of their turn
_HORIZON = 24  # tasks, for each thread, by which work may run ahead of the earliest


class Dispatcher:
    """Says which task to start next.

    The schedule's peak of memory holds for its own order. So the earliest unfinished task may
    always start, and later ones may between them hold `spare` elements more.
    """

    def __init__(self, schedule: Schedule, threads: int, spare: int) -> None:
        self.tasks, self.readers = schedule.tasks, schedule.readers
        self.horizon, self.spare = _HORIZON * threads, spare
        self.turn = {task: index for index, task in enumerate(self.tasks)}
        self.lacking = {task: len(task.sources()) for task in self.tasks}
        self.unread = {task: len(readers) for task, readers in self.readers.items()}
        self.ready = [index for index, task in enumerate(self.tasks) if not self.lacking[task]]
        self.finished: set[int] = set()  # beyond the earliest
        self.earliest = 0
        self.ahead: dict[Task, int] = {}  # the elements that each such task holds

    def start(self) -> Task | None:
        if not self.ready:
            return None
        turn, task = self.ready[0], self.tasks[self.ready[0]]
        if turn > self.earliest:
            is_too_much = sum(self.ahead.values()) + task.scratch > self.spare
            if is_too_much or turn > self.earliest + self.horizon:
                return None
            self.ahead[task] = task.scratch
        return self.tasks[heapq.heappop(self.ready)]

    def finish(self, task: Task) -> None:
        self.ahead[task] = task.box.area * task.stage.shape.channels * bool(self.unread[task])
        for source in task.sources():
            self.unread[source] -= 1
            if not self.unread[source]:
                self.ahead.pop(source, None)
        for reader in self.readers[task]:
            self.lacking[reader] -= 1
            if not self.lacking[reader]:
                heapq.heappush(self.ready, self.turn[reader])
        self.finished.add(self.turn[task])
        while self.earliest in self.finished:
            self.finished.remove(self.earliest)
            self.ahead.pop(self.tasks[self.earliest], None)
            self.earliest += 1

    def batch(self, most: int) -> list[Task]:
        """As many tasks as may start now."""
        return list(filter(None, (self.start() for _ in range(most))))


class Threads(NamedTuple):
    number: int
    room: int  # elements that tiles may hold at once

    def map(
        self, run: Callable[[Task], Tensor], schedule: Schedule
    ) -> Iterator[tuple[Task, Tensor]]:
        """Each task with its result, as they finish."""
        if self.number == 1:
            yield from ((task, run(task)) for task in schedule.tasks)
            return
        cores, running = torch.get_num_threads(), dict[Future[Tensor], Task]()
        dispatcher = Dispatcher(schedule, self.number, self.room - schedule.peak)
        try:
            while (tasks := dispatcher.batch(self.number - len(running))) or running:
                if len(tasks) == 1 and not running:  # then it may as well have all the cores
                    done = [(tasks[0], run(tasks[0]))]
                else:
                    running |= {_pool(self.number, cores).submit(run, t): t for t in tasks}
                    futures = wait(running, return_when=FIRST_COMPLETED).done
                    done = [(running.pop(future), future.result()) for future in futures]
                    del futures
                while done:
                    dispatcher.finish(done[-1][0])
                    yield done.pop()
        finally:
            wait(running)
            torch.set_num_threads(cores)  # the pool's setting is also the default for new threads


ALONE = Threads(1, 0)


@cache
def _pool(threads: int, cores: int) -> ThreadPoolExecutor:
    """It is kept, because each thread has its own cache of compiled kernels."""

    def prepare() -> None:
        torch.get_num_threads()  # a thread's first call gives it the default
        torch.set_num_threads(max(1, cores // threads))

    return ThreadPoolExecutor(threads, "ganrecipe", prepare)
