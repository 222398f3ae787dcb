"""A recipe's values, each with the place where it was written."""

import numbers
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ganrecipe import limits
from ganrecipe.errors import Invalid, KeyPath, Place, Problem, RecipeError, quoted
from ganrecipe.recipe import typos

_CHARACTERS = 20  # of text that count as one more value


class Item(NamedTuple):
    """`value` is a dict of items by text keys, a list of items, or a plain value."""

    value: Any
    place: Place
    key_place: Place | None = None

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        return self.value

    def mapped(self, change: "Callable[[Item, str], Item]", key: str = "") -> "Item":
        """The tree with `change` applied to every item and its nearest key, from the leaves up."""
        value = self.value
        if isinstance(value, dict):
            value = {name: item.mapped(change, name) for name, item in value.items()}
        elif isinstance(value, list):
            value = [item.mapped(change, key) for item in value]
        return change(Item(value, self.place, self.key_place), key)

    @property
    def is_unquoted_text(self) -> bool:
        """Whether it is text that was typed without quotes, in the middle of its line."""
        before, after = (
            self.place.text[: self.place.column - 1],
            self.place.text[self.place.column - 1 :],
        )
        is_typed = isinstance(self.value, str) and after.startswith(self.value)
        return is_typed and not before.rstrip().endswith("-")

    def child(self, step: str | int) -> "Item | None":
        if isinstance(self.value, dict):
            return self.value.get(step)
        if isinstance(self.value, list) and isinstance(step, int) and step < len(self.value):
            return self.value[step]
        return None

    def find(self, key_path: KeyPath) -> "Item":
        """Steps that a shorthand left out are passed over, and a missing key gives its parent."""
        item = self
        for step in key_path:
            item = item.child(step) or item
        return item

    def locate(self, fault: Invalid) -> Problem:
        item = self.find(fault.at)
        is_block = isinstance(item.value, dict | list) or item.value is None
        place = item.key_place if item.key_place and (fault.about_key or is_block) else item.place
        if place == Place("recipe"):  # a mapping, which has no lines to point at
            place = Place(" ".join([place.file, ".".join(map(str, fault.at))]).strip())
        remedy = "\n".join(filter(None, [typos.suspect(place.text), fault.remedy]))
        return Problem(place, fault.message, remedy)


class SizeLimit:
    """Stops aliases and templates from expanding a small file into a huge recipe."""

    def __init__(self) -> None:
        self.left = limits.VALUES
        self.latest = Place("")

    def spend(self, depth: int, place: Place, value: object = None) -> None:
        self.left -= 1 + (len(value) // _CHARACTERS if isinstance(value, str) else 0)
        self.latest = place
        if depth > limits.NESTING:
            message = f"This is nested more than {limits.NESTING} deep, or contains itself"
            raise RecipeError(Problem(place, message, "A recipe needs fewer than ten levels."))
        if self.left < 0:
            message = f"The recipe has more than {limits.VALUES:,} values, once it is expanded"
            raise RecipeError(Problem(place, message, "Use fewer cells, or fewer aliases."))


def from_python(value: object, place: Place, size_limit: SizeLimit, depth: int = 0) -> Item:
    """A tree in which everything is said to stand at `place`."""
    size_limit.spend(depth, place, value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        items = {str(k): from_python(v, place, size_limit, depth + 1) for k, v in value.items()}
        return Item(items, place)
    if isinstance(value, list | tuple | range):
        return Item([from_python(part, place, size_limit, depth + 1) for part in value], place)
    if isinstance(value, os.PathLike):
        return Item(os.fspath(value), place)
    if value is None or isinstance(value, str | numbers.Real):
        return Item(value, place)
    remedy = "Use only numbers, text, lists and mappings."
    raise RecipeError(Problem(place, f"A recipe cannot hold {quoted(value)}", remedy))
