"""Checks a recipe's values, and carries on past the bad ones so that all are reported at once."""

from contextlib import suppress
from typing import Any

from ganrecipe.errors import Invalid, Invalids, KeyPath
from ganrecipe.hacks.base import Context, Hack
from ganrecipe.maps.canvas import Canvas
from ganrecipe.recipe.fields import Recipe, ragged_rows


class Omitted(Hack):
    """Stands in for a hack that could not be read, so that those after it keep their places."""

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        return canvas


def check(data: Any) -> tuple[Recipe | None, list[Invalid]]:
    """The recipe and its faults. Bad parts of `data` are replaced, to let the rest be compiled."""
    if data is None:
        return None, [Invalid("The recipe is empty", "Start with a line like grid: [[valley]].")]
    recipe, faults = None, []
    try:
        recipe = Recipe.read(data)
    except Invalids as error:
        faults = error.faults
        for fault in faults:
            with suppress(LookupError, TypeError):  # it went with an earlier fault
                _set_aside(data, fault.at)
        with suppress(Invalids):
            recipe = Recipe.read(data)
    return recipe, faults + (ragged_rows(recipe.grid) if recipe else [])


def _set_aside(data: Any, at: KeyPath) -> None:
    match at:
        case ("hacks", layer, int(index), *_):
            data["hacks"][layer][index] = Omitted()
        case ("hacks", layer):
            del data["hacks"][layer]
        case (key, *_):
            del data[key]
