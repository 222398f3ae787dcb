"""Hacks that join the grid's cells into one map."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from ganrecipe.deferred import Tensor
from ganrecipe.errors import Invalid
from ganrecipe.hacks.base import Context, Hack, Seeded, check_cell
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.scaling import upscaled
from ganrecipe.hacks.stages import Combined, Patch
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.layout import Packed, Picked
from ganrecipe.maps.regions import GridRegions
from ganrecipe.maps.stage import Stage
from ganrecipe.specs.settings import Index, Number


@register
class Pack(Hack):
    """Lay the cells out as the grid, as one map. Early they fuse; late they stay a collage."""

    main = "feather"
    feather: Annotated[Number, Field(ge=0, le=2)] = Field(
        0.5, description="The width, in cells, over which one cell's class fades into the next."
    )

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        if canvas.packed:
            raise Invalid("The grid is packed already", "Remove this pack, or the earlier one.")
        layout = GridRegions(canvas.grid, self.feather, canvas.frame.wraps)
        joined = canvas.moved(lambda z: self.join(z, canvas, context), lambda r: r.packed(layout))
        return replace(joined, packed=True, apart=canvas)

    def join(self, cells: Stage, canvas: Canvas, context: Context) -> Stage:
        return Packed(cells, canvas.grid)


@register
class PackMixed(Pack, Seeded):
    """Pack, and mix each feature at random with one cell stretched over the whole canvas."""

    main = "cell"
    cell: Index = Field(0, description="The cell that lends the large composition.")

    def join(self, cells: Stage, canvas: Canvas, context: Context) -> Stage:
        check_cell(self.cell, canvas)
        whole = upscaled(Picked(cells, self.cell), (canvas.grid.columns, canvas.grid.rows))
        return Combined(Packed(cells, canvas.grid), whole, self, seed=context.seed)

    def combine(self, a: Tensor, b: Tensor, at: Patch) -> Tensor:
        return b.lerp_(a, at.uniform())
