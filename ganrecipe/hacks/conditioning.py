"""The hack that changes what later layers think they are drawing."""

from dataclasses import replace
from typing import Self

from pydantic import ConfigDict, Field, PrivateAttr, model_validator

from ganrecipe.errors import Invalid, did_you_mean, quoted
from ganrecipe.hacks.base import Context, Loader, check_cell
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.selective import Local
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Cell, Cells, Conditions
from ganrecipe.maps.regions import Everywhere
from ganrecipe.maps.selection import Overlay
from ganrecipe.models.registry import cell_specs
from ganrecipe.specs.settings import Index


@register
class Condition(Local):
    """From here on, draw as one cell would: a cell of the grid, or one written in place.

    A cell that is written in place has the same keys as one in the grid, such as `class` and
    `seed`. With a mask, this paints that cell's class over a part of the canvas.

    It changes the colours and the materials up to the middle layers, and little after them.
    """

    model_config = ConfigDict(extra="allow")  # the keys of a cell, which depend on the model

    cell: Index | None = Field(None, description="A cell of the grid, counted row by row from 0.")

    _written: Cell = PrivateAttr(None)

    @model_validator(mode="after")
    def _names_one_cell(self) -> Self:
        known = [*self.key_names(), *(key for spec in cell_specs() for key in spec.key_names())]
        for key in set(self.model_extra or ()).difference(known):
            raise Invalid(f"Unknown key {quoted(key)}", did_you_mean(key, known), (key,), True)
        if bool(self.model_extra) == (self.cell is not None):
            raise _which_cell()
        return self

    def load(self, loader: Loader) -> None:
        super().load(loader)
        if self.model_extra:
            self._written = loader.cell(self.model_extra)

    @classmethod
    def expand(cls, value: object) -> object:
        raise _which_cell()  # a number alone could be a cell or a class

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        cells, cell = canvas.conditions.cells, self.cell
        if cell is None:
            cells, cell = Cells((*cells.all, self._written)), len(cells.all)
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
