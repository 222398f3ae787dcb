"""What every hack is."""

import inspect
import re
from collections.abc import Callable
from typing import NamedTuple

from pydantic import Field

from ganrecipe.errors import Invalid
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Cell
from ganrecipe.specs.assets import Assets
from ganrecipe.specs.cells import CellSpec
from ganrecipe.specs.settings import Seed, Settings


class Context(NamedTuple):
    """What a hack needs to know of the recipe that it stands in."""

    seed: int  # for this hack's randomness
    recipe_seed: int
    assets: Assets
    resolve: Callable[[CellSpec], Cell]


class Hack(Settings):
    """Its fields are its parameters, and its docstring is its help."""

    @classmethod
    def name(cls) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def help(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def required(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if field.is_required()]

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        """The canvas with this hack's stages added. It raises `Invalid` if they cannot be."""
        raise NotImplementedError


class Seeded(Hack):
    """A hack that draws random numbers."""

    seed: Seed | None = Field(
        None, description="Pins the randomness, whatever the recipe's seed and the hack's place."
    )


def check_cell(cell: int, canvas: Canvas, key: str = "cell") -> None:
    count = canvas.grid.cells
    if cell >= count:
        remedy = f"Cells are numbered row by row, and this grid's run from 0 to {count - 1}."
        raise Invalid(f"There is no cell {cell}", remedy, at=(key,))
