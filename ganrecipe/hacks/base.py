"""What every hack is."""

import inspect
import re
from collections.abc import Callable
from typing import NamedTuple

from pydantic import Field

from ganrecipe.errors import Invalid
from ganrecipe.inputs import Inputs
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.masks import Paper
from ganrecipe.specs.settings import Seed, Settings


class Loader(NamedTuple):
    """How a hack gets at the files and the cells that it names."""

    inputs: Inputs
    cell: Callable[[object], Cell]  # from a cell as it is written


class Context(NamedTuple):
    """What a hack needs to know of the recipe that it stands in."""

    seed: int  # for this hack's randomness
    recipe_seed: int
    paper: Paper | None = None  # once the canvas's last size is known


class Hack(Settings):
    """Its fields are its parameters, and its docstring is its help."""

    @classmethod
    def name(cls) -> str:
        """The class's name in snake case: RGBShift becomes rgb_shift."""
        return re.sub(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", cls.__name__).lower()

    @classmethod
    def seed_name(cls) -> str:
        """What its randomness is derived from. Pictures depend on this, so it cannot change."""
        return re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def help(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def required(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if field.is_required()]

    def load(self, loader: Loader) -> None:
        """Read what it names, before it is planned. It raises `Invalid` if it cannot."""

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
