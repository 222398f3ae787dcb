"""The renderer, through which every command and the Python API draw."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import numpy as np

from ganrecipe import limits
from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.drawing import Drawing, Pixels, opaque, region_of
from ganrecipe.engine.options import Options, Region
from ganrecipe.errors import UsageError
from ganrecipe.geometry import Box
from ganrecipe.identity import digest
from ganrecipe.plan.overview import overview
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import Progress
from ganrecipe.render.cluster import ClusterExecutor
from ganrecipe.render.executor import Executor, Job

_APPROXIMATE = "An overview is approximate: it shows the composition, and --region the true detail."


class Renderer:
    """Use it in a `with` block if its options name a cluster."""

    def __init__(self, options: Options, cache: FeatureCache | None = None) -> None:
        self.options, self.cache = options, cache
        self.executor = ClusterExecutor(options) if options.cluster else Executor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.close()

    def chosen(self, plan: Plan) -> Plan:
        """The plan itself, or its overview if the options ask for that."""
        longest = self.options.overview
        if longest is None:
            return plan
        if self.options.region or type(longest) is not int or not 16 <= longest <= limits.OVERVIEW:
            raise UsageError(
                f"An overview shows the whole picture, at 16 to {limits.OVERVIEW} pixels a side."
                " Write --overview 2000, without --region."
            )
        small = overview(plan, longest)
        return replace(small, notices=(*small.notices, _APPROXIMATE))

    def box(self, plan: Plan) -> Box:
        """The part of the picture that is drawn."""
        return region_of(plan, self.options.region)

    def identity(self, plan: Plan) -> str:
        """The same for the same pixels. It gets the model, but needs no torch once that is here."""
        plan.model.weights.prepare(self.options.memory)
        return digest(plan.identity, plan.output.bits, self.box(plan), self.options.draft)

    def share(self, plans: Iterable[Plan]) -> None:
        """Do only once the work that these plans, and others like them, have in common."""
        self.cache = FeatureCache()
        self.cache.want_shared(plan.picture for plan in plans)

    def prepare(
        self, plan: Plan, region: Region | None = None, held: int = 0, afterwards: int = 0
    ) -> Drawing:
        """Divides the work, and refuses it if it cannot be done within the bound on memory.

        The caller keeps `held` bytes while it draws, and needs `afterwards` more at the end.
        """
        options = replace(self.options, region=region or self.options.region)
        if options.cluster:  # this machine need not have the workers' device
            options = replace(options, device="cpu")
        drawing = Drawing(plan, options, self.cache, held)
        drawing.check_memory(afterwards)
        return drawing

    def run(self, jobs: Iterable[Job], progress: Progress = lambda pixels: None) -> None:
        self.executor.run(map(self._with_weights, jobs), progress)

    def pixels(
        self, plan: Plan, region: Region | None = None, progress: Progress = lambda pixels: None
    ) -> Pixels:
        """The picture in memory, in 8 bits."""
        channels = plan.picture.shape.channels
        size = channels * region_of(plan, region or self.options.region).area
        drawing = self.prepare(plan, region, held=size, afterwards=size * 4 // 3)  # for Pillow
        picture = np.empty((*drawing.box.size[1:], channels), np.uint8)
        self.run([into_array(drawing, picture)], progress)
        return picture

    def _with_weights(self, job: Job) -> Job:
        job.drawing.plan.model.weights.prepare(self.options.memory)
        return job


def into_array(drawing: Drawing, array: Pixels) -> Job:
    """A job that draws its picture from the top left of `array`, which may lack its alpha."""

    def write(block: Box, pixels: Pixels) -> None:
        array[block.within(drawing.box)[1:]] = opaque(pixels) if array.shape[2] == 3 else pixels

    return Job(drawing, drawing.blocks, write)
