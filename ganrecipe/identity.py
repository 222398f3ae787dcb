"""The one answer to "is this the same work?": hashes of values, files and code, all by content."""

import hashlib
import json
import numbers
import pickle
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, dataclass_transform

from pydantic import BaseModel

from ganrecipe import files, sources

_PLAIN = {str, bytes, int, float, bool, range, type(None)}
_SETTLED = 2 * 10**9  # nanoseconds; a file system's clock can be too coarse to show a newer edit
_SLOW_TO_HASH = 1 << 24  # bytes

_OWN_PACKAGE = "ganrecipe"


class Dependency(NamedTuple):
    """Something that a picture is made from."""

    kind: str  # recipe, mask, weights, config, plug-in, or a family's own kind of file
    name: str
    sha256: str

    def __str__(self) -> str:
        return (
            f"the {self.kind} of {self.name}" if self.is_model else f"the {self.kind} {self.name}"
        )

    @property
    def is_model(self) -> bool:
        return self.kind in ("weights", "config")


@dataclass_transform(frozen_default=True, eq_default=False)
class Node:
    """A part of a plan. Every subclass is a frozen dataclass, and equal keys mean equal work."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)

    def parts(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]  # type: ignore[arg-type]

    @cached_property
    def key(self) -> str:
        return digest(type(self), self.parts())


def digest(*values: object) -> str:
    """A hash that differs whenever the values do. It may change from one release to the next."""
    return hash_bytes(repr(_spelt_out(values)).encode())


def _spelt_out(value: Any) -> object:
    """`value` in built-in types alone. Other types' `repr` often leaves something out."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if isinstance(value, Node):
        return {"node": value.key}
    if isinstance(value, type):
        return {"class": (value.__module__, value.__qualname__, plug_in_hash(value))}
    if isinstance(value, tuple | list):
        return kind.__name__, [x if type(x) in _PLAIN else _spelt_out(x) for x in value]
    if isinstance(value, dict):
        return {"mapping": _spelt_out(list(value.items()))}
    if isinstance(value, set | frozenset):
        return {"set": sorted(map(digest, value))}
    if isinstance(value, BaseModel):
        given = [getattr(value, name) for name in kind.model_fields]
        return _spelt_out((kind, given, value.model_extra, value.__pydantic_private__))
    if isinstance(value, numbers.Number) or hasattr(value, "tolist"):  # NumPy and torch too
        return {"numbers": repr(value.tolist() if hasattr(value, "tolist") else value)}
    try:
        return {"pickled": hash_bytes(pickle.dumps(value))}
    except Exception:  # nothing is known about it, so it is never the same as anything
        return {"unknown": uuid.uuid4().hex}


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def hash_json(value: object) -> str:
    """A hash of plain values that is the same in every release, however their file is laid out."""
    return hash_bytes(json.dumps(value).encode())


def hash_file(path: Path) -> str:
    """The SHA-256 of a file. It is remembered for as long as the file's stamp stays the same."""
    stamp = files.Stamp.of(path)
    if time.time_ns() - max(stamp.modified, stamp.changed) < _SETTLED or not stamp.size:
        return _read_hash(path)
    return _remembered_hash(path, stamp)


@lru_cache(maxsize=1024)
def _remembered_hash(path: Path, stamp: files.Stamp) -> str:
    if stamp.size < _SLOW_TO_HASH:
        return _read_hash(path)
    note = files.cache_folder() / "hashes" / digest(str(path.resolve()), stamp)
    with suppress(OSError, ValueError):
        if len(known := bytes.fromhex(note.read_text("ascii"))) == hashlib.sha256().digest_size:
            return known.hex()
    found = _read_hash(path)
    with suppress(OSError):  # without the note, the file is only read again next time
        files.write_text(note, found)
    return found


def _read_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def renderer_hash() -> str:
    """A hash of ganrecipe's own code, which in a checkout changes more often than its version."""
    return _hash_sources(sources.package_files(Path(__file__).parent))


@cache
def plug_in_hash(kind: type) -> str | None:
    """A hash of the code that defines a plug-in's class, or None if the class is built in.

    Registering a class asks for this, so it is the hash of the code that was really imported.
    """
    if kind.__module__.partition(".")[0] == _OWN_PACKAGE:
        return None
    paths = sources.module_files(kind.__module__)
    return _hash_sources(paths) if paths else uuid.uuid4().hex  # a notebook's cell has no file


def _hash_sources(paths: list[Path]) -> str:
    """Line endings are left out, because git changes them from one system to another."""
    return hash_json([hash_bytes(path.read_bytes().replace(b"\r\n", b"\n")) for path in paths])
