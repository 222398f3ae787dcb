"""Remembers, in the cache, what each output file was made from."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from ganrecipe import files
from ganrecipe.output.fingerprint import digest


class Entry(BaseModel):
    key: str
    recipe: str  # its path, if it has one
    stamp: tuple[int, int]  # of the output, which somebody may change or replace


def look_up(output: Path) -> Entry | None:
    with suppress(OSError, ValueError):
        entry = Entry.model_validate_json(_page(output).read_bytes())
        if entry.stamp == _stamp(output):
            return entry
    return None


def is_current(output: Path, key: str) -> bool:
    entry = look_up(output)
    return entry is not None and entry.key == key


def note(output: Path, key: str, recipe: Path | None) -> None:
    with suppress(OSError):  # at worst, it is drawn again
        entry = Entry(key=key, recipe=str(recipe.resolve()) if recipe else "", stamp=_stamp(output))
        _page(output).parent.mkdir(parents=True, exist_ok=True)
        _page(output).write_text(entry.model_dump_json(), encoding="utf-8")


def _page(output: Path) -> Path:
    return files.cache_folder() / "outputs" / digest(str(output.resolve()))


def _stamp(output: Path) -> tuple[int, int]:
    stat = output.stat()
    return stat.st_size, stat.st_mtime_ns
