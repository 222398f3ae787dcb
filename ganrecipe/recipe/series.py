"""Settings with several values: a recipe's `series`, and ranges and lists on the command line."""

import json
import re
from decimal import Decimal

from ganrecipe import limits
from ganrecipe.errors import Invalid, RecipeError, UsageError, quoted
from ganrecipe.recipe.document import Document
from ganrecipe.recipe.fields import Recipe
from ganrecipe.recipe.templates import mentioned
from ganrecipe.recipe.tree import Item

_NUMBER = r"(-?[0-9]{1,10}(?:\.[0-9]{1,10})?)"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")


def several(text: str) -> list[str]:
    """The values that `A..B`, `A..B:STEP` or `A,B,C` stands for. It stops just past the limit."""
    if match := _RANGE.fullmatch(text):
        first, last, step = Decimal(match[1]), Decimal(match[2]), Decimal(match[3] or 1)
        if step <= 0 or last < first:
            raise UsageError(f"{quoted(text)} is not a range. It goes up, by a step above 0.")
        count = min(int((last - first) / step) + 1, limits.VARIANTS + 1)
        return [f"{first + index * step:f}" for index in range(count)]
    is_quoted = re.fullmatch(r"(['\"])[^'\"]*\1", text)
    return [text] if is_quoted else [value.strip() for value in _split(text)]


def _split(values: str) -> list[str]:
    """At the commas that are outside brackets."""
    parts, depth = [""], 0
    for char in values:
        depth += (char in "[{(") - (char in "]})")
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return parts


def series_of(document: Document) -> dict[str, list[object]]:
    """The values of each variable or field that the recipe's `series` names."""
    item = document.tree.child("series")
    if item is None or item.value is None:
        return {}
    if not isinstance(item.value, dict):
        raise RecipeError(item.locate(Invalid("'series' is a mapping", "Write {n: 1..12}.")))
    used = {*mentioned(repr(document.tree.plain())), *document.variables}
    for name in item.value.keys() - used:
        if not Recipe.is_settable(name):
            remedy = f"Name a field such as seed, or write ${{{{ {name} }}}} where the value goes."
            message = f"Nothing in the recipe uses {quoted(name)}"
            raise RecipeError(item.locate(Invalid(message, remedy, (name,), about_key=True)))
    return {name: _values(values) for name, values in item.value.items()}


def _values(item: Item) -> list[object]:
    remedy = "Write a range such as 1..12, or a list such as [alp, valley]."
    try:
        if isinstance(item.value, str) and _RANGE.fullmatch(item.value):
            return list(map(json.loads, several(item.value)))
    except UsageError:
        remedy = "A range goes up, by a step above 0."
    if isinstance(item.value, list) and item.value:
        return item.plain()
    raise RecipeError(item.locate(Invalid(f"{quoted(item.plain())} is not a series", remedy)))


def first_of(document: Document) -> dict[str, object]:
    """The changes that make the first of the series. A name that is no field is a variable."""
    return {
        name
        if Recipe.is_settable(name) and name not in document.variables
        else f"vars.{name}": values[0]
        for name, values in series_of(document).items()
    }
