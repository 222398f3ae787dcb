"""The hack that changes what later layers think they are drawing."""

from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from ganrecipe.errors import Invalid
from ganrecipe.hacks.base import Context, check_cell
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.selective import Local
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.regions import Everywhere
from ganrecipe.maps.selection import Overlay
from ganrecipe.specs.cells import CellSpec
from ganrecipe.specs.settings import Index


@register
class Condition(Local, CellSpec):
    """From here on, draw as one cell would: a cell of the grid, or one written in place.

    With a mask, it paints that cell's class over part of the canvas.
    """

    main = None
    cell: Index | None = Field(None, description="A cell of the grid, counted row by row from 0.")

    @model_validator(mode="after")
    def _names_one_cell(self) -> Self:
        in_place = bool(self.model_fields_set & CellSpec.model_fields.keys())
        if in_place == (self.cell is not None):
            raise _which_cell()
        return self

    @classmethod
    def expand(cls, value: object) -> object:
        raise _which_cell()  # a number alone could be a cell or a class

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        cells, cell = canvas.conditions.cells, self.cell
        if cell is None:
            cells, cell = (*cells, context.resolve(self)), len(cells)
        else:
            check_cell(cell, canvas)
        selection, under = self.selection(canvas, context), canvas.conditions.regions
        regions = Overlay(under, cell, selection) if selection else Everywhere(cell)
        return replace(canvas, conditions=Conditions(cells, regions))


def _which_cell() -> Invalid:
    return Invalid(
        "A condition is either a cell of the grid or a cell written in place",
        "Write condition: {cell: 0}, or condition: {class: lakeside, seed: 7}.",
    )
