"""Renders the full-size picture in a thread of its own, which gives way to the preview."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ganrecipe.engine.options import Options
from ganrecipe.errors import UsageError
from ganrecipe.identity import hash_json
from ganrecipe.inputs import Inputs
from ganrecipe.progress import Progress
from ganrecipe.render.executor import Job
from ganrecipe.render.renderer import Renderer
from ganrecipe.watch.facts import Json, in_a_sentence
from ganrecipe.watch.state import PageState
from ganrecipe.workflows.batch import render_edition
from ganrecipe.workflows.edition import edition_of
from ganrecipe.workflows.saving import Saving


class _Stopped(Exception):
    """The artist has called the render off. What it has drawn stays, for the next one to resume."""


class Saver:
    def __init__(self, page: PageState, options: Options) -> None:
        self.page, self.options = page, options
        self._busy, self._stopping = threading.Lock(), threading.Event()
        self._may_go_on = threading.Event()
        self._may_go_on.set()
        self._done = self._total = 0.0  # pixels

    @property
    def is_busy(self) -> bool:
        return self._busy.locked()

    def start(self) -> None:
        """A draft's file gets a name of its own, since nothing else may hold its recipe."""
        draft = self.page.draft
        name, text = draft.file.path.stem, draft.text
        name += f"-{hash_json(text)[:6]}" * (text != draft.saved)
        if not self._busy.acquire(blocking=False):
            raise UsageError("A picture is being saved already.")
        self._stopping.clear()
        self._report({"progress": 0})
        threading.Thread(target=self._save, args=[text, name], daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Any render pauses during this block."""
        self._may_go_on.clear()
        try:
            yield
        finally:
            self._may_go_on.set()

    def _save(self, text: str, name: str) -> None:
        try:
            file = self.page.draft.file
            work = replace(file, changes=()).work(text, Inputs(device=self.options.device))
            shown = edition_of(work, file.changes)[0]
            self._done, self._total = 0, shown.work.frames * shown.work.plan().box.area
            renderer = _Reporting(self.options, self._advance)
            first, *others = render_edition([shown], renderer, Saving(), name)
            more = f" and {len(others)} more" if others else ""
            outcome: Json = {"message": f"Saved {first}{more}"}
        except _Stopped:
            outcome = {"message": "Stopped saving. Save goes on from where it stopped."}
        except Exception as error:
            outcome = {"message": f"Not saved. {in_a_sentence(error)}", "isFault": True}
        with self.page.changing():
            self.page.saving = outcome
            self._busy.release()

    def _advance(self, pixels: float) -> None:
        self._may_go_on.wait()
        if self._stopping.is_set():
            raise _Stopped
        before, self._done = self._done, self._done + pixels
        if (percent := 100 * self._done // self._total) > 100 * before // self._total:
            self._report({"progress": min(percent / 100, 1)})

    def _report(self, saving: Json) -> None:
        with self.page.changing():
            self.page.saving = saving


class _Reporting(Renderer):
    def __init__(self, options: Options, report: Progress) -> None:
        super().__init__(options)
        self.report = report

    def run(self, jobs: Iterable[Job], progress: Progress = lambda pixels: None) -> None:
        super().run(jobs, lambda pixels: (progress(pixels), self.report(pixels)))
