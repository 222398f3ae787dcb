"""The files that a recipe names. Loading reads every one of them through `Inputs`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ganrecipe import files
from ganrecipe.errors import Invalid, quoted
from ganrecipe.identity import Dependency, hash_file, hash_json

Value = TypeVar("Value")


@dataclass
class Inputs:
    """Reads each file once, so that all frames and variants of one work see the same contents."""

    folder: Path = Path()  # from which the recipe's paths start
    may_fetch: bool = True  # whether a missing file may be fetched, or a picture fitted
    device: str | None = None  # on which pictures are fitted
    memory: int | None = None  # the bound on the process, in bytes
    paths: set[Path] = field(default_factory=set)  # every file that was looked for, found or not
    documents: dict[str, Any] = field(default_factory=dict)  # small files as JSON values, by name
    used: dict[Dependency, None] = field(default_factory=dict)  # by the latest load, in order
    mask_areas: dict[str, int] = field(default_factory=dict)  # of those that are masks, by hash
    _results: dict[object, Any] = field(default_factory=dict)

    def locate(self, name: str) -> Path:
        path = files.resolve(name, self.folder)
        self.paths.add(path)
        return path

    def exists(self, name: str) -> bool:
        return name in self.documents or self.locate(name).is_file()

    def file(self, name: str, limit: int) -> Path:
        """The path of a file that is there, can be read, and has at most `limit` bytes."""
        path = self.locate(name)
        if not path.is_file():
            remedy = f"Paths start from the recipe's folder, so it belongs at {self.folder / name}."
            raise Invalid(f"There is no file {quoted(name)}", remedy)
        if path.stat().st_size > limit:
            raise Invalid(f"{quoted(name)} is over {limit:,} bytes", "Is it the right file?")
        try:
            path.open("rb").close()
        except OSError as error:
            raise Invalid(f"Cannot read {quoted(name)}", f"{error.strerror}.") from None
        return path

    def dependency(self, kind: str, name: str, limit: int) -> tuple[Path, str]:
        """The path and the hash of a file that is too large for pictures to carry."""
        path = self.file(name, limit)
        sha256 = self.once(("file", path), lambda: hash_file(path))
        self.note(Dependency(kind, name, sha256))
        return path, sha256

    def document(self, kind: str, name: str, read: Callable[[], Any]) -> Any:
        """What `read` keeps of a file, as a small JSON value. Pictures carry that value."""
        if name not in self.documents:
            self.documents[name] = read()
        sha256 = self.once(("hash", name), lambda: hash_json(self.documents[name]))
        self.note(Dependency(kind, name, sha256))
        return self.documents[name]

    def note(self, dependency: Dependency) -> None:
        self.used[dependency] = None

    def once(self, key: object, make: Callable[[], Value]) -> Value:
        if key not in self._results:
            self._results[key] = make()
        return self._results[key]
