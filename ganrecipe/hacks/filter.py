"""The kind of hack that changes values and leaves everything in its place."""

import math
from dataclasses import replace

from ganrecipe import limits
from ganrecipe.deferred import Tensor
from ganrecipe.errors import Invalid
from ganrecipe.hacks.base import Context
from ganrecipe.hacks.selective import Selective
from ganrecipe.hacks.stages import Applied, AppliedWhole, Patch, Site
from ganrecipe.maps.canvas import Canvas


class Filter(Selective):
    """Write `apply`, and `reach` too if a position's new value depends on its neighbours."""

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        """The new values for `z`, which is [N, C, H, W] and may be overwritten.

        `z` is one tile of the map, with a margin of `reach`. The result may leave the margin out.
        """
        raise NotImplementedError

    def reach(self) -> float:
        """How far `apply` looks from a position, in cells. It is rounded up to whole positions.

        With `math.inf`, `apply` is given one whole map at a time.
        """
        return 0

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        site = Site(context.seed, canvas.grid.columns, canvas.cell, self.chosen(canvas, context))
        if self.reach() == math.inf:
            _check_fits(canvas)
            return replace(canvas, features=AppliedWhole(canvas.features, self, site, (0, 0)))
        down, across = (math.ceil(self.reach() * cell - 1e-9) for cell in canvas.cell)
        return replace(canvas, features=Applied(canvas.features, self, site, (down, across)))


def _check_fits(canvas: Canvas) -> None:
    _, y, x, channels = canvas.features.shape
    if (values := y.size * x.size * channels) > limits.WHOLE_MAP:
        raise Invalid(
            f"This hack takes the whole map, which has {values:,} values here",
            f"It can have {limits.WHOLE_MAP:,}. Move it to an earlier layer, or before the fuse.",
        )
