"""Streams raw pixels into a PNG, JPEG, WebP or TIFF."""

from pathlib import Path
from typing import Any

from ganrecipe.engine.drawing import Pixels
from ganrecipe.errors import GanrecipeError
from ganrecipe.geometry import Box
from ganrecipe.output.trailer import png_chunk
from ganrecipe.recipe.output import Output, Profile

_PNG_HEADER = 33  # bytes of the signature and IHDR
_CLASSIC_TIFF = 4 * 10**9  # bytes of pixels that are sure to fit under its 4 GiB of offsets


def encode(
    pixels: Path | Pixels,
    box: Box,
    output: Output,
    xmp: bytes,
    path: Path,
    channels: int = 3,
    part: Box | None = None,
    profile: Profile | None = None,
) -> None:
    """`pixels` is an array, or a file of raw rows. They fill `box`, of which `part` is saved."""
    import pyvips

    pyvips.cache_set_max(0)  # it would keep files open, and take a rewritten one for the old one
    sample, space = ("uchar", "srgb") if output.bits == 8 else ("ushort", "rgb16")
    per_mm = (output.resolution or 72) / 25.4
    try:
        size = box.x.length, box.y.length, channels
        if isinstance(pixels, Path):
            image = pyvips.Image.rawload(str(pixels), *size, format=sample)
        else:
            image = pyvips.Image.new_from_memory(pixels.data, *size, sample)
        image = image.copy(interpretation=space, xres=per_mm, yres=per_mm)
        _, rows, columns = (part or box).shifted(-box.y.start, -box.x.start)
        image = image.crop(columns.start, rows.start, columns.length, rows.length)
        if channels == 4 and (output.format == "jpeg" or (profile and profile.space == "CMYK")):
            image = image.flatten(background=2**output.bits - 1)
        image = profile.converted(image) if profile else image
        settings = _settings(output, image.bands * image.width * image.height * output.bits // 8)
        settings["profile"] = str(profile.path) if profile else "srgb"
        if xmp and output.format == "png":
            return _save_png(image, xmp, path, settings)
        if xmp:
            image.set_type(pyvips.GValue.blob_type, "xmp-data", xmp)
        getattr(image, f"{output.format}save")(str(path), **settings)
    except pyvips.Error as error:
        path.unlink(missing_ok=True)
        reason = error.detail.strip().partition("\n")[0]
        raise GanrecipeError(
            f"Could not write the {output.format} file ({reason}).\nMake sure that the disk has"
            " room, then run this again: the pixels that were drawn are kept."
        ) from None


def _save_png(image: Any, xmp: bytes, path: Path, settings: dict[str, Any]) -> None:
    """libvips would compress the XMP as Latin-1 text, and the standard asks for plain iTXt."""
    import pyvips

    chunk = png_chunk(b"XML:com.adobe.xmp" + bytes(5) + xmp, b"iTXt")
    with path.open("wb+", buffering=0) as file:
        file.seek(len(chunk))
        image.pngsave_target(pyvips.Target.new_to_descriptor(file.fileno()), **settings)
        file.seek(len(chunk))
        header = file.read(_PNG_HEADER)
        file.seek(0)
        file.write(header + chunk)


def _settings(output: Output, size: int) -> dict[str, Any]:
    settings: dict[str, dict[str, Any]] = {
        "png": {"compression": 3, "filter": "up"},
        "jpeg": {"Q": output.quality},
        "webp": {"Q": output.quality, "smart_subsample": True},
        "tiff": {"compression": "deflate", "resunit": "inch", "bigtiff": size > _CLASSIC_TIFF},
    }
    return settings[output.format]


def encoder_memory(output: Output, box: Box) -> int:
    """In bytes. WebP's encoder cannot stream; the others hold some hundreds of rows."""
    return 20 * box.area if output.format == "webp" else 200 * output.bits * box.x.length
