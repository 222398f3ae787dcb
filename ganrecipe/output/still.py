"""Renders a plan to a picture file, or to an image in memory."""

from pathlib import Path
from typing import TYPE_CHECKING

from ganrecipe import files
from ganrecipe.engine.drawing import Drawing, Pixels
from ganrecipe.engine.memory import trim
from ganrecipe.errors import Invalid, UsageError
from ganrecipe.output import spool
from ganrecipe.output.encode import encode, encoder_memory
from ganrecipe.output.fingerprint import fingerprint
from ganrecipe.output.painter import Job, Painter, into_array
from ganrecipe.output.provenance import record
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import progress_bar, tell
from ganrecipe.recipe.output import format_of

if TYPE_CHECKING:
    from PIL.Image import Image

_JPEG_XMP = 60_000  # bytes; libvips drops a larger packet


def to_image(plan: Plan, painter: Painter) -> "Image":
    from PIL import Image

    drawing = painter.drawing(plan)
    drawing.check_memory(afterwards=7 * drawing.box.area)  # the array, and Pillow's copy of it
    finished: list[Pixels] = []
    with progress_bar("Drawing", drawing.box.area) as progress:
        painter.paint([into_array(drawing, finished.append)], progress)
    return Image.fromarray(finished[0])


def to_file(plan: Plan, painter: Painter, path: Path, metadata: bool = True) -> None:
    """Replaces `path` in one step at the end. Run again after an interruption, it resumes."""
    picture = PictureFile(painter.drawing(plan), path, metadata)
    area = picture.drawing.box.area
    with spool.workspace(path) as folder:
        spool.forget_other_work(folder, {picture.key})
        job = picture.job(folder)
        left = sum(block.area for block in job.blocks)
        spool.check_space(folder, (left + area) * 3 * job.bits // 8)  # the spool, and the file
        if left < area:
            tell(f"Resuming {path}: {1 - left / area:.0%} was drawn already.")
        with progress_bar(path.name, area, area - left) as progress:
            painter.paint([job], progress)


class PictureFile:
    """A file to be written. Making one raises whatever would prevent that."""

    def __init__(self, drawing: Drawing, path: Path, metadata: bool) -> None:
        self.drawing, self.path = drawing, path
        plan, box, kind = drawing.plan, drawing.box, format_of(path)
        try:
            kind.check(box.x.length, box.y.length, plan.output.bits)
        except Invalid as fault:
            raise UsageError(f"Cannot write {path}: {fault}") from None
        self.output = plan.output.model_copy(update={"format": kind.name})
        drawing.check_memory(afterwards=encoder_memory(self.output, box))
        self.key = fingerprint(plan, drawing.options)
        self.xmp = record(plan, drawing.options).as_xmp() if metadata else b""
        if kind.name == "jpeg" and len(self.xmp) > _JPEG_XMP:
            raise UsageError(
                f"This recipe is too large for {path} to carry. Use png, webp or tiff, or leave it"
                " out with --no-metadata."
            )

    def job(self, folder: Path) -> Job:
        """Draws what is not in `folder` yet, and then writes the file."""
        box, bits = self.drawing.box, self.output.bits
        pixels = spool.Spool(folder / self.key, box, bits)

        def finish() -> None:
            if encoder_memory(self.output, box) > 10**7:
                trim()
            encode(pixels.pixels, box, self.output, self.xmp, folder / "encoding")
            files.promote(folder / "encoding", self.path)

        return Job(self.drawing, pixels.missing(self.drawing.blocks), bits, pixels.write, finish)
