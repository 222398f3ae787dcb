"""Renders a plan to a picture file."""

from functools import cached_property
from pathlib import Path

from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.trimming import trim
from ganrecipe.errors import Invalid, UsageError
from ganrecipe.geometry import Box
from ganrecipe.identity import digest
from ganrecipe.output import partial
from ganrecipe.output.encode import encode, encoder_memory
from ganrecipe.output.recording import Recorder
from ganrecipe.output.target import Seal, Target
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import progress_bar, tell
from ganrecipe.recipe.output import Output, format_of
from ganrecipe.render.executor import Job
from ganrecipe.render.renderer import Renderer


def settings_for(path: Path, box: Box, output: Output) -> Output:
    """`output` in the format that the file's name says, if that can hold the picture."""
    kind = format_of(path)
    try:
        kind.check(box.x.length, box.y.length, output.bits)
    except Invalid as fault:
        raise UsageError(f"Cannot write {path}: {fault}") from None
    return output.model_copy(update={"format": kind.name})


class PictureFile:
    def __init__(
        self, plan: Plan, renderer: Renderer, recorder: Recorder, path: Path, kind: str, force: bool
    ) -> None:
        self.plan, self.renderer, self.box = plan, renderer, renderer.box(plan)
        self.output = settings_for(path, self.box, plan.output)
        self.identity = renderer.identity(plan)
        self.record = recorder.of_picture(plan)
        self.target = Target(
            path, Seal(kind, digest(self.identity, self.output, self.record)), force
        )

    @cached_property
    def drawing(self) -> Drawing:
        return self.renderer.prepare(self.plan, afterwards=encoder_memory(self.output, self.box))

    def write(self) -> None:
        """Replaces the file in one step at the end. Run again after an interruption, it resumes."""
        path, area = self.target.path, self.box.area
        self.target.check()
        _ = self.drawing  # which may be refused, and should then leave no folder behind
        with partial.workspace(path) as folder:
            partial.forget_other_work(folder, {self.identity})
            job = self.job(folder)
            left = sum(block.area for block in job.blocks)
            partial.check_space(folder, (left + area) * 3 * job.bits // 8)  # raw, and encoded
            if left < area:
                tell(f"Resuming {path}: {1 - left / area:.0%} was drawn already.")
            with progress_bar(path.name, area, area - left) as progress:
                self.renderer.run([job], progress)

    def job(self, folder: Path) -> Job:
        """Draws what is not in `folder` yet, and then writes the file."""
        channels = self.plan.picture.shape.channels
        drawn = partial.PartialPicture(folder / self.identity, self.box, self.output.bits, channels)

        def finish() -> None:
            if encoder_memory(self.output, self.box) > 10**7:
                trim()
            encode(
                drawn.pixels, self.box, self.output, self.record.xmp, folder / "encoding", channels
            )
            self.target.replace_with(folder / "encoding", self.record.attachment)

        blocks = drawn.missing(self.drawing.blocks)
        return Job(self.drawing, blocks, drawn.write, finish, self.output.bits)
