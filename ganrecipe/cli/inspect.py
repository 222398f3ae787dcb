"""`ganrecipe check` and `ganrecipe plan`: looking at a recipe without drawing it."""

import math
from pathlib import Path
from typing import Any

import click
import numpy as np

from ganrecipe.audio.sound import CURVES, Sound
from ganrecipe.cli.shared import drawing_options, for_each, recipe_options, recipes_argument, table
from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.estimate import estimate
from ganrecipe.engine.options import Options
from ganrecipe.errors import printable
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import Work
from ganrecipe.memory import show_bytes
from ganrecipe.output.encode import encoder_memory
from ganrecipe.plan.panels import panels
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import show_seconds, tell
from ganrecipe.recipe.animation import Animation
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.carried import open_work
from ganrecipe.workflows.edition import edition_of

_PLOT, _BARS = 64, " ▁▂▃▄▅▆▇█"
_FRAMES = 24  # of an animation that `check` looks at; a render looks at them all before it starts


@click.command()
@recipes_argument
@recipe_options
def check(recipes: list[Path], model: str | None, changes: list[str]) -> None:
    """Report every problem in recipes, without drawing them.

    \b
    Example:
      ganrecipe check recipes/
    """

    def look_at(recipe: Path) -> None:
        members = edition_of(open_work(recipe, model, (), Inputs(may_fetch=False)), changes)
        notices = dict.fromkeys(notice for work, _ in members for notice in _checked(work))
        tell("\n  ".join([f"{recipe}: ok", *notices]))

    for_each(recipes, look_at)


def _checked(work: Work) -> list[str]:
    """Its notices."""
    if animation := work.document.animation:
        work.check_video(first := work.plan(), first.box, animation.format)
    frames = {step * (work.frames - 1) // _FRAMES for step in range(_FRAMES + 1)}
    frames |= sound.extremes() if (sound := work.document.sound) else set()
    return [notice for _, plan in work.plans(sorted(frames)) for notice in plan.notices]


@click.command()
@click.argument("recipe", type=Path)
@recipe_options
@drawing_options
def plan(recipe: Path, model: str | None, changes: list[str], **options: Any) -> None:
    """Show a recipe's cells and stages, and what it will cost.

    \b
    Example:
      ganrecipe plan mural.yaml --memory 1GB
    """
    work = open_work(recipe, model, changes, Inputs(may_fetch=False))
    first = work.plan()
    for notice in first.notices:
        tell(notice)
    click.echo(f"Model: {first.model.name}\n\n{_cells(first)}\n\n{_steps(first)}\n")
    if sound := work.document.sound:
        click.echo(f"{_curves(sound)}\n")
    renderer = Renderer(Options(**options))
    saving = encoder_memory(first.output, renderer.box(first))
    drawing = renderer.prepare(first, afterwards=saving)
    click.echo(f"Output: {_output(drawing, work.document.animation)}")
    seconds, memory = estimate(drawing, work.frames)
    memory = max(memory, drawing.budget.fixed + saving)
    click.echo(
        f"Estimate: {show_seconds(seconds)}, {show_bytes(memory)} on {drawing.backend.device}"
    )


def _cells(plan: Plan) -> str:
    rows: list[list[object]] = [["Cell", "Row", "Column", "Seed", "Truncation", "Class"]]
    for index, cell in enumerate(plan.cells):
        row, column = divmod(index, plan.loaded.grid.columns)
        seed, truncation, content = plan.model.architecture.describe(cell)
        rows.append([index, row, column, "" if seed is None else seed, f"{truncation:g}", content])
    return table(rows)


def _steps(plan: Plan) -> str:
    rows: list[list[object]] = [["Layer", "Stage", "Maps", "Channels", "Width×Height"]]
    for layer, name, stage in plan.steps:
        maps, y, x, channels = stage.shape
        label = name if layer is None or name == "layer" else f"+ {name}"
        rows.append(["" if layer is None else layer, label, maps, channels, f"{x.size}×{y.size}"])
    return table(rows)


def _curves(sound: Sound) -> str:
    """Each curve as a line of bars, with the mean of the frames under each."""
    rows, end = [], sound.start + sound.frames / sound.rate
    for name in CURVES:
        parts = np.array_split(sound.curve(name), min(sound.frames, _PLOT))
        bars = (_BARS[math.ceil(part.mean() * (len(_BARS) - 1) - 0.1)] for part in parts)
        rows.append([f"audio.{name}", f"|{''.join(bars)}|"])
    return table([["Sound", f"{printable(sound.name)}, from {sound.start:g} to {end:g} s"], *rows])


def _output(drawing: Drawing, animation: Animation | None) -> str:
    output, (_, height, width) = drawing.plan.output, drawing.box.size
    if animation:
        return f"{width}×{height}, {animation.format}, {animation.length} frames"
    text = f"{width}×{height}, {output.format}, {output.bits} bits"
    if dpi := output.resolution:
        text += f", {width / dpi * 25.4:.0f}×{height / dpi * 25.4:.0f} mm at {dpi:g} dpi"
    if output.bleed:
        text += f", with {output.in_pixels(output.bleed)} pixels of bleed"
    if output.panels and not drawing.options.region:
        boxes = panels(drawing.box, output)
        text += f", in {len(boxes)} panels of {boxes[0].x.length}×{boxes[0].y.length}"
    return text
