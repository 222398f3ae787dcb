"""Where a hack acts: shapes, smooth noise and painted images, from 0 to 1 at each point."""

from functools import cached_property
from typing import NamedTuple

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Frame
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.mask_images import WHITE, MaskImage
from ganrecipe.maps.points import Points, soft_step
from ganrecipe.maps.randomness import smooth_noise
from ganrecipe.maps.regions import Regions, Shares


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

    def cover(self, points: Points) -> Tensor:
        raise NotImplementedError

    def shares(self, points: Points) -> Shares:
        cover = self.cover(points).float()
        return Shares.of(points.everywhere(0), 1 - cover if self.invert else cover)


class Figure(Mask):
    """A rectangle or an ellipse. Where the map wraps, so does it."""

    bounds: Quad
    is_round: bool

    def cover(self, points: Points) -> Tensor:
        (left, top, width, height), frame = self.bounds, self.frame
        x = _apart(points.x * frame.width - (left + width / 2), frame.width, frame.wraps[1])
        y = _apart(points.y * frame.height - (top + height / 2), frame.height, frame.wraps[0])
        if not self.is_round:
            return soft_step(width / 2 - x, self.feather) * soft_step(height / 2 - y, self.feather)
        # The distance to the outline, measured along the ray from the centre.
        radius = torch.sqrt((2 * x / width) ** 2 + (2 * y / height) ** 2)
        return soft_step(torch.sqrt(x**2 + y**2) * (1 / radius - 1), self.feather)


def _apart(offset: Tensor, period: float, wraps: bool) -> Tensor:
    return torch.abs((offset + period / 2) % period - period / 2 if wraps else offset) + 1e-9


class Gradient(Mask):
    ends: Quad

    def cover(self, points: Points) -> Tensor:
        x0, y0, x1, y1 = self.ends
        along = (points.x * self.frame.width - x0) * (x1 - x0)
        along = along + (points.y * self.frame.height - y0) * (y1 - y0)
        return (along / ((x1 - x0) ** 2 + (y1 - y0) ** 2)).clip(0, 1)


class Clouds(Mask):
    """Patches about `scale` cells across, which cover half of the map."""

    scale: float
    seed: int

    def cover(self, points: Points) -> Tensor:
        noise = smooth_noise(self.seed, points.y, points.x, self.frame, self.scale)
        return soft_step(noise * self.scale, self.feather)


class Painting(Mask):
    """An image stretched over the map."""

    image: MaskImage

    @cached_property
    def _reductions(self) -> dict[tuple[tuple[int, int], Backend], Tensor]:
        return {}

    def cover(self, points: Points) -> Tensor:
        # Averaged down to the map's resolution first, or a thin stroke could fall between points.
        size = min(points.width, self.image.width), min(points.height, self.image.height)
        key = size, points.backend
        if key not in self._reductions:
            blur = self.feather / 4 / self.frame.width, self.feather / 4 / self.frame.height
            self._reductions[key] = self.image.reduced(size, blur, points.backend)
        y, x = (points.y * size[1] - 0.5).clamp_(min=0), (points.x * size[0] - 0.5).clamp_(min=0)
        rows, columns = _neighbours(y, size[1]), _neighbours(x, size[0])
        corners = ([self._reductions[key][i, j].int() & WHITE for j in columns] for i in rows)
        upper, lower = (left + x.frac().float() * (right - left) for left, right in corners)
        return upper.lerp(lower, y.frac().float()) / WHITE


def _neighbours(at: Tensor, size: int) -> tuple[Tensor, Tensor]:
    return at.long(), (at.long() + 1).clamp_(max=size - 1)
