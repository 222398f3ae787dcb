"""Renders an animation. Frames go through the disk, so memory is flat and a render resumes."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from ganrecipe.engine.drawing import opaque
from ganrecipe.engine.trimming import trim
from ganrecipe.errors import UsageError
from ganrecipe.extras import require
from ganrecipe.identity import Dependency, digest
from ganrecipe.loading.work import Work
from ganrecipe.output import partial, video
from ganrecipe.output.soundtrack import from_frame
from ganrecipe.output.still import PictureFile
from ganrecipe.output.target import Seal, Target, read_seal, refusal
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import progress_bar, tell
from ganrecipe.recipe.animation import Animation
from ganrecipe.render.executor import Job
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.saving import Saving

_SUFFIXES = ".mp4", ".mov", ".mkv", ".gif", ".webp", ".png"


class Film:
    """Every frame is checked, and every file that would be replaced, before any is drawn."""

    def __init__(
        self, work: Work, renderer: Renderer, saving: Saving, frames: range, path: Path
    ) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise UsageError(f"Cannot write {path}. An animation ends in {', '.join(_SUFFIXES)}.")
        self.work, self.renderer, self.saving = work, renderer, saving
        self.frames, self.path, self.kind = frames, path, path.suffix.lower()[1:]
        self.first = work.plan(frames[0])
        self.box = renderer.box(self.first)
        self.recorder = saving.recorder(work, renderer.options)
        work.check_video(self.first, self.box, self.kind)

    @property
    def paths(self) -> list[Path]:
        """Its own, and that of any master of another kind."""
        animation = self.work.document.animation
        master = animation.master if animation else None
        has_master = master not in (None, self.kind)
        return [self.path, self.path.with_suffix(f".{master}")] if has_master else [self.path]

    def write(self, skips: bool) -> bool:
        """Whether anything had to be drawn."""
        animation = self.work.document.animation
        if self.kind == "png" and animation and animation.master:
            raise UsageError("A master goes beside a video. Remove `master`, or write an MP4.")
        return self._write_pictures(skips) if self.kind == "png" else self._write_video(skips)

    def _write_video(self, skips: bool) -> bool:
        identities, dependencies = {}, dict[Dependency, None]()
        for number, plan in self._checked():
            identities[number] = self.renderer.identity(plan)
            dependencies |= dict.fromkeys(plan.loaded.dependencies())
        part = (
            (self.frames.start, self.frames.stop) if len(self.frames) < self.work.frames else None
        )
        record = self.recorder.of_many(self.first, dependencies, frames=part)
        sounds = [each for each in dependencies if each.kind == "audio"]
        due = list(self._videos(digest(identities, self.first.output, record, sounds), skips))
        if not due:
            return False
        require("av", "video")
        self.renderer.prepare(self.first, afterwards=video.encoder_memory(self.box, self.kind))
        with partial.workspace(self.path) as folder:
            masters = sum(animation.format in ("mov", "mkv") for _, animation in due)
            self._draw(identities, folder, encoded_share=0.25 + 0.75 * masters)
            self.renderer.cache = None
            trim()
            for target, animation in due:
                frames = (self._drawn(folder, each).whole() for each in identities.values())
                sound, draft = self.work.document.sound, folder / "encoding"
                samples = from_frame(sound, self.frames.start) if sound else None
                video.encode_video(frames, self.box, animation, self.first.output, draft, samples)
                target.replace_with(draft, record.attachment)
        return True

    def _checked(self) -> Iterator[tuple[int, Plan]]:
        with progress_bar("Checking the frames", len(self.frames)) as progress:
            for each in self.work.plans(self.frames):
                yield each
                progress(1)

    def _videos(self, contents: str, skips: bool) -> Iterator[tuple[Target, Animation]]:
        """The video and any master, if they are to be written, each with its own format."""
        animation = self.work.document.animation
        assert animation
        for path in self.paths:
            own = animation.model_copy(update={"format": path.suffix.lower()[1:]})
            target = Target(path, Seal("video", digest(contents, own)), self.saving.force)
            self.saving.spare_inputs(path, self.work)
            self.saving.claim(path, self.work)
            if not (skips and target.is_current()):
                target.check()
                yield target, own

    def _draw(self, identities: dict[int, str], folder: Path, encoded_share: float) -> None:
        """`encoded_share` is the size of the finished files, against that of the raw frames."""
        frames = {each: number for number, each in identities.items()}  # equal ones are drawn once
        partial.forget_other_work(folder, set(frames))
        begun = sum(self._drawn(folder, each).journal.exists() for each in frames)
        needed = len(frames) - begun + int(len(self.frames) * encoded_share)
        partial.check_space(folder, 3 * self.box.area * needed)
        if begun:
            tell(f"Resuming {self.path}: {begun} of {len(frames)} frames were begun already.")
        self._share()
        with progress_bar(self.path.name, len(frames) * self.box.area) as progress:

            def job(identity: str) -> Job:
                drawing = self.renderer.prepare(self.work.plan(frames[identity]))
                drawn = self._drawn(folder, identity)
                blocks = drawn.missing(drawing.blocks)
                progress(self.box.area - sum(block.area for block in blocks))
                return Job(
                    drawing, blocks, lambda block, pixels: drawn.write(block, opaque(pixels))
                )

            self.renderer.run(map(job, frames), progress)

    def _drawn(self, folder: Path, identity: str) -> partial.PartialPicture:
        return partial.PartialPicture(folder / identity, self.box, bits=8)

    def _share(self) -> None:
        """A few frames, at uneven intervals, show which layers hold still."""
        spread = (self.frames[step * (len(self.frames) - 1) // 7] for step in (0, 2, 3, 7))
        self.renderer.share(map(self.work.plan, spread))

    def _write_pictures(self, skips: bool) -> bool:
        """x.png becomes x-0000.png, x-0001.png and so on. Those that are up to date are kept."""
        targets = {n: self._picture(n, plan).targets[0] for n, plan in self._checked()}
        due = {n: target for n, target in targets.items() if not (skips and target.is_current())}
        surplus = list(self._surplus())
        for path in [*(target.path for target in due.values()), *surplus]:
            self.saving.spare_inputs(path, self.work)
        self.saving.claim(targets[self.frames[0]].path, self.work)
        for target in due.values():
            target.check()
        if due:
            self._draw_pictures(list(due))
        for path in surplus:
            path.unlink()
        return bool(due or surplus)

    def _draw_pictures(self, frames: list[int]) -> None:
        self._share()
        with partial.workspace(self.path) as folder:
            size = 3 * self.box.area * self.first.output.bits // 8
            partial.check_space(folder, size * len(frames))

            def job(number: int) -> Job:
                own = folder / str(number)  # two frames in flight may be equal
                own.mkdir(exist_ok=True)
                drawn = self._picture(number, self.work.plan(number)).job(own)

                def finish() -> None:
                    drawn.finish()
                    partial.forget_other_work(own, set())

                return drawn._replace(finish=finish)

            with progress_bar(self.path.name, len(frames) * self.box.area) as progress:
                self.renderer.run(map(job, frames), progress)

    def _picture(self, number: int, plan: Plan) -> PictureFile:
        path, force = self._numbered(number), self.saving.force
        return PictureFile(plan, self.renderer, self.recorder, path, "frame", force)

    def _numbered(self, frame: int) -> Path:
        digits = max(4, len(str(self.work.frames - 1)))
        return self.path.with_stem(f"{self.path.stem}-{frame:0{digits}}")

    def _surplus(self) -> Iterator[Path]:
        """The frames of an earlier, longer render, which an editor would import with these."""
        following = map(self._numbered, itertools.count(self.work.frames))
        imported = set(itertools.takewhile(Path.is_file, following))
        pattern = re.compile(rf"{re.escape(self.path.stem)}-([0-9]{{4,6}}){self.path.suffix}")
        for path in sorted(self.path.parent.glob("*")):
            found = pattern.fullmatch(path.name)
            if not found or (
                int(found[1]) < self.work.frames and path == self._numbered(int(found[1]))
            ):
                continue
            seal = read_seal(path)
            if (seal and seal.kind == "frame") or (path in imported and self.saving.force):
                yield path
            elif path in imported:
                raise refusal(path, "would follow the last frame, and is not as ganrecipe wrote it")
