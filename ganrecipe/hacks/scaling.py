"""Hacks that make the map larger."""

import math
from typing import Annotated, Literal

from pydantic import Field

from ganrecipe.deferred import Tensor, torch
from ganrecipe.hacks.base import Context, Hack
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.stages import Combined, Patch
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.layout import Window
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Stage
from ganrecipe.specs.settings import Number, one_or_both, whole

Count = Annotated[int, *whole(1, 4096)]
Counts = Annotated[tuple[Count, Count], one_or_both(Count)]
Factor = Annotated[Number, Field(ge=1 / 64, le=4096)]
Factors = Annotated[tuple[Factor, Factor], one_or_both(Factor)]
Mode = Annotated[
    Literal["bilinear", "nearest", "bicubic"], Field(description="How to fill in between features.")
]


def tiled(stage: Stage, by: tuple[int, int]) -> Stage:
    return Window(stage, stage.shape.y.size * by[1], stage.shape.x.size * by[0])


def upscaled(stage: Stage, by: tuple[float, float], mode: Mode = "bilinear") -> Stage:
    """To the nearest whole number of positions."""
    sizes = stage.shape.y.size * by[1], stage.shape.x.size * by[0]
    height, width = (max(1, math.floor(size + 0.5)) for size in sizes)
    return resized(stage, height, width, mode)


@register
class Tile(Hack):
    """Repeat the map. The layers that follow heal the joins.

    That works early. Late, the joins stay as hard edges.
    """

    main = "by"
    by: Counts = Field(description="How many times: n, or [x, y].")

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        across, down = self.by
        return canvas.moved(lambda z: tiled(z, self.by), lambda r: r.repeated(down, across))


@register
class Upscale(Hack):
    """Stretch the map. The layers that follow fill it with detail at their usual size.

    Early, it works up to a factor of about 2. Beyond that, a trained GAN fills the picture with a
    regular lattice. For a larger picture, use `output.size`.
    """

    main = "by"
    by: Factors = Field(description="The factor: n, or [x, y]. Fractions work too.")
    mode: Mode = "bilinear"

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        return canvas.moved(lambda z: upscaled(z, self.by, self.mode))


@register
class TileUpscale(Hack):
    """Mix the tiled map with the upscaled one: a large composition made of small ones.

    In a packed grid, classes follow the upscaled map.

    It works early, and best sideways. Later, or with several rows, `min` greys the picture.
    """

    main = "by"
    by: Counts = Field(description="The factor: n, or [x, y].")
    blend: Literal["min", "max", "mean"] = Field("min", description="How each pair becomes one.")
    mode: Mode = "bilinear"

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        return canvas.moved(
            lambda z: Combined(tiled(z, self.by), upscaled(z, self.by, self.mode), self)
        )

    def combine(self, a: Tensor, b: Tensor, at: Patch) -> Tensor:
        if self.blend == "mean":
            return a.lerp_(b, 0.5)
        return torch.minimum(a, b) if self.blend == "min" else torch.maximum(a, b)
