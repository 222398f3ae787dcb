"""Hacks that join the grid's cells into one map."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from ganrecipe.deferred import Tensor
from ganrecipe.errors import Invalid
from ganrecipe.geometry import Grid
from ganrecipe.hacks.base import Context, Hack, Seeded, check_cell
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.stages import Combined, Patch
from ganrecipe.maps.bands import Stacked, Stacking, stacked_regions
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.fusion import Fused, fused_regions
from ganrecipe.maps.grid import GridRegions
from ganrecipe.maps.layout import Packed, Picked
from ganrecipe.maps.regions import Regions
from ganrecipe.maps.resample import resized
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
        return replace(canvas.moved(join, follow), packed=True, apart=canvas, bands=())


def _stacking(canvas: Canvas, feather: float = 0, wander: float = 0, seed: int = 0) -> Stacking:
    """Cells with bands are first stacked into columns, and those are then joined as one row."""
    return Stacking(canvas.bands, canvas.grid, bool(canvas.frame.wraps[0]), feather, wander, seed)


def _banded(regions: Regions, stacking: Stacking, layout: GridRegions) -> Regions:
    return fused_regions(stacked_regions(regions, stacking), _one_row(layout))


def _one_row(layout: GridRegions) -> GridRegions:
    return replace(layout, grid=Grid(1, layout.grid.columns))


@register
class Fuse(Joining, Seeded):
    """Join the cells into one picture, in which each fades into its neighbours.

    Use it at an early layer. In the middle the cells look like a double exposure where they
    overlap, and late that is plain to see. To reach under its neighbours, each cell is stretched
    sideways by a quarter of the overlap on each side, and reflected beyond that. Every row keeps
    its own horizon, unless it has a `band`. For separate figures, such as faces, try an overlap of
    0.4.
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
        if canvas.bands:
            stacking = _stacking(canvas, self.overlap, self.wander, context.seed)
            return self.joined(
                canvas,
                lambda z: Fused(Stacked(z, stacking), _one_row(layout)),
                lambda r: _banded(r, stacking, layout),
            )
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

        def follow(regions: Regions) -> Regions:
            if canvas.bands:
                return _banded(regions, _stacking(canvas, self.feather), layout)
            return regions.packed(canvas.grid, layout)

        return self.joined(canvas, lambda z: self.join(z, canvas, context), follow)

    def join(self, cells: Stage, canvas: Canvas, context: Context) -> Stage:
        return self.laid_out(cells, canvas)

    @staticmethod
    def laid_out(cells: Stage, canvas: Canvas) -> Stage:
        if canvas.bands:
            return Packed(Stacked(cells, _stacking(canvas)), Grid(1, canvas.grid.columns))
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
        packed = self.laid_out(cells, canvas)
        whole = resized(Picked(cells, self.cell), *packed.shape.box.size[1:])
        return Combined(packed, whole, self, seed=context.seed)

    def combine(self, a: Tensor, b: Tensor, at: Patch) -> Tensor:
        return b.lerp_(a, at.uniform())
