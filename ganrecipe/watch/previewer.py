"""Draws what the page is to show, the most urgent first, and starts again when that changes."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ganrecipe.engine.options import Options
from ganrecipe.watch.facts import about_failure, in_a_sentence
from ganrecipe.watch.painter import Painter
from ganrecipe.watch.reader import VersionReader
from ganrecipe.watch.saver import Saver
from ganrecipe.watch.stamps import POLL
from ganrecipe.watch.state import PageState, Pane
from ganrecipe.watch.version import Version

_REPORT = 0.3  # seconds between reports of progress

_OnFailure = Callable[[Exception], object]


class _Outdated(Exception):
    """Nobody wants the picture in hand any more."""


class Previewer:
    def __init__(self, page: PageState, options: Options) -> None:
        self.page, self.saver = page, Saver(page, options)
        self.stopping = threading.Event()
        self._reader = VersionReader(page.draft, options.device)
        self._painter = Painter(page, options, self._tick)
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
                self._reported = time.monotonic()  # so a quick picture needs no progress bar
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
            if self._version.text == self.page.draft.saved:
                self._version.number = self.page.history.number_for(self._version)
        with self.page.changing():
            page, brood = self.page, self.page.view.brood
            page.problems, page.readings = problems, page.readings + 1
            if brood and brood.saved != page.draft.saved:
                page.view = page.view._replace(brood=None)

    def _draw_panes(self) -> None:
        if self._version:
            with self._catching(self._fail):
                self._painter.draw_pane("latest", self._version, self._frame(self._version))
                self._record(self._version)
        if self._version is not self._drawn:  # which failed, and may have been shown in part
            self._version = self._drawn
            self._draw_panes()
        elif earlier := self.page.history.find(self._view.compared):
            with self._catching(partial(self._excuse, earlier)):
                self._painter.draw_pane("earlier", earlier, self._frame(earlier))
        else:
            self.page.show("earlier", None)

    def _frame(self, version: Version) -> int:
        return min(self._view.frame, version.frames - 1)

    def _record(self, version: Version) -> None:
        preview = self.page.panes["latest"].preview
        if preview and version is not self._drawn and version.number:
            version.cover, version.thumbnail = preview.name, preview.thumbnail()
            with self.page.changing():
                self.page.history.add(version)
        self._drawn = version

    def _draw_the_rest(self) -> None:
        """Children, then a mural's tiles, and then the frames of each film in turn."""
        sides: dict[str, _OnFailure] = {"latest": self._fail, "earlier": lambda _: None}
        shown = ((self.page.panes.get(side), on_failure) for side, on_failure in sides.items())
        panes = [(pane, on_failure) for pane, on_failure in shown if pane and pane.preview]
        if self._view.brood:
            with self._catching(self._fail):
                self._painter.draw_children(self._view.brood)
        for pane, on_failure in panes:
            if pane.version.is_mural:
                with self._catching(on_failure):
                    self._painter.draw_tiles(pane, self._view.window)
        while panes and not (self.page.problems or self._is_saving):
            pane, on_failure = min(panes, key=lambda each: each[0].frames_ready)
            panes.remove((pane, on_failure))
            with self._catching(on_failure):
                if self._painter.draw_ahead(pane):
                    panes.append((pane, on_failure))
        self.page.report(None)

    @contextmanager
    def _catching(self, on_failure: _OnFailure) -> Iterator[None]:
        """No failure is a reason to lose the artist's versions."""
        try:
            yield
        except _Outdated:
            raise
        except Exception as error:
            on_failure(error)

    def _fail(self, error: Exception) -> None:
        with self.page.changing():
            self.page.problems = about_failure(error)

    def _excuse(self, earlier: Version, error: Exception) -> None:
        fault = f"It cannot be drawn now. {in_a_sentence(error)}"
        self.page.show("earlier", Pane(earlier, self._frame(earlier), None, fault))

    def _tick(self, progress: float | None) -> None:
        now = time.monotonic()
        if now - self._looked >= POLL:
            if self.is_outdated():
                raise _Outdated
            self._looked = time.monotonic()  # with many files, looking takes a while
        if now - self._reported >= _REPORT:
            self._reported = now
            self.page.report(progress)
