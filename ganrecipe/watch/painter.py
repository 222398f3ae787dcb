"""Draws panes, tiles, children and frames, from the layers that earlier ones left in the cache."""

import time
from collections.abc import Callable
from contextlib import suppress

from PIL import Image

from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.drawing import Pixels, opaque
from ganrecipe.engine.options import Options
from ganrecipe.errors import GanrecipeError
from ganrecipe.geometry import Box
from ganrecipe.plan.plan import Plan
from ganrecipe.render.executor import Job
from ganrecipe.render.renderer import Renderer
from ganrecipe.watch import murals
from ganrecipe.watch.pictures import Preview
from ganrecipe.watch.state import Brood, PageState, Pane
from ganrecipe.watch.version import Version

_CACHE = 64 * 10**6  # elements, of which one plan may have three quarters
_NEAREST = 9  # tiles about the middle of the window, which are drawn before the others
_CHILD = 512  # pixels along the longer side


class Painter:
    """What has been drawn before is not drawn again."""

    def __init__(
        self, page: PageState, options: Options, tick: Callable[[float | None], object]
    ) -> None:
        """`tick` is called after each small task with the share that is done, and may raise."""
        self.page, self._previews, self._tick = page, page.previews, tick
        self._cache = FeatureCache(_CACHE)
        self._renderer = Renderer(options, self._cache)

    def draw_pane(self, side: str, version: Version, frame: int) -> None:
        """The picture that is there stays until there is something to put in its place."""

        def show(preview: Preview) -> None:
            old = self.page.panes.get(side)
            tiles = old.tiles if old and old.preview is preview else []
            reel = (
                self._previews.reel(version.name(None), version.frames)
                if version.animation
                else None
            )
            self.page.show(side, Pane(version, frame, preview, "", tiles, reel))

        if preview := self._previews.finished(version.name(frame)):
            return show(preview)
        plan = murals.at_a_glance(version.plan(frame))
        if side == "latest":
            self._favour(plan)
        preview = self._previews.preview(version.name(frame), _whole(plan))
        return self._finish([preview], plan, show)

    def draw_tiles(self, pane: Pane, window: murals.Extent) -> None:
        version, frame = pane.version, pane.frame
        wanted = murals.tiles_in(plan := version.plan(frame), window)
        pane.tiles = [self._previews.preview(version.name(frame, tile), tile) for tile in wanted]
        for tiles in filter(None, (pane.tiles[:_NEAREST], pane.tiles[_NEAREST:])):
            self._favour(plan)
            self._finish(tiles, plan, lambda _: self.page.report(self.page.progress))

    def draw_children(self, brood: Brood) -> None:
        for child in brood.children[len(brood.previews) :]:
            plan = murals.at_a_glance(child.plan, _CHILD).reduced(_CHILD)
            preview = self._previews.preview(plan.identity, _whole(plan))
            with suppress(GanrecipeError):  # one that overflows stays blank
                self._finish([preview], plan, lambda _: None)
            with self.page.changing():
                brood.previews.append(preview)

    def draw_ahead(self, pane: Pane) -> bool:
        """One more frame of its reel, if there is one to draw."""
        if pane.reel is None or (frame := pane.reel.next) is None:
            return False
        plan = murals.at_a_glance(pane.version.plan(frame))
        pixels = self._renderer.pixels(plan, progress=lambda _: self._tick(None))
        pane.reel.add(frame, Image.fromarray(opaque(pixels)))
        return True

    def _favour(self, plan: Plan) -> None:
        """Have the cache keep as many of its steps as fit. The early ones are the smallest."""
        stages, room = [], self._cache.capacity * 3 // 4
        for stage in dict.fromkeys(step.stage for step in plan.steps if step.layer is not None):
            elements = stage.shape.box.area * stage.shape.channels
            if elements <= room:
                stages.append(stage)
                room -= elements
        self._cache.want(stages)

    def _finish(
        self, previews: list[Preview], plan: Plan, on_block: Callable[[Preview], object]
    ) -> None:
        """Draw the blocks that they lack, in one job, so that neighbours share their margins."""
        if not (previews := [each for each in previews if not each.is_finished]):
            return
        start, drawing = time.monotonic() - previews[0].seconds, self._renderer.prepare(plan)
        owners = {box: each for each in previews for box in each.missing(drawing)}
        left, whole = float(sum(box.area for box in owners)), sum(each.area for each in previews)

        def add(box: Box, pixels: Pixels) -> None:
            owners[box].add(box, opaque(pixels))
            on_block(owners[box])

        def advance(pixels: float) -> None:
            nonlocal left
            left, previews[0].seconds = left - pixels, time.monotonic() - start
            self._tick(1 - left / whole)

        blocks = sorted(owners, key=lambda box: (box.y.start, box.x.start))
        self._renderer.run([Job(drawing, blocks, add)], advance)


def _whole(plan: Plan) -> murals.Bounds:
    return 0, 0, plan.box.x.length, plan.box.y.length
