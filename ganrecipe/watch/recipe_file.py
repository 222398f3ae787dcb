"""The one file that the page may write, and the ways to open a text that stands in for it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from ganrecipe import files, limits
from ganrecipe.errors import UsageError
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import Work
from ganrecipe.recipe import yaml_text
from ganrecipe.recipe.document import Document

_BOM = "\ufeff"


@dataclass(frozen=True)
class RecipeFile:
    """Its texts keep any bytes that are not UTF-8, so that those are written back as they were."""

    path: Path
    model: str | None = None
    changes: tuple[str, ...] = ()

    def read(self) -> str:
        return _decoded(yaml_text.read_bytes(self.path)).removeprefix(_BOM)

    def write(self, text: str, instead_of: str) -> None:
        """In the file's own encoding, and only if it still says `instead_of`."""
        data = yaml_text.read_bytes(self.path)
        data = (_BOM * _decoded(data).startswith(_BOM) + text).encode(*_codec(data))
        if len(data) > limits.FILE_BYTES:
            raise UsageError(f"A recipe has at most {limits.FILE_BYTES:,} bytes. Undo the change.")
        if not os.access(self.path, os.W_OK):
            raise UsageError(f"{self.path} is read-only. Make it writable, and try again.")
        with files.replacing(self.path) as draft:
            draft.write_bytes(data)
            if self.read() != instead_of:  # as late as can be
                raise UsageError(f"{self.path} was saved just now. Look again, and then try again.")

    def document(self, text: str, paths: set[Path]) -> Document:
        """Without the command's `--set`."""
        return Document.open(self.path, paths, readable(text))

    def work(self, text: str, inputs: Inputs) -> Work:
        return Work.of(self.document(text, inputs.paths), self.model, self.changes, inputs)


def readable(text: str) -> str:
    """What every other command reads from a file that has this text."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _decoded(data: bytes) -> str:
    return data.decode(*_codec(data))


def _codec(data: bytes) -> tuple[str, str]:
    """One that leaves a byte order mark in the text, and its way with errors."""
    name = json.detect_encoding(data).removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        name += "-le" if data.startswith(b"\xff") else "-be"
    return name, "surrogateescape" if name == "utf-8" else "replace"
