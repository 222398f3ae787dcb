"""Renders recipes to files: naming them, guarding other files, and skipping what is up to date."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from ganrecipe.engine.drawing import region_of
from ganrecipe.errors import UsageError, quoted
from ganrecipe.geometry import Box
from ganrecipe.output import still
from ganrecipe.output.fingerprint import fingerprint
from ganrecipe.output.painter import Painter
from ganrecipe.plan.load import Work
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import show_seconds, tell
from ganrecipe.recipe.document import SUFFIXES
from ganrecipe.recipe.output import FORMATS, format_of
from ganrecipe.workflows import film, ledger


def find_recipes(paths: list[Path]) -> list[Path]:
    """A folder stands for its recipes, apart from bases, whose names start with _."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():  # often a stray word, which must not wait for the others' renders
            raise UsageError(f"There is no file {quoted(str(path))}. {_meant(path)}")
        inside = sorted(path.glob("[!_.]*")) if path.is_dir() else None
        recipes = [path] if inside is None else [p for p in inside if p.suffix.lower() in SUFFIXES]
        if not recipes:
            raise UsageError(f"There are no .yaml files in {path}. `ganrecipe new` starts one.")
        found |= {recipe.resolve(): recipe for recipe in recipes}
    return list(found.values())


def _meant(path: Path) -> str:
    if Path(f"{path}.yaml").exists():
        return f"Did you mean {path}.yaml?"
    if "=" in path.name:
        return "To change a value, put --set before it."
    return "Check the path. If it is part of another argument, put that in quotes."


def refuse_own_file(path: Path, work: Work) -> None:
    if path.exists() and any(each.exists() and each.samefile(path) for each in work.inputs()):
        raise UsageError(f"{path} is one of this recipe's own files. Name another with -o.")


@dataclass
class Batch:
    painter: Painter
    output: Path | None = None  # a file, or a folder to use instead of out/
    frames: slice | None = None
    metadata: bool = True
    force: bool = False
    _written: dict[Path, Path | None] = field(default_factory=dict)

    def render(self, work: Work, name: str = "picture") -> None:
        """`name` is what the file is called, if `output` does not say."""
        start, frames = time.perf_counter(), self._frames(work)
        plan = work.plan(frames[0])
        for notice in plan.notices:
            tell(notice)
        box = region_of(plan.box, self.painter.options.region)
        path = self._path(work, plan, name, frames)
        self._guard(path, work)
        self.painter.cache = None
        if work.document.animation:
            is_drawn = self._film(work, path, box, frames)
        else:
            is_drawn = self._still(work, plan, path)
        length = f", {len(frames)} frames" if work.document.animation else ""
        took = show_seconds(time.perf_counter() - start) if is_drawn else "up to date"
        tell(f"{path}  {box.x.length}×{box.y.length}{length}  {took}")

    def _still(self, work: Work, plan: Plan, path: Path) -> bool:
        format_of(path)  # a bad name is refused before the weights are fetched
        key = fingerprint(plan, self.painter.options, plan.output, self.metadata)
        if not self.force and ledger.is_current(path, key):
            return False
        still.to_file(plan, self.painter, path, self.metadata)
        ledger.note(path, key, work.document.path)
        return True

    def _film(self, work: Work, path: Path, box: Box, frames: range) -> bool:
        if path.suffix.lower() not in film.SUFFIXES:
            raise UsageError(
                f"Cannot write {path}. An animation ends in {', '.join(film.SUFFIXES)}."
            )
        work.check_video(box, path.suffix.lower()[1:])
        shots = film.Film(work, self.painter, frames)
        if path.suffix.lower() == ".png":
            for frame in frames:
                self._guard(shots.numbered(path, frame), work)
            shots.to_pictures(path, self.metadata, self.force)
        elif self.force or not ledger.is_current(path, shots.key):
            shots.to_video(path)
            ledger.note(path, shots.key, work.document.path)
        else:
            return False
        return True

    def _frames(self, work: Work) -> range:
        if self.frames and not work.document.animation:
            raise UsageError("--frames needs a recipe with an `animation`.")
        frames = range(work.frames)[self.frames or slice(None)]
        if not frames:
            raise UsageError(f"That leaves no frames. They run from 0 to {work.frames - 1}.")
        return frames

    @property
    def names_a_file(self) -> bool:
        return self.output is not None and bool(self.output.suffix) and not self.output.is_dir()

    def _path(self, work: Work, plan: Plan, name: str, frames: range) -> Path:
        """A part gets a name of its own, so that a proof never replaces the whole."""
        if self.output and self.names_a_file:
            return self.output
        folder, animation = self.output or Path("out"), work.document.animation
        if region := self.painter.options.region:
            name += "-{}-{}-{}x{}".format(*region)
        if animation is None:
            return folder / f"{name}{FORMATS[plan.output.format].suffixes[0]}"
        if animation.format == "png":
            return folder / name / f"{name}.png"
        part = f"-{frames.start}-{frames.stop}" if len(frames) < work.frames else ""
        return folder / f"{name}{part}.{animation.format}"

    def _guard(self, path: Path, work: Work) -> None:
        recipe, target = work.document.path, path.resolve()
        refuse_own_file(path, work)
        entry = None if self.names_a_file else ledger.look_up(path)
        owner = self._written.get(target) or (
            Path(entry.recipe) if entry and entry.recipe else None
        )
        if owner and recipe and owner.exists() and not owner.samefile(recipe):
            raise UsageError(
                f"{recipe} would replace {path}, the picture of {owner}.\n"
                "Rename one of the recipes, or name the file with -o."
            )
        self._written[target] = recipe
