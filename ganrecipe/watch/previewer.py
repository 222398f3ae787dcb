"""Draws what the page is to show, the most urgent first, and starts again when that changes."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from ganrecipe.engine.options import Options
from ganrecipe.errors import GanrecipeError
from ganrecipe.plan.plan import Plan
from ganrecipe.watch import murals
from ganrecipe.watch.facts import about_failure, in_a_sentence
from ganrecipe.watch.murals import Bounds
from ganrecipe.watch.painter import Painter
from ganrecipe.watch.pictures import Preview, Reel
from ganrecipe.watch.reader import VersionReader
from ganrecipe.watch.saver import Saver
from ganrecipe.watch.stamps import POLL
from ganrecipe.watch.state import Brood, PageState, Pane
from ganrecipe.watch.version import Version

_REPORT = 0.15  # seconds between reports of progress
_CHILD = 512  # pixels along the longer side


class _Outdated(Exception):
    """Nobody wants the picture in hand any more."""


class Previewer:
    def __init__(self, page: PageState, options: Options) -> None:
        self.page, self.saver = page, Saver(page, options)
        self.stopping = threading.Event()
        self._reader = VersionReader(page.draft, options.device)
        self._painter = Painter(options, self._tick)
        self._version: Version | None = None  # the newest that could be read
        self._drawn: Version | None = None  # and the newest that could be drawn
        self._view, self._is_saving = page.view, False
        self._looked = self._reported = 0.0

    def run(self) -> None:
        """Until it is interrupted, or `stopping` is set."""
        while not self.stopping.is_set():
            self.refresh()
            while not self.is_outdated():
                self.page.wait(self.page.revision, POLL)

    def is_outdated(self) -> bool:
        is_asked = (self.page.view, self.saver.is_busy) != (self._view, self._is_saving)
        return self.stopping.is_set() or is_asked or self._reader.is_outdated()

    def refresh(self) -> None:
        """Bring the page up to date, unless a newer save or request comes first."""
        try:
            with self.saver.waiting():
                if self._reader.is_outdated():
                    self._read()
                self._view, self._is_saving = self.page.view, self.saver.is_busy
                self._draw_panes()
                with self.page.changing():
                    self.page.answered = self._reader.text, self._view
                self._draw_the_rest()
        except _Outdated:
            pass

    def _read(self) -> None:
        if self._reader.is_code_saved():  # or its later frames would be drawn by other code
            self.saver.stop()
        self._version, problems = self._drawn, []
        try:
            self._version = self._reader.read()
        except Exception as error:
            problems = about_failure(error)
        else:
            if not self.page.draft.is_changed and self._version.text == self.page.draft.saved:
                self._version.number = self.page.history.number_for(self._version)
        with self.page.changing():
            page, brood = self.page, self.page.view.brood
            page.problems, page.readings = problems, page.readings + 1
            if brood and brood.saved != page.draft.saved:
                page.view = page.view._replace(brood=None)

    def _draw_panes(self) -> None:
        if self._version:
            with self._reporting():
                self._draw_pane("latest", self._version)
                self._record(self._version)
        if self._version is not self._drawn:  # which failed, and may have been shown in part
            self._version = self._drawn
            return self._draw_panes()
        if earlier := self.page.history.find(self._view.compared):
            with self._excusing(earlier):
                self._draw_pane("earlier", earlier)
        else:
            self._show("earlier", None)
        return None

    def _draw_pane(self, side: str, version: Version) -> None:
        """The picture that is there stays until there is something to put in its place."""
        frame = min(self._view.frame, version.frames - 1)
        preview = self.page.previews.use(name := version.name(frame))

        def show() -> None:
            assert isinstance(preview, Preview)
            old = self.page.panes.get(side)
            tiles = old.tiles if old and old.preview is preview else []
            self._show(side, Pane(version, frame, preview, "", tiles, self._reel(version)))

        if not (isinstance(preview, Preview) and preview.is_finished):
            plan = murals.at_a_glance(version.plan(frame))
            if side == "latest":
                self._painter.favour(plan)
            preview = self._preview(name, plan)
            self._painter.finish(preview, plan, show)
        show()

    def _record(self, version: Version) -> None:
        preview = self.page.panes["latest"].preview
        if preview and version is not self._drawn and version.number:
            version.cover, version.thumbnail = preview.name, preview.thumbnail()
            with self.page.changing():
                self.page.history.add(version)
        self._drawn = version

    def _draw_the_rest(self) -> None:
        sides = (self.page.panes.get(side) for side in ("latest", "earlier"))
        panes = [pane for pane in sides if pane and pane.preview]
        for pane in panes:
            with self._guarding(pane):
                self._draw_tiles(pane)
        if self._view.brood:
            with self._reporting():
                self._draw_children(self._view.brood)
        self._report(None)
        while not (self.page.problems or self._is_saving) and panes:
            pane = min(panes, key=lambda each: len(each.reel.frames) if each.reel else 0)
            panes.remove(pane)
            if pane.reel and (frame := pane.reel.next) is not None:
                with self._guarding(pane):
                    plan = murals.at_a_glance(pane.version.plan(frame))
                    pane.reel.add(frame, self._painter.image(plan))
                    panes.append(pane)
        self._report(None)

    def _draw_tiles(self, pane: Pane) -> None:
        if not pane.version.is_mural:
            return
        plan = pane.version.plan(pane.frame)
        wanted = murals.tiles_in(plan, self._view.window)
        pane.tiles = [self._preview(pane.version.name(pane.frame, t), plan, t) for t in wanted]
        for tile in pane.tiles:
            if not tile.is_finished:
                self._painter.favour(plan)
                self._painter.finish(tile, plan, lambda: self._report(self.page.progress))

    def _draw_children(self, brood: Brood) -> None:
        for child in brood.children[len(brood.previews) :]:
            plan = murals.at_a_glance(child.plan, _CHILD).reduced(_CHILD)
            preview = self._preview(plan.identity[:32], plan)
            if not preview.is_finished:
                self._painter.finish(preview, plan, lambda: None)
            with self.page.changing():
                brood.previews.append(preview)

    def _preview(self, name: str, plan: Plan, tile: Bounds | None = None) -> Preview:
        """The one of that name, or else an empty one."""
        found = self.page.previews.use(name)
        if not isinstance(found, Preview):
            _, height, width = plan.box.size
            found = self.page.previews.items[name] = Preview(name, tile or (0, 0, width, height))
        return found

    def _reel(self, version: Version) -> Reel | None:
        found = self.page.previews.use(name := version.name(None))
        if version.animation and not found:
            found = self.page.previews.items[name] = Reel(name, version.frames)
        return found if isinstance(found, Reel) else None

    def _show(self, side: str, pane: Pane | None) -> None:
        with self.page.changing():
            others = {name: each for name, each in self.page.panes.items() if name != side}
            self.page.panes = {side: pane} | others if pane else others

    def _guarding(self, pane: Pane) -> AbstractContextManager[None]:
        is_latest = pane is self.page.panes.get("latest")
        return self._reporting() if is_latest else suppress(GanrecipeError, OSError)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A failure becomes the page's problem."""
        try:
            yield
        except _Outdated:
            raise
        except Exception as error:
            with self.page.changing():
                self.page.problems = about_failure(error)

    @contextmanager
    def _excusing(self, earlier: Version) -> Iterator[None]:
        """A failure to draw an earlier version is said in its pane."""
        try:
            yield
        except _Outdated:
            raise
        except Exception as error:
            frame = min(self._view.frame, earlier.frames - 1)
            reason = in_a_sentence(error)
            self._show("earlier", Pane(earlier, frame, None, f"It cannot be drawn now. {reason}"))

    def _tick(self, progress: float | None) -> None:
        now = time.monotonic()
        if now - self._looked >= POLL:
            self._looked = now
            if self.is_outdated():
                raise _Outdated
        if now - self._reported >= _REPORT:
            self._report(progress)

    def _report(self, progress: float | None) -> None:
        self._reported = time.monotonic()
        with self.page.changing():
            self.page.progress = progress
            self.page.trim()
