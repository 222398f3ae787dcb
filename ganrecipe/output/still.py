"""Renders a plan to a picture file, or to an image in memory."""

import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ganrecipe import files
from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.resident import trim
from ganrecipe.errors import Invalid, UsageError
from ganrecipe.output import spool
from ganrecipe.output.encode import encode, encoder_memory
from ganrecipe.output.progress import progress_bar
from ganrecipe.recipe.output import FORMATS, Output

if TYPE_CHECKING:
    from PIL.Image import Image


def to_image(drawing: Drawing) -> "Image":
    from PIL import Image

    box = drawing.box
    drawing.check_memory(afterwards=7 * box.area)  # the array, and Pillow's copy of it
    pixels = np.empty((box.y.length, box.x.length, 3), np.uint8)
    with progress_bar("Drawing", box.area) as progress:
        for block, part in drawing.draw(drawing.blocks, 8, progress):
            pixels[block.within(box)[1:]] = part
    return Image.fromarray(pixels)


def to_file(drawing: Drawing, path: Path, tell: Callable[[str], None]) -> None:
    """Replaces `path` in one step at the end. Run again after an interruption, it resumes."""
    box, output = drawing.box, output_for(drawing, path)
    drawing.check_memory(afterwards=encoder_memory(output, box))
    key = _key(drawing, output)
    with spool.workspace(path) as folder:
        spool.forget_other_work(folder, key)
        pixels = spool.Spool(folder / key, box, output.bits)
        blocks = pixels.missing(drawing.blocks)
        left = sum(block.area for block in blocks)
        spool.check_space(folder, (left + box.area) * pixels.pixel_bytes)  # spool, and file
        if left < box.area:
            tell(f"Resuming {path}: {1 - left / box.area:.0%} was drawn already.")
        with progress_bar(path.name, box.area, box.area - left) as progress:
            for block, part in drawing.draw(blocks, output.bits, progress):
                pixels.write(block, part)
        if encoder_memory(output, box) > 10**7:
            trim()
        encode(pixels.pixels, box, output, folder / "encoding")
        files.promote(folder / "encoding", path)


def output_for(drawing: Drawing, path: Path) -> Output:
    """The recipe's output, in the format that the file's name asks for."""
    kinds = {suffix: kind for kind in FORMATS.values() for suffix in kind.suffixes}
    kind, output = kinds.get(path.suffix.lower()), drawing.plan.output
    if kind is None or path.is_dir():
        raise UsageError(f"Cannot write {path}. Name a file that ends in {', '.join(kinds)}.")
    try:
        kind.check(drawing.box.x.length, drawing.box.y.length, output.bits)
    except Invalid as fault:
        raise UsageError(f"Cannot write {path}: {fault}") from None
    return output.model_copy(update={"format": kind.name})


def _key(drawing: Drawing, output: Output) -> str:
    plan = drawing.plan
    parts = plan.key, plan.model.weights.file.sha256, drawing.box, drawing.backend.dtype
    return hashlib.sha256(repr((*parts, output.bits, version("ganrecipe"))).encode()).hexdigest()[
        :24
    ]
