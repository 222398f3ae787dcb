"""Where a hack acts: shapes, smooth noise and painted images, from 0 to 1 at each point."""

import io
import warnings
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ganrecipe.errors import Invalid
from ganrecipe.geometry import Floats, Frame
from ganrecipe.maps.randomness import smooth_noise
from ganrecipe.maps.regions import Points, Regions, Shares, soft_step

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ["PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF"]
_LONGEST = 4096  # pixels to which a painted mask is reduced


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

    data: bytes

    @cached_property
    def image(self) -> "Image":
        from PIL import ImageFilter

        image = _decode(self.data)
        if self.feather:  # Pillow blurs only 8 bits
            sigma = self.feather / 4
            radii = sigma * image.width / self.frame.width, sigma * image.height / self.frame.height
            grey = image.point(lambda value: value * 255 + 0.5).convert("L")
            blurred = grey.filter(ImageFilter.GaussianBlur(radii)).convert("F")
            image = blurred.point(lambda value: value / 255)
        return image

    @cached_property
    def _reductions(self) -> dict[tuple[int, int], Floats]:
        return {}

    def cover(self, points: Points) -> Floats:
        from PIL.Image import Resampling

        # Averaged down to the map's resolution first, or a thin stroke could fall between points.
        size = min(points.width, self.image.width), min(points.height, self.image.height)
        if size not in self._reductions:
            self._reductions[size] = np.asarray(self.image.resize(size, Resampling.BOX))
        values = self._reductions[size]
        y, x = (points.y * size[1] - 0.5).clip(0), (points.x * size[0] - 0.5).clip(0)
        top, left = y.astype(int), x.astype(int)
        bottom, right = np.minimum(top + 1, size[1] - 1), np.minimum(left + 1, size[0] - 1)
        upper, lower = (
            values[row, left] + (x - left) * (values[row, right] - values[row, left])
            for row in (top, bottom)
        )
        return upper + (y - top) * (lower - upper)


@lru_cache(maxsize=4)  # as when one mask serves a range of layers, or every frame
def painting(frame: Frame, feather: float, invert: bool, data: bytes) -> Painting:
    _decode(data)  # now, so that `check` reports a bad file
    return Painting(frame, feather, invert, data)


@lru_cache(maxsize=4)
def _decode(data: bytes) -> "Image":
    """Upright, no larger than is useful, and from 0 to 1 in Pillow's mode F."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
            image.draft(None, (_LONGEST, _LONGEST))
            ImageOps.exif_transpose(image, in_place=True)
            return Image.fromarray(_coverage(image).clip(0, 1))
    except (Image.DecompressionBombError, MemoryError):
        raise Invalid("This mask has too many pixels", "Save it 4096 pixels wide.") from None
    except Invalid:
        raise
    except Exception:  # a damaged file can trip the decoders in any way at all
        problem = "This mask is damaged, or not an image of a usual kind"
        raise Invalid(problem, "Save it as a PNG.") from None


def _coverage(image: "Image") -> Floats:
    from PIL.ExifTags import Base

    def reduced(band: "Image", white: int) -> Floats:
        factors = tuple(-(-side // _LONGEST) for side in band.size)
        small = band.reduce((factors[0], factors[1]))
        return np.nan_to_num(np.asarray(small, np.float32)) / np.float32(white)

    if image.mode == "I":
        problem = "This mask's signed or 32-bit integers do not say which value is white"
        raise Invalid(problem, "Save it in 8 or 16 bits, as a PNG.")
    if image.mode[0] in "IF":
        grey = reduced(image.convert("F"), 1 if image.mode == "F" else 65535)
        # A TIFF may count from white, which Pillow undoes only up to 8 bits.
        tags = getattr(image, "tag_v2", {})
        return 1 - grey if tags.get(Base.PhotometricInterpretation) == 0 else grey
    if not image.has_transparency_data:
        return reduced(image.convert("L"), 255)
    grey, alpha = (reduced(band, 255) for band in image.convert("LA").split())
    painted = grey[alpha > 0.5]
    # Strokes on a clear layer count whatever their colour, unless they are light on black.
    is_light_on_black = np.any(painted < 0.1) and np.any(painted > 0.5)
    is_opaque = alpha.min() == 1 or (painted.size > 0.99 * alpha.size and np.ptp(painted) > 0.1)
    return grey * alpha if is_opaque or is_light_on_black else alpha
