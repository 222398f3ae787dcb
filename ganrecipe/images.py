"""Opens the image files that recipes name, which come from strangers."""

import os
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ganrecipe import limits
from ganrecipe.errors import Invalid
from ganrecipe.memory import PROCESS, require_memory


def open_image(path: Path, memory: int | None) -> Any:
    """A libvips image to be read once, from the top. Only the usual kinds of file are tried."""
    import pyvips

    pyvips.cache_set_max(0)
    for kind in ("png", "jpeg", "tiff", "webp", "gif"):
        with suppress(pyvips.Error):
            load = getattr(pyvips.Image, f"{kind}load_source")
            source = pyvips.Source.new_from_file(os.fsencode(path))
            image = load(source, access="sequential", fail_on="truncated")
            streams = kind not in ("webp", "gif") and not image.get_typeof("interlaced")
            whole = 0 if streams else 8 if kind in ("webp", "gif") else 2 * image.bands
            check_pixels(image.width * image.height, whole, path, memory)
            return image
    return pyvips.Image.new_from_array(_open_with_pillow(path, memory))


def _open_with_pillow(path: Path, memory: int | None) -> Any:
    """libvips reads neither a BMP nor a TIFF in 8-bit Lab."""
    from PIL import Image

    kinds = ["BMP", "TIFF"]
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=kinds) as image:
            check_pixels(image.width * image.height, 12, path, memory)
            if image.mode[0] in "IF":  # grey, in more than 8 bits
                return np.asarray(image)
            return np.asarray(image.convert("RGBA" if image.has_transparency_data else "RGB"))
    except Image.DecompressionBombError:
        raise _too_large() from None


def check_pixels(pixels: int, bytes_each: int, path: Path, memory: int | None) -> None:
    """`bytes_each` is for the kinds of file that have to be decoded whole."""
    if pixels > limits.MASK_PIXELS:
        raise _too_large()
    if bytes_each:
        purpose = f"to read {path.name}, which a plain PNG would not need"
        require_memory(PROCESS + pixels * bytes_each, memory, purpose)


def _too_large() -> Invalid:
    return Invalid("This image has too many pixels", "Save it 4096 pixels wide.")
