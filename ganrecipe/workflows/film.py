"""Renders an animation. Frames go through the disk, so memory is flat and a render resumes."""

from pathlib import Path

from ganrecipe import files
from ganrecipe.engine.drawing import region_of
from ganrecipe.extras import require
from ganrecipe.output import spool
from ganrecipe.output.fingerprint import digest, fingerprint
from ganrecipe.output.painter import Job, Painter
from ganrecipe.output.still import PictureFile
from ganrecipe.output.video import encode_video
from ganrecipe.plan.load import Work
from ganrecipe.progress import progress_bar, tell
from ganrecipe.workflows import ledger

SUFFIXES = ".mp4", ".gif", ".webp", ".png"


class Film:
    """Making one checks all of its frames."""

    def __init__(self, work: Work, painter: Painter, frames: range) -> None:
        self.work, self.painter, self.frames = work, painter, frames
        self.first = work.plan(frames[0])
        self.box = region_of(self.first.box, painter.options.region)
        self.keys = {n: fingerprint(plan, painter.options) for n, plan in work.film(frames)}
        self.key = digest(self.keys, work.document.animation, self.first.output)
        painter.share(work.plan(frames[i * (len(frames) - 1) // 7]) for i in (0, 2, 3, 7))

    def to_video(self, path: Path) -> None:
        animation = self.work.document.animation
        assert animation
        animation = animation.model_copy(update={"format": path.suffix.lower()[1:]})
        require("av", "video")
        with spool.workspace(path) as folder:
            spool.forget_other_work(folder, set(self.keys.values()))
            self._draw(folder, path)
            encoded, quality = folder / "encoding", self.first.output.quality
            frames = (self._spool(folder, key).whole() for key in self.keys.values())
            encode_video(frames, self.box, animation, quality, encoded)
            files.promote(encoded, path)

    def _draw(self, folder: Path, path: Path) -> None:
        frames = {key: number for number, key in self.keys.items()}  # equal ones are drawn once
        begun = sum(self._spool(folder, key).journal.exists() for key in frames)
        spool.check_space(folder, 3 * self.box.area * (len(frames) - begun + len(self.frames) // 4))
        if begun:
            tell(f"Resuming {path}: {begun} of {len(frames)} frames were begun already.")
        with progress_bar(path.name, len(frames) * self.box.area) as progress:

            def job(key: str) -> Job:
                drawing = self.painter.drawing(self.work.plan(frames[key]))
                drawing.check_memory()
                pixels = self._spool(folder, key)
                blocks = pixels.missing(drawing.blocks)
                progress(self.box.area - sum(block.area for block in blocks))
                return Job(drawing, blocks, 8, pixels.write)

            self.painter.paint(map(job, frames), progress)

    def _spool(self, folder: Path, key: str) -> spool.Spool:
        return spool.Spool(folder / key, self.box, bits=8)

    def to_pictures(self, path: Path, metadata: bool, force: bool) -> None:
        """x.png becomes x-0000.png, x-0001.png and so on. Those that are up to date are kept."""
        keys = {n: digest(key, self.first.output, metadata) for n, key in self.keys.items()}
        due = [n for n in keys if force or not ledger.is_current(self.numbered(path, n), keys[n])]
        with spool.workspace(path) as folder:
            spool.check_space(folder, 3 * self.box.area * self.first.output.bits // 8 * len(due))

            def job(number: int) -> Job:
                drawing = self.painter.drawing(self.work.plan(number))
                picture = PictureFile(drawing, self.numbered(path, number), metadata)
                own = folder / str(number)  # two frames in flight may be equal
                own.mkdir(exist_ok=True)
                drawn = picture.job(own)

                def finish() -> None:
                    drawn.finish()
                    ledger.note(picture.path, keys[number], self.work.document.path)
                    spool.forget_other_work(own, set())

                return drawn._replace(finish=finish)

            with progress_bar(path.name, len(due) * self.box.area) as progress:
                self.painter.paint(map(job, due), progress)

    def numbered(self, path: Path, frame: int) -> Path:
        return path.with_stem(f"{path.stem}-{frame:0{max(4, len(str(self.work.frames - 1)))}}")
