"""Where a hack acts: shapes, smooth noise and painted images, from 0 to 1 at each point."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ganrecipe.geometry import Floats, Frame, Ints
from ganrecipe.maps.mask_images import WHITE, MaskImage
from ganrecipe.maps.randomness import smooth_noise
from ganrecipe.maps.regions import Points, Regions, Shares, soft_step


class Quad(NamedTuple):
    """Four distances in cells: left, top, width and height, or the two ends of a gradient."""

    x: float
    y: float
    width: float
    height: float


class Mask(Regions):
    """A mask moves as regions do: it is the share of a single cell, 0."""

    frame: Frame
    feather: float
    invert: bool

    def cover(self, points: Points) -> Floats:
        raise NotImplementedError

    def shares(self, points: Points) -> Shares:
        return {0: 1 - self.cover(points) if self.invert else self.cover(points)}


class Figure(Mask):
    """A rectangle or an ellipse. Where the map wraps, so does it."""

    bounds: Quad
    is_round: bool

    def cover(self, points: Points) -> Floats:
        (left, top, width, height), frame = self.bounds, self.frame
        x = _apart(points.x * frame.width - (left + width / 2), frame.width, frame.wraps[1])
        y = _apart(points.y * frame.height - (top + height / 2), frame.height, frame.wraps[0])
        if not self.is_round:
            return soft_step(width / 2 - x, self.feather) * soft_step(height / 2 - y, self.feather)
        # The distance to the outline, measured along the ray from the centre.
        radius = np.sqrt((2 * x / width) ** 2 + (2 * y / height) ** 2)
        return soft_step(np.sqrt(x**2 + y**2) * (1 / radius - 1), self.feather)


def _apart(offset: Floats, period: float, wraps: bool) -> Floats:
    return np.abs((offset + period / 2) % period - period / 2 if wraps else offset) + 1e-9


class Gradient(Mask):
    ends: Quad

    def cover(self, points: Points) -> Floats:
        x0, y0, x1, y1 = self.ends
        along = (points.x * self.frame.width - x0) * (x1 - x0)
        along = along + (points.y * self.frame.height - y0) * (y1 - y0)
        return (along / ((x1 - x0) ** 2 + (y1 - y0) ** 2)).clip(0, 1)


class Clouds(Mask):
    """Patches about `scale` cells across, which cover half of the map."""

    scale: float
    seed: int

    def cover(self, points: Points) -> Floats:
        noise = smooth_noise(self.seed, points.y, points.x, self.frame, self.scale)
        return soft_step(noise * self.scale, self.feather)


class Painting(Mask):
    """An image stretched over the map."""

    image: MaskImage

    @cached_property
    def _reductions(self) -> dict[tuple[int, int], Ints]:
        return {}

    def cover(self, points: Points) -> Floats:
        # Averaged down to the map's resolution first, or a thin stroke could fall between points.
        size = min(points.width, self.image.width), min(points.height, self.image.height)
        if size not in self._reductions:
            blur = self.feather / 4 / self.frame.width, self.feather / 4 / self.frame.height
            self._reductions[size] = self.image.reduced(size, blur)
        values = self._reductions[size]
        y, x = (points.y * size[1] - 0.5).clip(0), (points.x * size[0] - 0.5).clip(0)
        top, left = y.astype(int), x.astype(int)
        bottom, right = np.minimum(top + 1, size[1] - 1), np.minimum(left + 1, size[0] - 1)
        upper, lower = (
            (1 - (x - left)) * values[row, left] + (x - left) * values[row, right]
            for row in (top, bottom)
        )
        return (upper + (y - top) * (lower - upper)) / WHITE
