"""Runs a schedule."""

from collections.abc import Iterator

from ganrecipe.deferred import Tensor
from ganrecipe.engine.schedule import Input, Schedule, Task
from ganrecipe.geometry import Box
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend

Held = dict[Task, tuple[Box, Tensor]]


def execute(schedule: Schedule, backend: Backend) -> Iterator[tuple[Task, Tensor]]:
    """Each task as it is done, with its tile. Only the root's tiles last beyond the next step."""
    held: Held = {}
    for task in schedule.tasks:
        with backend.running():
            if task.cached is not None:
                tile = pool.copy(task.cached[task.box.within(task.stage.shape.box)])
            else:
                tile = _compute(task, held, backend)
                if schedule.cache:
                    schedule.cache.offer(task.stage, task.box, tile)
        if task.stage is not schedule.root:
            held[task] = task.box, tile
        yield task, tile


def _compute(task: Task, held: Held, backend: Backend) -> Tensor:
    tiles = [_gather(given, task, held) for given in task.inputs]
    _release(task, held)
    return pool.dense(task.stage.compute(task.box, tiles, backend))


def _gather(given: Input, task: Task, held: Held) -> Tensor:
    """A tile that `task` may overwrite: an earlier one if nobody else reads it, else a copy."""
    if len(given.pieces) == 1:
        source = given.pieces[0].task
        box, tile = held[source]
        is_last = source in task.leaves and task.leaves[source] is None
        is_only = sum(piece.task is source for piece in task.pieces()) == 1
        if is_last and is_only and box == given.pieces[0].box:
            return tile
    size = (*given.box.size, given.stage.shape.channels)
    whole = pool.empty(size, like=held[given.pieces[0].task][1])
    for source, part, goes_to in given.pieces:
        box, tile = held[source]
        whole[goes_to.within(given.box)] = tile[part.within(box)]
    return whole


def _release(task: Task, held: Held) -> None:
    for source, left in task.leaves.items():
        box, tile = held.pop(source)
        if left:
            held[source] = left, pool.copy(tile[left.within(box)])
