"""Reads a painted mask, in memory that does not depend on the size of its file.

The picture is laid over black, and acts as much as it is light. Paint of one single shade on a
clear layer counts as white.
"""

import weakref
import zlib
from collections import deque
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.errors import GanrecipeError, Invalid
from ganrecipe.geometry import Ints
from ganrecipe.identity import Node, hash_file
from ganrecipe.images import open_image
from ganrecipe.kernels.backend import Backend

WHITE = 65535

_LONGEST = 4096  # pixels to which a mask is reduced
_WHITES = {"uchar": 255, "ushort": 65535, "float": 1, "double": 1}  # by libvips' sample format
_LUMA = 0.299, 0.587, 0.114
_ONE_SHADE = 0.04  # of white; brushes and file formats vary a colour by a few levels
_VISIBLE = 0.25  # of the most opaque paint; the colour of fainter pixels is mostly rounding

# A mask is decoded once for as long as any plan uses it, and the last few outlive their plans.
_decoded: "weakref.WeakValueDictionary[str, MaskImage]" = weakref.WeakValueDictionary()
_recent: "deque[MaskImage]" = deque(maxlen=2)


class MaskImage(Node):
    """Upright, and from 0 to `WHITE`. Compressed, it is small to keep and to send to a worker."""

    sha256: str
    width: int
    height: int
    compressed: bytes

    def parts(self) -> list[Any]:
        return [self.sha256]

    def __reduce__(self) -> tuple[Any, ...]:
        return MaskImage, (self.sha256, self.width, self.height, self.compressed)

    @cached_property
    def reduced(self) -> Any:
        return lru_cache(maxsize=16)(self._reduced)

    def _reduced(
        self, size: tuple[int, int], blur: tuple[float, float], backend: Backend
    ) -> Tensor:
        """The mask at this width and height, after a blur of these fractions of its sides.

        Its 16 bits are held as signed numbers, because torch can do little with unsigned ones.
        """
        from PIL import Image, ImageFilter

        levels = np.frombuffer(zlib.decompress(self.compressed), np.uint16).reshape(-1, self.width)
        if any(blur):  # Pillow blurs only 8 bits
            radii = blur[0] * self.width, blur[1] * self.height
            grey = Image.fromarray(_EIGHT_BITS[levels]).filter(ImageFilter.GaussianBlur(radii))
            levels = np.asarray(grey) * np.uint16(257)
        if size != (self.width, self.height):
            levels = np.asarray(Image.fromarray(levels).resize(size, Image.Resampling.BOX))
        return backend.tensor(levels.astype(np.int16), torch.int16)


_EIGHT_BITS = ((np.arange(WHITE + 1) + 128) // 257).astype(np.uint8)


def read_mask(path: Path, sha256: str, memory: int | None = None) -> MaskImage:
    """`memory` is the bound on the process."""
    mask = _decoded.get(sha256)
    if mask is None:
        levels = _decode(path, memory)
        if hash_file(path) != sha256:
            raise GanrecipeError(f"{path} changed while it was in use. Run this again.")
        mask = MaskImage(sha256, levels.shape[1], len(levels), zlib.compress(levels.tobytes(), 1))
        _decoded[sha256] = mask
        _recent.append(mask)
    return mask


def _decode(path: Path, memory: int | None) -> Ints:
    import pyvips

    try:
        image = open_image(path, memory)
        across, down = (-(-side // _LONGEST) for side in (image.width, image.height))
        small = (_over_black(image) * WHITE).rint().cast("ushort").shrink(across, down, ceil=True)
        small = small.copy_memory().autorot()
        return _counting_one_shade_as_white(small).numpy().reshape(small.height, small.width)
    except Invalid:
        raise
    except (pyvips.Error, OSError, ValueError):
        problem = "This mask is damaged, or not an image of a usual kind"
        raise Invalid(problem, "Save it as a PNG.") from None


def _over_black(image: Any) -> Any:
    """Its lightness over black from 0 to 1, and in a second band its opacity if it has any."""
    if image.interpretation in ("lab", "labq", "labs"):
        image = image.colourspace("srgb")
    if image.format not in _WHITES:
        problem = "This mask's signed or 32-bit integers do not say which value is white"
        raise Invalid(problem, "Save it in 8 or 16 bits, as a PNG.")
    white = _WHITES[image.format]
    count = 4 if image.interpretation == "cmyk" else 3 if image.bands >= 3 else 1
    grey = image[0] if count == 1 else image[:3].recomb([list(_LUMA)])
    if count == 4:
        grey = (white - grey) * (white - image[3]) / white
    grey = (grey > 0).ifthenelse(grey, 0).clamp() if white == 1 else grey.rint() / white
    if image.bands == count:
        return grey
    opacity = (image[count] / white).clamp()
    return (grey * opacity).bandjoin(opacity)


def _counting_one_shade_as_white(image: Any) -> Any:
    if image.bands == 1:
        return image
    light, opacity = image.bandsplit()
    if opacity.min() > WHITE * (1 - _ONE_SHADE):  # it is not a clear layer
        return light
    shade, is_painted = light / opacity, opacity > _VISIBLE * opacity.max()
    lightest, darkest = is_painted.ifthenelse(shade, 0).max(), is_painted.ifthenelse(shade, 1).min()
    return opacity if lightest - darkest <= _ONE_SHADE else light
