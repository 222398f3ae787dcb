"""Predicts a render's time and memory, from its schedule and a moment's timing of this machine."""

import time
from typing import NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.engine.drawing import Drawing, work
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv

# As on the machine of docs/performance.md. All but the first are in seconds.
_SHARE_OF_PEAK = 0.7
_STARTING = 1.5
_PER_TASK = 0.0004
_SAVING_A_PIXEL = 4e-8


class Estimate(NamedTuple):
    seconds: float
    memory: int


def estimate(drawing: Drawing, frames: int = 1) -> Estimate:
    """The first group stands for them all."""
    group = next(drawing.scheduler.schedules(drawing.blocks, drawing.room))
    seconds = sum(map(work, group.tasks)) / (_SHARE_OF_PEAK * peak_flops(drawing.backend))
    seconds += _PER_TASK * len(group.tasks)
    seconds *= drawing.box.area / sum(block.area for block in group.blocks)
    seconds = _STARTING + frames * (seconds + _SAVING_A_PIXEL * drawing.box.area)
    return Estimate(seconds, drawing.budget.memory(group.peak))


def peak_flops(backend: Backend, tries: int = 12) -> float:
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
