"""Renders recipes to files: finding them, naming their files, and skipping what is up to date."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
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
from ganrecipe.workflows.edition import Member, member_output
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


def inputs_of(recipes: list[Path], open_edition: Callable[[Path], list[Member]]) -> set[Path]:
    """Every file that these recipes read, as far as they can be loaded."""
    paths = set(recipes)
    for recipe in recipes:
        with suppress(GanrecipeError, OSError):
            for work, _ in open_edition(recipe):
                with suppress(GanrecipeError):
                    deque(work.plans(), maxlen=0)
                paths |= work.inputs.paths
    return paths


def render_edition(
    members: list[Member],
    renderer: Renderer,
    saving: Saving,
    name: str = "picture",
    frames: slice | None = None,
    skips: bool = True,
) -> list[Path]:
    """Every member is checked before any is drawn, and their common layers are drawn once."""
    names = [_member_names(member, saving, name) for member in members]
    if len({(each.output, stem) for each, stem in names}) < len(members):
        raise UsageError("Two of the series would get the same file. Give it different values.")
    plans = [renderer.chosen(work.plan()) for work, _ in members] if len(members) > 1 else []
    renderer.share(plans)
    cache, paths = renderer.cache if plans else None, []
    for (work, _), (own, stem) in zip(members, names, strict=True):
        renderer.cache = cache
        paths += render_work(work, renderer, own, stem, frames, skips)
    return paths


def _member_names(member: Member, saving: Saving, name: str) -> tuple[Saving, str]:
    output, suffix = member_output(saving.output, member)
    saving = replace(saving, output=output)
    if (file := saving.file) and suffix:
        saving = replace(saving, output=str(file.with_stem(file.stem + suffix)))
    return saving, name + suffix


def render_work(
    work: Work,
    renderer: Renderer,
    saving: Saving,
    name: str = "picture",
    frames: slice | None = None,
    skips: bool = True,
) -> list[Path]:
    """Draw a still or a film into its files, unless `skips` and they are up to date.

    `name` is what the file is called, if `saving` does not say.
    """
    start, chosen = time.perf_counter(), _frames(work, frames)
    if work.document.animation and renderer.options.overview:
        raise UsageError("--overview is for stills. To try a film, use --frames 0:25.")
    plan = renderer.chosen(work.plan(chosen[0]))
    for notice in plan.notices:
        tell(notice)
    path, box = saving.path(_file_name(work, plan, name, chosen, renderer)), renderer.box(plan)
    saving.spare_inputs(path, work)
    if work.document.animation:
        film = Film(work, renderer, saving, chosen, path)
        paths, is_drawn = film.paths, film.write(skips)
        size = "{}×{}".format(*video_size(box, path.suffix.lower()[1:])) + f", {len(chosen)} frames"
    else:
        paths, is_drawn = _write_still(work, plan, renderer, saving, path, skips)
        size = f"{box.x.length}×{box.y.length}" + " in all" * (len(paths) > 1)
    seconds = show_seconds(time.perf_counter() - start) if is_drawn else "up to date"
    tell(f"{', '.join(map(str, paths))}  {size}  {seconds}")
    return paths


def _write_still(
    work: Work, plan: Plan, renderer: Renderer, saving: Saving, path: Path, skips: bool
) -> tuple[list[Path], bool]:
    """Its files, and whether they had to be drawn."""
    recorder = saving.recorder(work, renderer.options)
    kind = "rough overview" if renderer.options.overview else "picture"
    picture = PictureFile(plan, renderer, recorder, path, kind, saving.force)
    for target in picture.targets:
        saving.spare_inputs(target.path, work)
        saving.claim(target.path, work)
    is_due = not (skips and all(target.is_current() for target in picture.targets))
    if is_due:
        picture.write()
    return [target.path for target in picture.targets], is_due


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
    if renderer.options.overview:
        name += "-overview"
    if animation is None:
        return f"{name}{FORMATS[plan.output.format].suffixes[0]}"
    if animation.format == "png":
        return f"{name}/{name}.png"
    part = f"-{frames.start}-{frames.stop}" if len(frames) < work.frames else ""
    return f"{name}{part}.{animation.format}"
