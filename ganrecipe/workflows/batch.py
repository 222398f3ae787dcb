"""Renders recipes to files: finding them, naming their files, and skipping what is up to date."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ganrecipe.errors import GanrecipeError, UsageError, quoted
from ganrecipe.loading.work import Work
from ganrecipe.output.still import PictureFile
from ganrecipe.output.video import video_size
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import show_seconds, tell
from ganrecipe.recipe.document import SUFFIXES
from ganrecipe.recipe.output import FORMATS
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.film import Film
from ganrecipe.workflows.saving import Saving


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


def inputs_of(recipes: list[Path], open_work: Callable[[Path], Work]) -> set[Path]:
    """Every file that these recipes read, as far as they can be loaded."""
    paths = set(recipes)
    for recipe in recipes:
        with suppress(GanrecipeError, OSError):
            work = open_work(recipe)
            with suppress(GanrecipeError):
                deque(work.plans(), maxlen=0)
            paths |= work.inputs.paths
    return paths


def render_work(
    work: Work,
    renderer: Renderer,
    saving: Saving,
    name: str = "picture",
    frames: slice | None = None,
    skips: bool = True,
) -> None:
    """Draw a still or a film into its file, unless `skips` and that is up to date.

    `name` is what the file is called, if `saving` does not say.
    """
    start, chosen = time.perf_counter(), _frames(work, frames)
    plan = work.plan(chosen[0])
    for notice in plan.notices:
        tell(notice)
    path, box = saving.path(_file_name(work, plan, name, chosen, renderer)), renderer.box(plan)
    saving.spare_inputs(path, work)
    renderer.cache = None
    if work.document.animation:
        is_drawn = Film(work, renderer, saving, chosen, path).write(skips)
        size = "{}×{}".format(*video_size(box, path.suffix.lower()[1:])) + f", {len(chosen)} frames"
    else:
        recorder = saving.recorder(work, renderer.options)
        picture = PictureFile(plan, renderer, recorder, path, "picture", saving.force)
        saving.claim(path, work)
        is_drawn = not (skips and picture.target.is_current())
        if is_drawn:
            picture.write()
        size = f"{box.x.length}×{box.y.length}"
    tell(
        f"{path}  {size}  {show_seconds(time.perf_counter() - start) if is_drawn else 'up to date'}"
    )


def _frames(work: Work, part: slice | None) -> range:
    if part and not work.document.animation:
        raise UsageError("--frames needs a recipe with an `animation`.")
    frames = range(work.frames)[part or slice(None)]
    if not frames:
        raise UsageError(f"That leaves no frames. They run from 0 to {work.frames - 1}.")
    return frames


def _file_name(work: Work, plan: Plan, name: str, frames: range, renderer: Renderer) -> str:
    """A part gets a name of its own, so that a proof never replaces the whole."""
    animation = work.document.animation
    if region := renderer.options.region:
        name += "-{}-{}-{}x{}".format(*region)
    if animation is None:
        return f"{name}{FORMATS[plan.output.format].suffixes[0]}"
    if animation.format == "png":
        return f"{name}/{name}.png"
    part = f"-{frames.start}-{frames.stop}" if len(frames) < work.frames else ""
    return f"{name}{part}.{animation.format}"
