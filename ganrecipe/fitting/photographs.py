"""Reads a photograph as a viewer shows it: upright, in sRGB, and over white."""

from pathlib import Path
from typing import Any

import numpy as np

from ganrecipe.errors import Invalid
from ganrecipe.extras import require
from ganrecipe.images import check_pixels, open_image

_LONGEST = 3072  # pixels, which is the most that any model needs


def read_photograph(path: Path) -> Any:
    """A libvips image of three bands of 8 bits."""
    import pyvips

    try:
        image = _heif(path) if _is_heif(path) else open_image(path, None)
        image = _in_srgb(image).thumbnail_image(_LONGEST, size="down", no_rotate=True)
        image = image.copy_memory().autorot()
        return image.flatten(background=255) if image.hasalpha() else image
    except Invalid:
        raise
    except (pyvips.Error, OSError, ValueError, EOFError, RuntimeError):
        problem = "This picture is damaged, or not an image of a usual kind"
        raise Invalid(problem, "Save it as a JPEG or a PNG.") from None


def _in_srgb(image: Any) -> Any:
    profile = image.get("icc-profile-data") if image.get_typeof("icc-profile-data") else b""
    if profile and (image.bands >= 3 or profile[16:20] == b"GRAY"):
        return image.icc_transform("srgb", embedded=True, depth=8)
    if image.interpretation == "cmyk":  # without a profile, no press can be assumed
        paper = 1 - image[:4] / (255 if image.format == "uchar" else 65535)
        return (255 * paper[:3] * paper[3]).rint().cast("uchar").copy(interpretation="srgb")
    if image.interpretation == "b-w" and image.format == "float":  # where white is 1
        image = (255 * image).rint().cast("uchar")
    return image.colourspace("srgb")


def _is_heif(path: Path) -> bool:
    """By its content, because phones and mail programs rename these to .jpg, and the reverse."""
    with path.open("rb") as file:
        return file.read(12)[4:].startswith((b"ftyphe", b"ftypmif", b"ftypmsf"))


def _heif(path: Path) -> Any:
    """libvips comes without the decoder for these. This one turns the picture upright itself."""
    import pyvips

    file = require("pi_heif", "fit").open_heif(path)
    check_pixels(file.size[0] * file.size[1], 0, path, None)
    levels = np.array(file)  # a copy, because the decoder's own memory goes with `file`
    image = pyvips.Image.new_from_array(levels, interpretation="srgb").copy()
    if profile := file.info.get("icc_profile"):
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return image


def cropped(image: Any, width: int, height: int) -> Any:
    """[height, width, 3], from the image's centre."""
    return image.thumbnail_image(width, height=height, crop="centre").numpy()
