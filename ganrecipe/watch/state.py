"""Where the renderer's thread and the server's meet."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ganrecipe.watch.controls.children import Child
from ganrecipe.watch.draft import Draft
from ganrecipe.watch.facts import Json
from ganrecipe.watch.history import History
from ganrecipe.watch.murals import Extent
from ganrecipe.watch.pictures import Preview, Previews, Reel
from ganrecipe.watch.recipe_file import RecipeFile
from ganrecipe.watch.version import Version


@dataclass(eq=False)
class Brood:
    saved: str  # what the file said when they were bred
    children: list[Child]
    previews: list[Preview] = field(default_factory=list)  # of the first few

    def index_of(self, text: str) -> int | None:
        return next((n for n, child in enumerate(self.children) if child.text == text), None)


class View(NamedTuple):
    """What the page has asked to see."""

    frame: int = 0
    compared: int | None = None  # a version's number
    window: Extent = (0, 0, 1, 1)  # the part of a mural that is in sight
    brood: Brood | None = None


@dataclass
class Pane:
    """A frame of a version, as far as it has been drawn."""

    version: Version
    frame: int
    preview: Preview | None
    fault: str = ""  # why there is no preview
    tiles: list[Preview] = field(default_factory=list)  # of a mural, those in sight
    reel: Reel | None = None

    @property
    def frames_ready(self) -> int:
        return len(self.reel.frames) if self.reel else 0

    def as_json(self) -> Json:
        version, animation = self.version, self.version.animation
        return {
            "id": version.id,
            "version": version.number,
            "frame": self.frame,
            "film": animation and {"frames": animation.length, "rate": animation.rate},
            "sound": version.sound_name,
            "size": version.facts["size"],
            "dpi": version.facts["dpi"],
            "isMural": version.is_mural,
            "preview": self.preview and _summary(self.preview),
            "fault": self.fault,
            "tiles": list(map(_summary, self.tiles)),
            "reel": self.reel and {"name": self.reel.name, "ready": self.reel.ready()},
        }


class PageState:
    """Its fields are set only within `changing`."""

    def __init__(self, file: RecipeFile) -> None:
        self.draft, self.view = Draft(file), View()
        self.history, self.previews = History(), Previews()
        self.panes: dict[str, Pane] = {}  # the `latest`, and any `earlier` one beside it
        self.answered = "", self.view  # the text and the view that the panes were last drawn for
        self.progress: float | None = None  # of the preview in hand, from 0 to 1
        self.problems: list[Json] = []
        self.saving: Json | None = None
        self.revision = self.readings = 0
        self._run = uuid.uuid4().hex  # tells a page that is still open from an earlier command
        self._changed = threading.Condition()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Those who are waiting hear of the changes together, when the block ends."""
        with self._changed:
            yield
            self.revision += 1
            self._changed.notify_all()

    def wait(self, revision: int, seconds: float) -> None:
        """Until the revision is another."""
        with self._changed:
            self._changed.wait_for(lambda: self.revision != revision, seconds)

    def wait_for_picture(self, seconds: float) -> None:
        """Wake the previewer, and let it draw what has been asked for."""
        with self.changing():
            wanted = self.draft.text, self.view
        with self._changed:
            self._changed.wait_for(lambda: self.answered == wanted, seconds)

    def as_json(self) -> Json:
        with self._changed:
            draft, brood = self.draft, self.view.brood
            return {
                "run": self._run,
                "revision": self.revision,
                "readings": self.readings,
                "title": draft.file.path.name,
                "isChanged": draft.is_changed,
                "canUndo": bool(draft.done),
                "canRedo": bool(draft.undone),
                "notice": draft.notice,
                "frame": self.view.frame,
                "compared": self.view.compared,
                "versions": [
                    {"number": each.number, "isPinned": each.is_pinned, "started": each.started}
                    for each in self.history.versions
                ],
                "children": [_summary(each) for each in brood.previews] if brood else None,
                "adopted": brood and brood.index_of(draft.text),
                "progress": self.progress,
                "problems": self.problems,
                "saving": self.saving,
            } | {side: pane.as_json() for side, pane in self.panes.items()}

    def show(self, side: str, pane: Pane | None) -> None:
        with self.changing():
            others = {name: each for name, each in self.panes.items() if name != side}
            self.panes = others | {side: pane} if pane else others

    def report(self, progress: float | None) -> None:
        with self.changing():
            self.progress = progress
            self._trim()

    def _trim(self) -> None:
        """Let go of previews that there is no room for, but of none that is shown or pinned."""
        shown = [x for pane in self.panes.values() for x in (pane.preview, pane.reel, *pane.tiles)]
        shown += self.view.brood.previews if self.view.brood else []
        versions = self.history.versions
        needed = {x.name for x in shown if x} | {v.cover for v in versions if v.is_pinned}
        self.previews.trim(needed, {version.cover for version in versions})

    def preview(self, name: str) -> Preview | Reel | None:
        with self._changed:
            return self.previews.items.get(name)


def _summary(preview: Preview) -> Json:
    return {
        "name": preview.name,
        "bounds": preview.bounds,
        "isFinished": preview.is_finished,  # which is read first, so no block can be missing
        "blocks": [[block.left, block.top] for block in preview.blocks],
        "seconds": preview.seconds,
    }
