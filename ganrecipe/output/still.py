"""Renders a plan to a picture file, or to one for each of its panels."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.trimming import trim
from ganrecipe.errors import Invalid, UsageError
from ganrecipe.geometry import Box
from ganrecipe.identity import digest
from ganrecipe.output import partial
from ganrecipe.output.encode import encode, encoder_memory
from ganrecipe.output.record import PackedRecord
from ganrecipe.output.recording import Recorder
from ganrecipe.output.target import Seal, Target
from ganrecipe.plan.panels import panels
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import progress_bar, tell
from ganrecipe.recipe.output import Output, Profile, format_of
from ganrecipe.render.executor import Job
from ganrecipe.render.renderer import Renderer


def settings_for(path: Path, box: Box, output: Output, profile: Profile | None = None) -> Output:
    """`output` in the format that the file's name says, if that can hold the picture."""
    kind = format_of(path)
    try:
        kind.check(box.x.length, box.y.length, output.bits, profile)
    except Invalid as fault:
        raise UsageError(f"Cannot write {path}: {fault}") from None
    return output.model_copy(update={"format": kind.name})


class _Part(NamedTuple):
    box: Box
    record: PackedRecord
    target: Target


class PictureFile:
    """Panels are cut from one drawing, so that their overlaps are the same to the last bit."""

    def __init__(
        self, plan: Plan, renderer: Renderer, recorder: Recorder, path: Path, kind: str, force: bool
    ) -> None:
        self.plan, self.renderer, self.path, self.box = plan, renderer, path, renderer.box(plan)
        self.profile = profile = plan.loaded.profile
        boxes = [self.box] if renderer.options.region else panels(self.box, plan.output)
        for box in boxes:
            self.output = settings_for(path, box, plan.output, profile)
        self.identity = renderer.identity(plan)
        self._parts = []
        for box, name in zip(boxes, _numbered(path, len(boxes)), strict=True):
            record = recorder.of_picture(plan, box)
            work = digest(self.identity, box, self.output, record, profile and profile.sha256)
            self._parts.append(_Part(box, record, Target(name, Seal(kind, work), force)))

    @property
    def targets(self) -> list[Target]:
        return [part.target for part in self._parts]

    @cached_property
    def drawing(self) -> Drawing:
        return self.renderer.prepare(self.plan, afterwards=encoder_memory(self.output, self.box))

    def write(self) -> None:
        """Replaces the file in one step at the end. Run again after an interruption, it resumes."""
        path, area = self.path, self.box.area
        for target in self.targets:
            target.check()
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
            draft = folder / "encoding"
            for part, (xmp, attachment), target in self._parts:
                encode(
                    drawn.pixels, self.box, self.output, xmp, draft, channels, part, self.profile
                )
                target.replace_with(draft, attachment)

        blocks = drawn.missing(self.drawing.blocks)
        return Job(self.drawing, blocks, drawn.write, finish, self.output.bits)


def _numbered(path: Path, count: int) -> list[Path]:
    """The count is in each name, so that the panels of another division cannot be mixed in."""
    names = (f"{path.stem}-{n:0{len(str(count))}}-of-{count}" for n in range(1, count + 1))
    return [path] if count == 1 else list(map(path.with_stem, names))
