"""Hacks that combine each position with its neighbours. Past the map's edge, the edge repeats."""

import math
from dataclasses import replace
from typing import Annotated, ClassVar, NamedTuple

from pydantic import Field

from ganrecipe.deferred import Tensor, torch
from ganrecipe.hacks.base import Context
from ganrecipe.hacks.filter import Filter
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.selective import Selective
from ganrecipe.hacks.stages import Applied, Patch, Site, scratch
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.resample import blurred
from ganrecipe.specs.settings import Number

Radius = Annotated[Number, Field(ge=0, le=0.5, description="How far, in cells.")]


class _Extreme(NamedTuple):
    """The largest or smallest value within `radius` positions along one dimension."""

    is_largest: bool
    dim: int
    radius: float

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        whole, fraction = math.floor(self.radius), self.radius % 1
        covered = 1  # the run that each value stands for, which can double with each pass
        while covered < 2 * whole + 1:
            step = min(covered, 2 * whole + 1 - covered)
            z, covered = self._pick(z, z, step), covered + step
        if not fraction:
            return z
        near = z.narrow(self.dim, 1, z.shape[self.dim] - 2)
        far = self._pick(z, z, 2)
        far = far if whole else self._pick(far, near, 0)
        return far.lerp_(near, 1 - fraction)

    def _pick(self, a: Tensor, b: Tensor, step: int) -> Tensor:
        length = a.shape[self.dim] - step
        a, b = a.narrow(self.dim, 0, length), b.narrow(self.dim, step, length)
        return (torch.maximum if self.is_largest else torch.minimum)(a, b, out=scratch(a))


class Morphology(Selective):
    """Over a square, across and then down. A radius between two positions blends their results."""

    main = "radius"
    is_largest: ClassVar[bool]
    radius: Radius

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        down, across = (self.radius * cell for cell in canvas.cell)
        site = Site(context.seed)
        wide = _Extreme(self.is_largest, 3, across)
        rows = Applied(canvas.features, wide, site, (0, math.ceil(across)))
        both = Applied(rows, _Extreme(self.is_largest, 2, down), site, (math.ceil(down), 0))
        return replace(canvas, features=both)


@register
class Erode(Morphology):
    """Take each channel's smallest value nearby, so that what it stands for shrinks.

    Early it needs about 0.06, and simplifies the outlines. Late, 0.02 is enough, and more than that
    leaves a flat grey.
    """

    is_largest = False


@register
class Dilate(Morphology):
    """Take each channel's largest value nearby, so that what it stands for spreads.

    Early it needs about 0.06, and simplifies the outlines. Late, 0.02 is enough, and more than that
    leaves soft blocks of colour.
    """

    is_largest = True


@register
class Blur(Selective):
    """Smooth the features. Early, that simplifies the scene and leaves its edges sharp.

    Early it needs about 0.1. In the middle layers a wide blur leaves a fine lattice, and late it is
    an ordinary blur.
    """

    main = "radius"
    radius: Radius = Field(description="The Gaussian's standard deviation, in cells.")

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        down, across = (self.radius * cell for cell in canvas.cell)
        return replace(canvas, features=blurred(blurred(canvas.features, "x", across), "y", down))


@register
class Edges(Filter):
    """Replace each feature by how steeply it changes.

    At full strength it leaves only a texture, except at the last layer, where it embosses. With a
    strength of 0.4 in the middle layers, it roughens the picture and keeps it.
    """

    main = "radius"
    radius: Number = Field(
        0.01, ge=0.0001, le=0.25, description="How far to each side it looks, in cells."
    )

    def reach(self) -> float:
        return self.radius

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        y, x = at.margin
        across = torch.sub(
            z[..., y:-y, 2 * x :], z[..., y:-y, : -2 * x], out=scratch(z[..., y:-y, x:-x])
        )
        down = torch.sub(z[..., 2 * y :, x:-x], z[..., : -2 * y, x:-x], out=scratch(across))
        return across.hypot_(down)
