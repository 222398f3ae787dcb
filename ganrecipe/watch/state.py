"""Where the renderer's thread and the server's meet."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ganrecipe.watch.facts import Json
from ganrecipe.watch.history import History
from ganrecipe.watch.preview import Preview
from ganrecipe.watch.proofs import SPOTS, Spot


class View(NamedTuple):
    """What the page has asked to see."""

    frame: int = 0
    spots: tuple[Spot, ...] = SPOTS


class PageState:
    """Its fields are set only within `changing`."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.view = View()
        self.frames = 1
        self.history = History()
        self.drawing: Preview | None = None
        self.progress = 0.0  # of the drawing, from 0 to 1
        self.problems: list[Json] = []
        self._revision = 0
        self._changed = threading.Condition()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Pages that are waiting hear of the changes together, when the block ends."""
        with self._changed:
            yield
            self._revision += 1
            self._changed.notify_all()

    def as_json(self, after: int = -1, patience: float = 20) -> Json:
        """As soon as the revision is not `after`, or else in `patience` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._revision != after, patience)
            return {
                "revision": self._revision,
                "title": self.title,
                "frame": min(self.view.frame, self.frames - 1),
                "frames": self.frames,
                "versions": [picture.summary() for picture in self.history.versions()],
                "drawing": self.drawing and self.drawing.summary(),
                "progress": self.progress,
                "problems": self.problems,
            }

    def picture(self, name: str) -> Preview | None:
        with self._changed:
            return next(
                (p for p in (self.drawing, *self.history.pictures) if p and p.id == name), None
            )

    def show_frame(self, frame: int) -> None:
        with self.changing():
            self.view = self.view._replace(frame=frame)

    def move_proof(self, index: int, to: Spot) -> None:
        with self.changing():
            spots = self.view.spots
            self.view = self.view._replace(spots=(*spots[:index], to, *spots[index + 1 :]))
