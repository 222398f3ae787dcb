"""Redraws the recipe whenever its files are saved, or the page asks for another view."""

import threading
import time
import traceback
from dataclasses import replace

from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.drawing import Drawing, Options
from ganrecipe.errors import GanrecipeError
from ganrecipe.plan.plan import Plan
from ganrecipe.watch import proofs
from ganrecipe.watch.facts import about_failure
from ganrecipe.watch.picture import Preview, PreviewBlock
from ganrecipe.watch.proofs import PreviewRegion
from ganrecipe.watch.stamps import POLL, Stamps
from ganrecipe.watch.state import PageState
from ganrecipe.watch.subject import Reading, Subject

_CACHE = 64 * 10**6  # elements, of which one plan may have three quarters
_REPORT = 0.15  # seconds between reports of progress


class _Outdated(Exception):
    """Nobody wants the picture in hand any more."""


class Renderer:
    def __init__(self, subject: Subject, options: Options, page: PageState) -> None:
        self.subject, self.options, self.page = subject, options, page
        self.stopping = threading.Event()
        self._cache = FeatureCache(_CACHE)
        self._stamps = Stamps([subject.recipe])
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
            reading = self._read()
            if isinstance(reading.outcome, Exception):
                raise reading.outcome
            self._draw(reading.outcome, reading.frame)
        except _Outdated:
            pass
        except (GanrecipeError, OSError) as error:
            self._fail(error)
        except Exception as error:  # a bug, which is no reason to lose the artist's versions
            traceback.print_exc()
            self._fail(
                GanrecipeError(f"ganrecipe failed: {error!r}\nThe terminal has the details.")
            )

    def _read(self) -> Reading:
        """Every file is stamped before it is read, so that no save can slip in between."""
        if self._stamps.are_stale():
            self._stamps, self._is_saved = self._stamps.settled(), True
        self._view = self.page.view
        reading = self.subject.read(self._view.frame)
        while not reading.paths <= self._stamps.seen.keys():
            self._stamps.add(reading.paths)
            reading = self.subject.read(self._view.frame)
        if isinstance(reading.outcome, Plan):  # a failure may not have reached all its files
            self._stamps.keep(reading.paths)
        if reading.frames and reading.frames != self.page.frames:
            with self.page.changing():
                self.page.frames = reading.frames
        return reading

    def _fail(self, error: Exception) -> None:
        with self.page.changing():
            self.page.drawing, self.page.problems = None, about_failure(error)

    def _draw(self, plan: Plan, frame: int) -> None:
        page, regions = self.page, proofs.regions(plan, self._view.spots)
        picture = Preview(plan, regions, self._version(plan), frame)
        with page.changing():
            page.drawing, page.progress, page.problems = picture, 0, []
        _stock(self._cache, plan)
        self._recall(picture)
        for area in regions:
            if area not in picture.finished:
                picture.finished[area] = self._draw_region(plan, area, picture)
        picture.seconds, self._is_saved = time.time() - picture.started, False
        with page.changing():
            page.history.add(picture)
            page.drawing = None

    def _recall(self, picture: Preview) -> None:
        """Fill in the regions that an earlier picture has."""
        for area in picture.regions:
            if tiles := self.page.history.tiles(area):
                picture.tiles += tiles
                picture.finished[area] = tiles
        self._done = sum(area.pixels for area in picture.finished)

    def _version(self, plan: Plan) -> int:
        """The next number after a save that changed the text or the picture, else the same."""
        if not self.page.history.pictures:
            return 1
        last = self.page.history.pictures[-1]
        texts = [recipe["text"] for recipe in last.facts["recipes"]]
        is_same = last.regions[0].key == plan.key and texts == list(plan.origin.texts.values())
        return last.version + (self._is_saved and not is_same)

    def _draw_region(self, plan: Plan, area: PreviewRegion, picture: Preview) -> list[PreviewBlock]:
        drawing = Drawing(plan, replace(self.options, region=area.region), self._cache)
        (x, y, _, _), tiles = area.region, []
        for box, pixels in drawing.draw(drawing.blocks, 8, lambda done: self._tick(done, picture)):
            tiles.append(
                PreviewBlock(area.left + box.x.start - x, area.top + box.y.start - y, pixels)
            )
            picture.tiles.append(tiles[-1])
            self._report(picture)
        return tiles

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
            self.page.progress = self._done / sum(area.pixels for area in picture.regions)


def _stock(cache: FeatureCache, plan: Plan) -> None:
    """Have the cache keep as many steps as fit. The early ones are the smallest, and go first."""
    stages, room = [], cache.capacity * 3 // 4
    for stage in dict.fromkeys(step.stage for step in plan.steps if step.layer is not None):
        elements = stage.shape.box.area * stage.shape.channels
        if elements <= room:
            stages.append(stage)
            room -= elements
    cache.want(stages)
