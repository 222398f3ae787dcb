"""Where ganrecipe keeps files, and how it replaces them."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from ganrecipe.errors import Invalid, quoted

DATA = Path(__file__).parent / "data"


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
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        yield draft
        promote(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def promote(draft: Path, path: Path) -> None:
    """Rename `draft` to `path` once it is on the disk, so that a power cut leaves one whole."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
