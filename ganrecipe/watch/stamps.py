"""Notices that files have been saved, by polling."""

import time
from collections.abc import Iterable
from pathlib import Path

from ganrecipe.files import Stamp

POLL = 0.02  # seconds between looks
_GRACE = 0.5  # seconds for which a file may be gone or empty in the middle of a save


class Stamps:
    """Some files as they were at one moment."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.seen = {path: Stamp.of(path) for path in paths}

    def are_stale(self) -> bool:
        return any(Stamp.of(path) != stamp for path, stamp in self.seen.items())

    def add(self, paths: set[Path]) -> bool:
        """Whether any of them is new."""
        fresh = Stamps(paths - self.seen.keys()).seen
        self.seen |= fresh
        return bool(fresh)

    def keep(self, paths: set[Path]) -> None:
        self.seen = {path: stamp for path, stamp in self.seen.items() if path in paths}

    def settled(self) -> "Stamps":
        """New stamps, once the editor is done. Many empty a file, or move it away, to save it."""
        deadline = time.monotonic() + _GRACE
        while True:
            now = Stamps(self.seen)
            time.sleep(POLL)
            is_gone = any(was.size and not now.seen[path].size for path, was in self.seen.items())
            if not now.are_stale() and (not is_gone or time.monotonic() > deadline):
                return now
