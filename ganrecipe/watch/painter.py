"""Draws previews and frames, from the layers that earlier ones have left in the cache."""

import time
from collections.abc import Callable

from PIL import Image

from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.drawing import Pixels, opaque
from ganrecipe.engine.options import Options
from ganrecipe.geometry import Box
from ganrecipe.plan.plan import Plan
from ganrecipe.render.executor import Job
from ganrecipe.render.renderer import Renderer
from ganrecipe.watch.pictures import Preview, PreviewBlock

_CACHE = 64 * 10**6  # elements, of which one plan may have three quarters


class Painter:
    def __init__(self, options: Options, tick: Callable[[float | None], object]) -> None:
        """`tick` is called after each small task with the share that is done, and may raise."""
        self._cache = FeatureCache(_CACHE)
        self._renderer, self._tick = Renderer(options, self._cache), tick

    def favour(self, plan: Plan) -> None:
        """Have the cache keep as many of its steps as fit. The early ones are smallest."""
        stages, room = [], self._cache.capacity * 3 // 4
        for stage in dict.fromkeys(step.stage for step in plan.steps if step.layer is not None):
            elements = stage.shape.box.area * stage.shape.channels
            if elements <= room:
                stages.append(stage)
                room -= elements
        self._cache.want(stages)

    def finish(self, preview: Preview, plan: Plan, on_block: Callable[[], object]) -> None:
        """Draw the blocks that it lacks."""
        drawing, start = self._renderer.prepare(plan, preview.bounds), time.monotonic()
        x, y, width, height = preview.bounds
        drawn = {(x + block.left, y + block.top) for block in preview.blocks}
        missing = [box for box in drawing.blocks if (box.x.start, box.y.start) not in drawn]
        done = width * height - float(sum(box.area for box in missing))

        def add(box: Box, pixels: Pixels) -> None:
            preview.blocks.append(PreviewBlock(box.x.start - x, box.y.start - y, opaque(pixels)))
            preview.is_finished = len(preview.blocks) == len(drawing.blocks)
            on_block()

        def advance(pixels: float) -> None:
            nonlocal done
            done += pixels
            preview.seconds = before + time.monotonic() - start
            self._tick(done / (width * height))

        before = preview.seconds
        self._renderer.run([Job(drawing, missing, add)], advance)

    def image(self, plan: Plan) -> Image.Image:
        pixels = self._renderer.pixels(plan, progress=lambda _: self._tick(None))
        return Image.fromarray(opaque(pixels))
