"""Reads the recipe again whenever one of its files is saved, or the page changes its draft."""

from pathlib import Path

from ganrecipe import plugin_files
from ganrecipe.errors import GanrecipeError
from ganrecipe.inputs import Inputs
from ganrecipe.watch.draft import Draft
from ganrecipe.watch.stamps import Stamps
from ganrecipe.watch.version import Version


class VersionReader:
    def __init__(self, draft: Draft, device: str | None) -> None:
        self.draft, self.file, self.device = draft, draft.file, device
        self.text = ""  # the draft's, as it was last read
        self._saved: str | None = None  # and the file's
        self._stamps, self._code = Stamps([self.file.path]), Stamps(_code_files())
        self._inputs, self._recipes = Inputs(), {self.file.path}
        self._file_saves, self._is_code_sound, self._is_file_read = 0, True, False

    def is_outdated(self) -> bool:
        self._stamps.add(self._inputs.paths)  # later frames may have looked for more
        is_edited = (self.text, self._saved) != (self.draft.text, self.draft.saved)
        return is_edited or self._stamps.are_stale() or self.is_code_saved()

    def is_code_saved(self) -> bool:
        return self._code.are_stale()

    def read(self) -> Version:
        """Every file is stamped before it is read, so that no save can slip in between."""
        try:
            self._take_in_saves()
        finally:
            self.text, self._saved = self.draft.text, self.draft.saved
        while True:
            self._inputs = inputs = Inputs(device=self.device, paths={self.file.path})
            try:
                work = self.file.work(self.text, inputs)
                self._recipes = {self.file.path, *work.document.texts}
                version = Version(work, self.text, self._file_saves)
            except (GanrecipeError, OSError):
                if not self._stamps.add(inputs.paths):
                    raise  # its other files stay watched, because it may not have reached them
            else:
                if not self._stamps.add(inputs.paths):
                    self._stamps.keep(set(self._stamps.seen) if version.animation else inputs.paths)
                    return version

    def _take_in_saves(self) -> None:
        if self._stamps.are_stale():
            before, self._stamps = self._stamps.seen, self._stamps.settled()
            saved = {path for path, stamp in self._stamps.seen.items() if stamp != before[path]}
            self._file_saves += bool(saved - self._recipes)
            self._is_file_read = False
        if self._code.are_stale():
            self._code, self._is_code_sound = self._code.settled(), False
        if not self._is_code_sound:
            self._reload_code()
        if not self._is_file_read:
            self.draft.reload()
            self._is_file_read = True

    def _reload_code(self) -> None:
        try:
            for path in list(plugin_files.loaded):
                plugin_files.load(path)
        finally:
            self._code.add(_code_files())
        self._file_saves, self._is_code_sound = self._file_saves + 1, True


def _code_files() -> set[Path]:
    return set(plugin_files.loaded).union(*plugin_files.loaded.values())
