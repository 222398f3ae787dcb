"""Predicts a render's time and memory, from its stages and a moment's timing of this machine.

It follows one box through each stage, because the real schedule can have a million tasks.
"""

import itertools
import math
import time
from typing import NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.engine.drawing import Drawing, work
from ganrecipe.engine.schedule import Input, Task
from ganrecipe.engine.scheduler import Scheduler, halves
from ganrecipe.geometry import Box, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv
from ganrecipe.maps.stage import Stage

# As on the machine of docs/performance.md. All but the first are in seconds.
_SHARE_OF_PEAK = 0.85
_STARTING = 2
_PER_TASK = 0.0005
_SAVING_A_PIXEL = 4e-8


class Estimate(NamedTuple):
    seconds: float
    memory: int


class _Cost(NamedTuple):
    work: float = 0
    tasks: float = 0
    held: float = 0  # elements that wait for neighbouring tiles
    scratch: int = 0


def estimate(drawing: Drawing, frames: int = 1) -> Estimate:
    """The largest group of blocks that fits in the memory stands for them all."""
    blocks = drawing.scheduler.groups(drawing.blocks)[0]
    while True:
        group = blocks[0].hull(blocks[-1])
        cost = _cost(drawing.scheduler, group)
        peak = int(cost.held + cost.scratch)
        if peak <= drawing.room or len(blocks) == 1:
            break
        for _ in range(math.ceil(math.log2(peak / max(1, drawing.room)))):
            blocks = halves(blocks)[0] or blocks
    seconds = cost.work / (_SHARE_OF_PEAK * peak_flops(drawing.backend)) + _PER_TASK * cost.tasks
    seconds = seconds * drawing.box.area / group.area + _SAVING_A_PIXEL * drawing.box.area
    ahead = drawing.threads.room - drawing.room
    memory = min(drawing.budget.memory(peak + ahead), drawing.options.memory or math.inf)
    return Estimate(_STARTING + frames * seconds, int(memory))


def _cost(scheduler: Scheduler, group: Box) -> _Cost:
    boxes, total = {scheduler.root: group}, _Cost()
    for stage in reversed(scheduler.root.lineage()):
        if stage not in boxes:
            continue
        box = boxes[stage]
        tiles = _corners(box, [cuts.size for cuts in scheduler.lattices[stage]])
        tasks = [Task(stage, t, [Input(*need, []) for need in stage.needs(t)]) for t in tiles]
        for source, part, _ in (given for task in tasks for given in task.inputs):
            part = _onto_map(source, part)
            boxes[source] = boxes.get(source, part).hull(part)
        task, count = tasks[0], box.area / tiles[0].area
        total = _Cost(
            total.work + count * work(task),
            total.tasks + count,
            total.held + _held(task, box, count),
            max(total.scratch, task.scratch),
        )
    return total


def _held(task: Task, box: Box, count: float) -> float:
    """Margins wait for the next row of tiles. The factors are fitted to real schedules."""
    if count == 1:
        return 0
    read = sum(given.box.area * given.stage.shape.channels for given in task.inputs)
    whole = sum(s.shape.box.area * s.shape.channels for s in task.stage.sources)
    margin = max(0, read - whole * task.box.area / task.stage.shape.box.area)
    return min(whole, read / 2 + 4 * margin * math.sqrt(count))


def _corners(box: Box, size: list[int]) -> list[Box]:
    """The tiles of this size in the corners of `box`."""
    ends = []
    for span, length in zip(box, size, strict=True):
        first = span.overlap(Span(span.start, span.start + length))
        ends.append(dict.fromkeys([first, first.shifted(span.stop - first.stop)]))
    return [Box(*spans) for spans in itertools.product(*ends)]


def _onto_map(stage: Stage, box: Box) -> Box:
    """A box as large as this one, or as the map, that does not run off the map."""
    spans = []
    for span, size in zip(box, stage.shape.box.size, strict=True):
        start = max(0, min(span.start, size - span.length))
        spans.append(Span(start, min(size, start + span.length)))
    return Box(*spans)


def peak_flops(backend: Backend, tries: int = 5) -> float:
    """Operations a second in a convolution that suits the hardware, and saves none by a trick."""
    with backend.running():
        conv = Conv(backend.tensor(torch.ones(96, 96, 3, 3)))
        tile = backend.tensor(torch.ones(1, 130, 130, 96))
        times = []
        for _ in range(tries):
            start = time.perf_counter()
            conv(tile)[0, 0, 0, 0].item()  # reading a value waits for a GPU
            times.append(time.perf_counter() - start)
    return 2 * 9 * (96 * 128) ** 2 / min(times)
