"""The recipe's text with the page's changes, which reach the file only when they are kept."""

import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from ganrecipe.errors import UsageError
from ganrecipe.watch.merging import merged, with_line_endings
from ganrecipe.watch.recipe_file import RecipeFile

_UNDONE = 200  # changes that can be taken back


class _Change(NamedTuple):
    before: str
    after: str
    is_kept: bool = False

    def reversed(self) -> "_Change":
        return self._replace(before=self.after, after=self.before)


class Draft:
    def __init__(self, file: RecipeFile) -> None:
        self.file = file
        self.saved = self.text = ""  # as the file was last read or written, and as it is drawn
        self.notice = ""
        self.done: deque[_Change] = deque(maxlen=_UNDONE)
        self.undone: deque[_Change] = deque()
        self._gesture = ""
        self._lock = threading.Lock()

    @property
    def is_changed(self) -> bool:
        return self.text != self.saved

    def reload(self) -> None:
        """Take in an editor's save, which wins wherever the page has changed the same line."""
        with self._lock:
            saved = self.file.read()
            if saved == self.saved:
                return
            base, ours = (with_line_endings(each, saved) for each in (self.saved, self.text))
            text, self.notice = merged(base, ours, saved), ""
            if text is None:
                self.notice = "Your save changed the same lines as the page, so it replaced them."
                self._forget_unkept()
            self.saved, self.text, self._gesture = saved, saved if text is None else text, ""

    def change(self, edit: Callable[[str], str], gesture: str = "") -> None:
        """Each edit of one gesture, such as a drag, takes the place of the one before it."""
        with self._lock:
            goes_on = bool(gesture) and gesture == self._gesture
            before = self.done[-1].before if goes_on else self.text
            after = with_line_endings(edit(before), self.saved)
            if goes_on:
                self.done.pop()
            if after != before:
                self.done.append(_Change(before, after))
                self.undone.clear()
            self.text, self.notice, self._gesture = after, "", gesture if after != before else ""

    def keep(self, check: Callable[[str], object]) -> None:
        """`check` raises an error if the text is not fit to be written."""
        with self._lock:
            if self.is_changed:
                check(self.text)
                self.file.write(self.text, instead_of=self.saved)
                self._forget_unkept()
                self.done.append(_Change(self.saved, self.text, is_kept=True))
                self.saved, self._gesture = self.text, ""

    def undo(self) -> None:
        self._take_back(self.done, self.undone)

    def redo(self) -> None:
        self._take_back(self.undone, self.done)

    def _take_back(self, changes: deque[_Change], opposite: deque[_Change]) -> None:
        """A change that was kept is taken back in the file too."""
        with self._lock:
            if not changes:
                return
            change = changes[-1].reversed()
            text = merged(change.before, change.after, self.text)
            saved = merged(change.before, change.after, self.saved)
            if text is None or (change.is_kept and saved is None):
                changes.pop()
                raise UsageError("Those lines have been edited since, so they are left alone.")
            if change.is_kept and saved is not None:
                self.file.write(saved, instead_of=self.saved)
                self.saved = saved
            changes.pop()
            opposite.append(change)
            self.text, self.notice, self._gesture = text, "", ""

    def _forget_unkept(self) -> None:
        while self.done and not self.done[-1].is_kept:
            self.done.pop()
        self.undone.clear()
