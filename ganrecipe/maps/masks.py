"""Where a hack acts: shapes, smooth noise and painted images, from 0 to 1 at each point."""

from functools import cached_property
from typing import NamedTuple

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import HALF_DROP, Frame, Grid, Wrap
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


class Paper(NamedTuple):
    """The part of the canvas that the output keeps."""

    bounds: Quad  # in fractions of the canvas
    proportions: float  # its width over its height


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
        x = points.x * frame.width - (left + width / 2)
        y = points.y * frame.height - (top + height / 2)
        if frame.wraps[1] == HALF_DROP:
            y = y + (x / frame.width).round() * frame.height / 2
        x, y = _apart(x, frame.width, frame.wraps[1]), _apart(y, frame.height, frame.wraps[0])
        if not self.is_round:
            return soft_step(width / 2 - x, self.feather) * soft_step(height / 2 - y, self.feather)
        # The distance to the outline, measured along the ray from the centre.
        radius = torch.sqrt((2 * x / width) ** 2 + (2 * y / height) ** 2)
        return soft_step(torch.sqrt(x**2 + y**2) * (1 / radius - 1), self.feather)


def _apart(offset: Tensor, period: float, wraps: Wrap) -> Tensor:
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
    """An image that lies within `bounds`, which are fractions of the maps when they are joined."""

    image: MaskImage
    grid: Grid  # of those maps
    bounds: Quad
    is_bordered: bool  # with black, or else it goes on as it ends
    levels: tuple[float, float]  # the shades that count as black and as white

    @cached_property
    def _reductions(self) -> dict[tuple[tuple[int, int], Backend], Tensor]:
        return {}

    def cover(self, points: Points) -> Tensor:
        (rows, columns), (left, top, width, height) = self.grid, self.bounds
        y = points.y if rows == 1 else (points.map // columns + points.y) / rows
        x = points.x if columns == 1 else (points.map % columns + points.x) / columns
        y, x = (y - top) / height, (x - left) / width
        black, white = self.levels
        shade = self._shade(y, x, (columns * width, rows * height), points)
        cover = ((shade - black) / (white - black)).clamp_(0, 1)
        if self.is_bordered:
            return cover * (((y - 0.5).abs() <= 0.5) & ((x - 0.5).abs() <= 0.5))
        return cover

    def _shade(self, y: Tensor, x: Tensor, maps: tuple[float, float], points: Points) -> Tensor:
        """At these fractions of the image, which is as wide and as high as this many maps."""
        # Averaged down to the map's resolution first, or a thin stroke could fall between points.
        size = (
            min(max(1, round(maps[0] * points.width)), self.image.width),
            min(max(1, round(maps[1] * points.height)), self.image.height),
        )
        key = size, points.backend
        if key not in self._reductions:
            cells = self.frame.width * maps[0], self.frame.height * maps[1]
            blur = self.feather / 4 / cells[0], self.feather / 4 / cells[1]
            self._reductions[key] = self.image.reduced(size, blur, points.backend)
        x, y = ((at * n - 0.5).clamp_(0, n - 1) for at, n in zip((x, y), size, strict=True))
        rows, columns = _neighbours(y, size[1]), _neighbours(x, size[0])
        corners = ([self._reductions[key][i, j].int() & WHITE for j in columns] for i in rows)
        upper, lower = (left + x.frac().float() * (right - left) for left, right in corners)
        return upper.lerp(lower, y.frac().float()) / WHITE


def _neighbours(at: Tensor, size: int) -> tuple[Tensor, Tensor]:
    return at.long(), (at.long() + 1).clamp_(max=size - 1)
