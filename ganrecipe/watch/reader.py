"""Reads the recipe again whenever one of its files is saved, or the page changes its draft."""

from functools import partial
from pathlib import Path

from ganrecipe import plugin_files
from ganrecipe.errors import GanrecipeError, KeyPath
from ganrecipe.inputs import Inputs
from ganrecipe.watch.controls.panel import panel
from ganrecipe.watch.controls.written import WrittenRecipe
from ganrecipe.watch.draft import Draft
from ganrecipe.watch.facts import Json
from ganrecipe.watch.stamps import Stamps
from ganrecipe.watch.version import Version


class VersionReader:
    def __init__(self, draft: Draft, device: str | None) -> None:
        self.draft, self.file, self.device = draft, draft.file, device
        self._texts: tuple[str, str] | None = None  # the draft's and the file's, as last seen
        self._stamps, self._code = Stamps([self.file.path]), Stamps(_code_files())
        self._inputs, self._recipes = Inputs(), {self.file.path}
        self._file_saves, self._is_code_sound, self._is_file_read = 0, True, False
        self._whole: dict[KeyPath, bool] = {}  # what is known of variables since the last save

    @property
    def text(self) -> str:
        """The one that was last read."""
        return self._texts[0] if self._texts else ""

    def is_saved(self) -> bool:
        """Whether a file has changed since it was read."""
        self._stamps.add(self._inputs.paths)  # later frames may have looked for more
        return self._stamps.are_stale() or self.is_code_saved()

    def is_code_saved(self) -> bool:
        return self._code.are_stale()

    def is_edited(self) -> bool:
        return self._texts != (self.draft.text, self.draft.saved)

    def read(self) -> Version:
        """Every file is stamped before it is read, so that no save can slip in between."""
        try:
            self._take_in_saves()
        finally:
            self._texts = text, _ = self.draft.text, self.draft.saved
        while True:
            self._inputs = inputs = Inputs(device=self.device, paths={self.file.path})
            try:
                work = self.file.work(text, inputs)
                self._recipes = {self.file.path, *work.document.texts}
                version = Version(work, text, self._file_saves)
            except (GanrecipeError, OSError):
                if not self._stamps.add(inputs.paths):
                    raise  # its other files stay watched, because it may not have reached them
            else:
                if not self._stamps.add(inputs.paths):
                    self._stamps.keep(set(self._stamps.seen) if version.animation else inputs.paths)
                    return version

    def controls(self, version: Version) -> Json | None:
        """For the text that was last read, which may be too broken to have any."""
        try:
            recipe = WrittenRecipe(self.file, self.text)
            cells = len(version.facts["cells"])
            return panel(recipe, cells, partial(self._must_be_whole, version.text))
        except (GanrecipeError, OSError):
            return None

    def _must_be_whole(self, text: str, path: KeyPath, number: int) -> bool:
        """Whether the recipe breaks with a fraction there, as it does for a seed or a count."""
        if path not in self._whole:
            try:
                work = self.file.work(text, Inputs(may_fetch=False))
                work.changed({".".join(map(str, path)): number + 0.001}).plan()
                self._whole[path] = False
            except GanrecipeError:
                self._whole[path] = True
        return self._whole[path]

    def _take_in_saves(self) -> None:
        if self._stamps.are_stale():
            before, self._stamps = self._stamps.seen, self._stamps.settled()
            saved = {path for path, stamp in self._stamps.seen.items() if stamp != before[path]}
            self._file_saves += bool(saved - self._recipes)
            self._whole, self._is_file_read = {}, False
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
