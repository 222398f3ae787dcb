"""Carries out drawing jobs. `ganrecipe.workflows.cluster` does the same on other machines."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.drawing import Drawing, Options, Pixels
from ganrecipe.geometry import Box
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import Progress


class Job(NamedTuple):
    drawing: Drawing
    blocks: list[Box]
    bits: int
    write: Callable[[Box, Pixels], None]
    finish: Callable[[], object] = lambda: None  # called once all its blocks are written


class Painter:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.cache: FeatureCache | None = None

    def drawing(self, plan: Plan) -> Drawing:
        return Drawing(plan, self.options, self.cache)

    def share(self, plans: Iterable[Plan]) -> None:
        """Do only once the work that these plans, and others like them, have in common."""
        self.cache = FeatureCache()
        self.cache.want_shared(plan.picture for plan in plans)

    def paint(self, jobs: Iterable[Job], progress: Progress) -> None:
        """Jobs are taken only as they are needed, so there may be any number of them."""
        for job in jobs:
            for block, pixels in job.drawing.draw(job.blocks, job.bits, progress):
                job.write(block, pixels)
            job.finish()


def into_array(drawing: Drawing, receive: Callable[[Pixels], object]) -> Job:
    """A job that hands over its whole picture, in 8 bits."""
    box = drawing.box
    picture = np.empty((box.y.length, box.x.length, 3), np.uint8)

    def write(block: Box, pixels: Pixels) -> None:
        picture[block.within(box)[1:]] = pixels

    return Job(drawing, drawing.blocks, 8, write, lambda: receive(picture))
