"""Redraws the recipe whenever its files are saved, or the page asks for another view."""

import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.drawing import Pixels, opaque
from ganrecipe.engine.options import Options
from ganrecipe.errors import GanrecipeError
from ganrecipe.geometry import Box
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import Work
from ganrecipe.plan.plan import Plan
from ganrecipe.render.executor import Job
from ganrecipe.render.renderer import Renderer
from ganrecipe.watch import proofs
from ganrecipe.watch.facts import about_failure
from ganrecipe.watch.preview import Preview, PreviewBlock
from ganrecipe.watch.proofs import PreviewRegion
from ganrecipe.watch.stamps import POLL, Stamps
from ganrecipe.watch.state import PageState

_CACHE = 64 * 10**6  # elements, of which one plan may have three quarters
_REPORT = 0.15  # seconds between reports of progress


class _Outdated(Exception):
    """Nobody wants the picture in hand any more."""


class Previewer:
    def __init__(
        self, open_work: Callable[[Inputs], Work], options: Options, page: PageState
    ) -> None:
        self.open_work, self.page = open_work, page
        self.stopping = threading.Event()
        self._cache = FeatureCache(_CACHE)
        self._renderer = Renderer(options, self._cache)
        self._stamps = Stamps([])
        self._view = page.view
        self._is_saved = True  # whether a file has changed since the last finished picture
        self._done = 0.0  # pixels of the picture in hand
        self._looked = self._reported = 0.0  # when the files were last polled, and the page told

    def run(self) -> None:
        """Until it is interrupted, or `stopping` is set."""
        while not self.stopping.is_set():
            self.refresh()
            while not self.is_outdated():
                time.sleep(POLL)

    def is_outdated(self) -> bool:
        return self.stopping.is_set() or self.page.view != self._view or self._stamps.are_stale()

    def refresh(self) -> None:
        """Bring the page up to date, unless a newer save or request comes first."""
        try:
            self._draw(*self._read())
        except _Outdated:
            pass
        except (GanrecipeError, OSError) as error:
            self._fail(error)
        except Exception as error:  # a bug, which is no reason to lose the artist's versions
            traceback.print_exc()
            self._fail(
                GanrecipeError(f"ganrecipe failed: {error!r}\nThe terminal has the details.")
            )

    def _read(self) -> tuple[Work, Plan, int]:
        """Every file is stamped before it is read, so that no save can slip in between."""
        if self._stamps.are_stale():
            self._stamps, self._is_saved = self._stamps.settled(), True
        self._view = self.page.view
        while True:
            inputs = Inputs(device=self._renderer.options.device)
            try:
                result = self._load(inputs)
            except (GanrecipeError, OSError):
                if not self._stamps.add(inputs.paths):
                    raise  # its other files stay watched, because it may not have reached them
            else:
                if not self._stamps.add(inputs.paths):
                    self._stamps.keep(inputs.paths)
                    return result

    def _load(self, inputs: Inputs) -> tuple[Work, Plan, int]:
        """A frame past the end, as when the film has been shortened, becomes the last one."""
        work = self.open_work(inputs)
        if work.frames != self.page.frames:
            with self.page.changing():
                self.page.frames = work.frames
        frame = min(self._view.frame, work.frames - 1)
        return work, work.plan(frame), frame

    def _fail(self, error: Exception) -> None:
        with self.page.changing():
            self.page.drawing, self.page.problems = None, about_failure(error)

    def _draw(self, work: Work, plan: Plan, frame: int) -> None:
        page, regions = self.page, proofs.regions(plan, self._view.spots)
        texts = work.document.texts
        picture = Preview(plan, texts, regions, self._version(plan, texts), frame)
        with page.changing():
            page.drawing, page.progress, page.problems = picture, 0, []
        _choose_cached(self._cache, plan)
        self._recall(picture)
        for region in regions:
            if region not in picture.finished:
                picture.finished[region] = self._draw_region(plan, region, picture)
        picture.seconds, self._is_saved = time.time() - picture.started, False
        with page.changing():
            page.history.add(picture)
            page.drawing = None

    def _recall(self, picture: Preview) -> None:
        """Fill in the regions that an earlier picture has."""
        for region in picture.regions:
            if tiles := self.page.history.tiles(region):
                picture.tiles += tiles
                picture.finished[region] = tiles
        self._done = sum(region.pixels for region in picture.finished)

    def _version(self, plan: Plan, texts: dict[Path, str]) -> int:
        """The next number after a save that changed the text or the picture, else the same."""
        if not self.page.history.pictures:
            return 1
        last = self.page.history.pictures[-1]
        before = [recipe["text"] for recipe in last.facts["recipes"]]
        is_same = last.regions[0].identity == plan.identity and before == list(texts.values())
        return last.version + (self._is_saved and not is_same)

    def _draw_region(
        self, plan: Plan, region: PreviewRegion, picture: Preview
    ) -> list[PreviewBlock]:
        drawing = self._renderer.prepare(plan, region.bounds)
        (x, y, _, _), blocks = region.bounds, []

        def show(box: Box, pixels: Pixels) -> None:
            left, top = region.left + box.x.start - x, region.top + box.y.start - y
            blocks.append(PreviewBlock(left, top, opaque(pixels)))
            picture.tiles.append(blocks[-1])
            self._report(picture)

        job = Job(drawing, drawing.blocks, show)
        self._renderer.run([job], lambda done: self._tick(done, picture))
        return blocks

    def _tick(self, pixels: float, picture: Preview) -> None:
        """Called after every small task."""
        self._done += pixels
        now = time.monotonic()
        if now - self._looked >= POLL:
            self._looked = now
            if self.is_outdated():
                raise _Outdated
        if now - self._reported >= _REPORT:
            self._report(picture)

    def _report(self, picture: Preview) -> None:
        self._reported = time.monotonic()
        with self.page.changing():
            self.page.progress = self._done / sum(region.pixels for region in picture.regions)


def _choose_cached(cache: FeatureCache, plan: Plan) -> None:
    """Have the cache keep as many steps as fit. The early ones are the smallest, and go first."""
    stages, room = [], cache.capacity * 3 // 4
    for stage in dict.fromkeys(step.stage for step in plan.steps if step.layer is not None):
        elements = stage.shape.box.area * stage.shape.channels
        if elements <= room:
            stages.append(stage)
            room -= elements
    cache.want(stages)
