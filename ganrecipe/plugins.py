"""Registries of hacks and of model families, to which installed packages can add their own."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, TypeVar

from ganrecipe.errors import GanrecipeError, Invalids, UsageError, ran_out_of_memory
from ganrecipe.identity import plug_in_hash

Kind = TypeVar("Kind")

REGISTRIES: list["Registry[Any]"] = []


class Registry(Generic[Kind]):
    """Classes by name. `group` is the entry point under which packages offer more of them."""

    def __init__(self, noun: str, group: str) -> None:
        self.noun, self.group = noun, group
        self.loaded: dict[str, type[Kind]] = {}
        REGISTRIES.append(self)

    def add(self, name: str, kind: type[Kind]) -> None:
        if name in self.loaded and is_built_in(self.loaded[name]):
            raise UsageError(f"'{name}' is a built-in {self.noun}. Give yours another name.")
        is_built_in(kind)  # which hashes a plug-in's code now, before its file can change
        self.loaded[name] = kind

    def get(self, name: str) -> type[Kind] | None:
        """Plug-ins are slow to find, so they are imported only if the name is not known yet."""
        return self.loaded.get(name) or self.all().get(name)

    def each(self) -> Iterator[type[Kind]]:
        """The classes that are loaded, and then, if the caller goes on, those of plug-ins."""
        first = list(self.loaded.values())
        yield from first
        yield from (kind for kind in self.all().values() if kind not in first)

    def all(self) -> dict[str, type[Kind]]:
        _ = self.failures
        return dict(sorted(self.loaded.items()))

    @cached_property
    def failures(self) -> list[str]:
        """Imports the plug-ins, and has a message for each one that could not be imported."""
        from importlib.metadata import entry_points

        messages = []
        for entry in entry_points(group=self.group):
            try:
                entry.load()
            except Exception as error:  # which must not stop recipes that do not use it
                where = place_of(error, entry.module)
                messages.append(f"The plug-in '{entry.name}' did not load{where}: {error!r}")
        return messages


def is_built_in(kind: type) -> bool:
    return plug_in_hash(kind) is None


@contextmanager
def blaming(kind: type) -> Iterator[None]:
    """Turns a crash in a plug-in's code into a message with its file and line."""
    try:
        yield
    except (GanrecipeError, Invalids, MemoryError):
        raise
    except Exception as error:
        if is_built_in(kind) or ran_out_of_memory(error):
            raise
        where = place_of(error, kind.__module__)
        raise GanrecipeError(
            f"The plug-in {kind.__name__} failed{where}: {type(error).__name__}: {error}\n"
            "Correct its code, or take it out of the recipe."
        ) from error


def place_of(error: BaseException, module: str) -> str:
    """The last line that ran in the plug-in itself, as opposed to a library that it called."""
    if isinstance(error, SyntaxError):
        return f" at {error.filename}:{error.lineno}"
    own = module.partition(".")[0]
    places = [
        f" at {frame.f_code.co_filename}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] == own
    ]
    return places[-1] if places else f" in {getattr(sys.modules.get(module), '__file__', module)}"
