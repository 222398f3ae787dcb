"""Jobs, and the executor that draws them in this process."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ganrecipe.engine.drawing import Drawing, Pixels
from ganrecipe.geometry import Box
from ganrecipe.progress import Progress


class Job(NamedTuple):
    """Some blocks of one picture, and where their pixels go."""

    drawing: Drawing
    blocks: list[Box]
    write: Callable[[Box, Pixels], object]
    finish: Callable[[], object] = lambda: None  # called once all its blocks are written
    bits: int = 8


class Executor:
    def run(self, jobs: Iterable[Job], progress: Progress) -> None:
        """Jobs are taken only as they are needed, so there may be any number of them."""
        for job in jobs:
            for block, pixels in job.drawing.draw(job.blocks, job.bits, progress):
                job.write(block, pixels)
            job.finish()

    def close(self) -> None:
        """Let go of any workers."""
