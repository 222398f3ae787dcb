"""Hacks that join the grid's cells into one map."""

from collections.abc import Callable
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
from ganrecipe.maps.fusion import Fused, fused_regions
from ganrecipe.maps.grid import GridRegions
from ganrecipe.maps.layout import Packed, Picked
from ganrecipe.maps.regions import Regions
from ganrecipe.maps.stage import Stage
from ganrecipe.specs.settings import Index, Number


class Joining(Hack):
    """A hack that makes the separate maps into one."""

    def joined(
        self, canvas: Canvas, join: Callable[[Stage], Stage], follow: Callable[[Regions], Regions]
    ) -> Canvas:
        if canvas.packed:
            remedy = "A grid is fused or packed only once. Remove this hack, or the earlier one."
            raise Invalid("The grid is packed already", remedy)
        return replace(canvas.moved(join, follow), packed=True, apart=canvas)


@register
class Fuse(Joining, Seeded):
    """Join the cells into one picture, in which each fades into its neighbours.

    Use it at an early layer. In the middle the cells look like a double exposure where they
    overlap, and late that is plain to see. To reach under its neighbours, each cell is stretched
    sideways by a quarter of the overlap on each side, and reflected beyond that. Every row keeps
    its own horizon. For separate figures, such as faces, try an overlap of 0.4.
    """

    main = "overlap"
    overlap: Number = Field(
        1, ge=0, le=2, description="The width, in cells, over which one cell fades into the next."
    )
    wander: Number = Field(
        0.3, ge=0, le=0.5, description="How far a border may stray from a straight line, in cells."
    )

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        wraps = canvas.frame.wraps
        layout = GridRegions(canvas.grid, self.overlap, wraps, self.wander, context.seed)
        return self.joined(canvas, lambda z: Fused(z, layout), lambda r: fused_regions(r, layout))


@register
class Pack(Joining):
    """Lay the cells' maps edge to edge as one map, as the article does. Its seams can show.

    On a trained GAN the cells stay easy to see at any layer, often with a hard line between rows.
    `fuse` hides those borders. Late, `pack` makes a collage.
    """

    main = "feather"
    feather: Annotated[Number, Field(ge=0, le=2)] = Field(
        0.5, description="The width, in cells, over which one cell's class fades into the next."
    )

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        layout = GridRegions(canvas.grid, self.feather, canvas.frame.wraps)
        return self.joined(
            canvas, lambda z: self.join(z, canvas, context), lambda r: r.packed(canvas.grid, layout)
        )

    def join(self, cells: Stage, canvas: Canvas, context: Context) -> Stage:
        return Packed(cells, canvas.grid)


@register
class PackMixed(Pack, Seeded):
    """Pack, and mix each feature at random with one cell stretched over the whole canvas.

    It works early. From the middle layers on, the mixing shows as speckle.
    """

    main = "cell"
    cell: Index = Field(0, description="The cell that lends the large composition.")

    def join(self, cells: Stage, canvas: Canvas, context: Context) -> Stage:
        check_cell(self.cell, canvas)
        whole = upscaled(Picked(cells, self.cell), (canvas.grid.columns, canvas.grid.rows))
        return Combined(Packed(cells, canvas.grid), whole, self, seed=context.seed)

    def combine(self, a: Tensor, b: Tensor, at: Patch) -> Tensor:
        return b.lerp_(a, at.uniform())
