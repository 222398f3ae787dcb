"""Hacks that move the map within its frame."""

import math
from typing import Annotated, Literal

from pydantic import Field

from ganrecipe.deferred import torch
from ganrecipe.geometry import Frame
from ganrecipe.hacks.move import Move, Place
from ganrecipe.hacks.registry import register
from ganrecipe.maps.randomness import derive_seed, phases, smooth_noise
from ganrecipe.maps.sampling import Coordinates
from ganrecipe.specs.masks import Scale
from ganrecipe.specs.settings import Distance, Number, Phase, one_or_both

Offset = Annotated[tuple[Distance, Distance], one_or_both(Distance)]
Magnification = Annotated[Number, Field(ge=1 / 16, le=1000)]


class AboutCentre(Move):
    centre: Offset | None = Field(None, description="[x, y] in cells; by default the map's middle.")

    def pivot(self, frame: Frame) -> tuple[float, float]:
        return self.centre or (frame.width / 2, frame.height / 2)


@register
class Translate(Move):
    """Slide the map.

    It works at every layer.
    """

    main = "by"
    by: Offset = Field(description="[x, y] in cells, to the right and down.")

    def source(self, x: Coordinates, y: Coordinates, frame: Frame, seed: int) -> Place:
        return x - self.by[0], y - self.by[1]


@register
class Rotate(AboutCentre):
    """Turn the map. Early, the model redraws what it finds upright; late, the picture turns."""

    main = "angle"
    angle: Number = Field(description="In degrees, anticlockwise.")

    def source(self, x: Coordinates, y: Coordinates, frame: Frame, seed: int) -> Place:
        (cx, cy), angle = self.pivot(frame), math.radians(self.angle)
        cos, sin = math.cos(angle), math.sin(angle)
        return (cx + cos * (x - cx)) - sin * (y - cy), (cy + sin * (x - cx)) + cos * (y - cy)


@register
class Zoom(AboutCentre):
    """Magnify the map within its frame, or shrink it.

    Early, the textures keep their size. Late, the picture is magnified and grows soft.
    """

    main = "by"
    by: Annotated[tuple[Magnification, Magnification], one_or_both(Magnification)] = Field(
        description="The factor: n, or [x, y]. Below 1 zooms out."
    )

    def source(self, x: Coordinates, y: Coordinates, frame: Frame, seed: int) -> Place:
        cx, cy = self.pivot(frame)
        return cx + (x - cx) / self.by[0], cy + (y - cy) / self.by[1]


@register
class Flip(Move):
    """Reverse the map.

    It works at every layer. Turned upside down early, the scene is partly redrawn.
    """

    main = "axis"
    axis: Literal["x", "y", "both"] = Field("x", description="x swaps left and right.")

    def source(self, x: Coordinates, y: Coordinates, frame: Frame, seed: int) -> Place:
        return (
            x if self.axis == "y" else frame.width - x,
            y if self.axis == "x" else frame.height - y,
        )


@register
class Warp(Move):
    """Push the map about smoothly, at random.

    It works at every layer. Early it changes the outlines, and late it bends the textures too.
    """

    main = "amount"
    amount: Number = Field(ge=-4, le=4, description="About the longest push, in cells.")
    scale: Scale = Field(0.25, description="The size of a swirl, in cells.")
    phase: Phase = 0

    def source(self, x: Coordinates, y: Coordinates, frame: Frame, seed: int) -> Place:
        if not torch.is_tensor(x):
            x, y = self.source(torch.as_tensor(x), torch.as_tensor(y), frame, seed)
            return x.numpy(), y.numpy()
        down, across = y / frame.height, x / frame.width
        for each, weight in phases(seed, self.phase):
            dx, dy = (
                smooth_noise(derive_seed(each, a), down, across, frame, self.scale) for a in "xy"
            )
            x, y = x + weight * self.amount * dx, y + weight * self.amount * dy
        return x, y

    def straying(self, spacing: float, frame: Frame) -> float:
        """The noise is within ±2, and its curvature within 8, so a line misses it by spacing²."""
        apart = 0.75 * min(self.scale, frame.width / 2, frame.height / 2)  # the knots, at least
        return math.sqrt(2) * abs(self.amount) * min(4, (spacing / apart) ** 2)  # for two phases
