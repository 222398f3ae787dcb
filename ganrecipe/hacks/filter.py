"""The kind of hack that changes values and leaves everything in its place."""

import math
from dataclasses import replace

from ganrecipe.deferred import Tensor
from ganrecipe.hacks.base import Context
from ganrecipe.hacks.selective import Selective
from ganrecipe.hacks.stages import Applied, Patch, Site
from ganrecipe.maps.canvas import Canvas


class Filter(Selective):
    """Write `apply`, and `reach` too if a position's new value depends on its neighbours."""

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        """The new values for `z`, which is [N, C, H, W] and may be overwritten.

        `z` is one tile of the map, with a margin of `reach`. The result may leave the margin out.
        """
        raise NotImplementedError

    def reach(self) -> float:
        """How far `apply` looks from a position, in cells. It is rounded up to whole positions."""
        return 0

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        down, across = (math.ceil(self.reach() * cell - 1e-9) for cell in canvas.cell)
        site = Site(context.seed, canvas.grid.columns, canvas.cell, self.chosen(canvas, context))
        return replace(canvas, features=Applied(canvas.features, self, site, (down, across)))
