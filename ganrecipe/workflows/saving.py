"""Where a command's files go and what they carry, and which files they must leave alone."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ganrecipe import files
from ganrecipe.engine.options import Options
from ganrecipe.errors import UsageError
from ganrecipe.identity import digest
from ganrecipe.loading.work import Work
from ganrecipe.output.recording import Recorder


@dataclass(frozen=True)
class Saving:
    output: str | None = None  # a file, or a folder to use instead of out/
    metadata: bool = True
    with_source: bool = False
    force: bool = False
    # The files that the command's other recipes read. Finding them is put off until it matters.
    other_inputs: Callable[[], set[Path]] = set

    def __post_init__(self) -> None:
        if self.with_source and not self.metadata:
            raise UsageError("--with-source needs the metadata, so leave out --no-metadata.")

    @property
    def file(self) -> Path | None:
        """The file that `output` names, unless it names a folder."""
        if not self.output or self.output.endswith(("/", os.sep)):
            return None
        path = Path(self.output)
        return path if path.suffix and not path.is_dir() else None

    def path(self, usual: str) -> Path:
        return self.file or Path(self.output or "out", usual)

    def recorder(self, work: Work, options: Options) -> Recorder:
        return Recorder(work, options, self.metadata, self.with_source)

    def spare_inputs(self, path: Path, work: Work) -> None:
        """Not even `--force` writes over a file that a recipe of this command reads."""
        if not path.exists():
            return
        for whose, inputs in ("this", work.inputs.paths), ("another", self.other_inputs()):
            if any(each.exists() and each.samefile(path) for each in inputs):
                message = f"{path} is one of {whose} recipe's own files. Name another with -o."
                raise UsageError(message)

    def claim(self, path: Path, work: Work) -> None:
        """Two recipes can have one name. The cache notes whose picture a file is."""
        recipe = work.document.path
        note = files.cache_folder() / "owners" / digest(str(path.resolve()))
        with suppress(OSError, ValueError):
            owner = Path(note.read_text(encoding="utf-8"))
            is_anothers = (
                recipe and path.exists() and owner.is_file() and not owner.samefile(recipe)
            )
            if is_anothers and not self.file:
                raise UsageError(
                    f"{recipe} would replace {path}, the picture of {owner}.\n"
                    "Rename one of the recipes, or name the file with -o."
                )
        with suppress(OSError, ValueError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(str(recipe.resolve()) if recipe else "", encoding="utf-8")
