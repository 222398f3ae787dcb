"""Hacks that change values and leave everything in its place."""

from dataclasses import replace

from ganrecipe.deferred import Tensor
from ganrecipe.hacks.base import Context, Hack
from ganrecipe.hacks.stages import Applied, Patch
from ganrecipe.maps.canvas import Canvas


class Filter(Hack):
    def apply(self, z: Tensor, at: Patch) -> Tensor:
        """The new values for `z`, which is [N, C, H, W] and may be overwritten."""
        raise NotImplementedError

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        stage = Applied(canvas.features, self, canvas.grid.columns, context.seed)
        return replace(canvas, features=stage)
