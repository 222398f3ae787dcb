"""Hacks that change the map's frame and not the size of what is in it."""

from typing import Annotated

from pydantic import Field

from ganrecipe.errors import Invalid
from ganrecipe.hacks.base import Context, Hack
from ganrecipe.hacks.move import EdgeChoice
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.scaling import Counts
from ganrecipe.maps.canvas import Canvas
from ganrecipe.specs.masks import Bounds
from ganrecipe.specs.settings import Number, one_or_both

Margin = Annotated[Number, Field(ge=0, le=1000)]


@register
class Mirror(Hack):
    """Repeat the map, with every second copy reflected.

    It works at every layer. Late, the symmetry is exact.
    """

    main = "by"
    by: Counts = Field((2, 1), description="How many copies: n, or [x, y].")

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        _, y, x, _ = canvas.features.shape
        return canvas.reframed(0, 0, y.size * self.by[1], x.size * self.by[0], "reflect")


@register
class Pad(Hack):
    """Add a border on every side, for the later layers to draw in.

    It works at every layer. Early, the model redraws the border so that it is not an exact
    reflection.
    """

    main = "by"
    by: Annotated[tuple[Margin, Margin], one_or_both(Margin)] = Field(
        description="Its width in cells, to the nearest feature: n, or [x, y]."
    )
    edge: EdgeChoice = "reflect"

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        _, y, x, _ = canvas.features.shape
        top, left = canvas.positions(self.by[1], self.by[0])
        return canvas.reframed(-top, -left, y.size + 2 * top, x.size + 2 * left, self.edge)


@register
class Crop(Hack):
    """Keep a rectangle of the map.

    It works at every layer, and late it is more exact.
    """

    main = "to"
    to: Bounds = Field(description="[left, top, width, height] in cells, to the nearest feature.")

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        (x, y, width, height), frame = self.to, canvas.frame
        if min(x, y) < 0 or x + width > frame.width + 1e-6 or y + height > frame.height + 1e-6:
            raise Invalid(
                f"This reaches outside the map, which is {frame.width:g}×{frame.height:g} cells",
                "Crop less, or pad or pack first.",
            )
        (top, left), (down, across) = canvas.positions(y, x), canvas.positions(height, width)
        return canvas.reframed(top, left, max(down, 1), max(across, 1), "stretch")
