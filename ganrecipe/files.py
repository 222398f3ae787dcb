"""Where ganrecipe keeps files, how it notices that they change, and how it replaces them."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ganrecipe.errors import Invalid, quoted

DATA = Path(__file__).parent / "data"


class Stamp(NamedTuple):
    """A sign that a file may have changed, which costs no reading. It is zero for no file."""

    size: int = 0
    inode: int = 0
    modified: int = 0
    changed: int = 0

    @staticmethod
    def of(path: Path) -> "Stamp":
        try:
            stat = path.stat()
        except (OSError, ValueError):
            return Stamp()
        return Stamp(stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns)


def cache_folder() -> Path:
    return Path(os.environ.get("GANRECIPE_CACHE") or platformdirs.user_cache_dir("ganrecipe"))


def resolve(name: str, folder: Path) -> Path:
    """The file that a recipe in `folder` means. Recipes travel, so either slash divides folders."""
    if name.replace("\\", "/").startswith("//"):  # on Windows, even a look would contact that host
        raise Invalid(f"{quoted(name)} is on another machine", "Copy it next to the recipe.")
    try:
        path = (folder / Path(name.replace("\\", "/")).expanduser()).resolve()
        path.exists()
    except (OSError, ValueError, RuntimeError):
        raise Invalid(f"{quoted(name)} is not a usable path", "Check its spelling.") from None
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which becomes `path` in one step if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        yield draft
        promote(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def promote(draft: Path, path: Path) -> None:
    """Rename `draft` to `path` once it is on the disk, so that a power cut leaves one whole.

    A file that is replaced keeps its permissions, and a symbolic link still leads to it.
    """
    path = path.resolve()
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
