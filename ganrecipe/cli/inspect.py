"""`ganrecipe check` and `ganrecipe plan`: looking at a recipe without drawing it."""

import sys
from pathlib import Path
from typing import Any

import click

from ganrecipe.api import tell
from ganrecipe.cli.shared import (
    Outcome,
    drawing_options,
    recipe_options,
    reporting,
    show_seconds,
    table,
)
from ganrecipe.engine.budget import show_bytes
from ganrecipe.engine.drawing import Drawing, Options
from ganrecipe.engine.estimate import estimate
from ganrecipe.output.encode import encoder_memory
from ganrecipe.plan.load import load_plan
from ganrecipe.plan.plan import Plan
from ganrecipe.terms.cells import describe


@click.command()
@click.argument("recipes", nargs=-1, required=True, type=click.Path(path_type=Path))
@recipe_options
def check(recipes: list[Path], model: str | None) -> None:
    """Report every problem in recipes, without drawing them.

    \b
    Example:
      ganrecipe check recipes/*.yaml
    """
    outcome = Outcome()
    for recipe in recipes:
        with reporting(outcome):
            load_plan(recipe, model)
            tell(f"{recipe}: ok")
    sys.exit(outcome.status)


@click.command()
@click.argument("recipe", type=click.Path(path_type=Path))
@recipe_options
@drawing_options
def plan(recipe: Path, model: str | None, **options: Any) -> None:
    """Show a recipe's cells and stages, and what it will cost.

    \b
    Example:
      ganrecipe plan mural.yaml --memory 1GB
    """
    compiled = load_plan(recipe, model)
    for notice in compiled.notices:
        tell(notice)
    click.echo(f"Model: {compiled.model.name}\n\n{_cells(compiled)}\n\n{_steps(compiled)}\n")
    drawing = Drawing(compiled, Options(**options))
    click.echo(f"Output: {_output(drawing)}")
    saving = encoder_memory(compiled.output, drawing.box)
    drawing.check_memory(saving)
    seconds, memory = estimate(drawing)
    memory = max(memory, drawing.budget.fixed + saving)
    click.echo(
        f"Estimate: {show_seconds(seconds)}, {show_bytes(memory)} on {drawing.backend.device}"
    )


def _cells(plan: Plan) -> str:
    rows: list[list[object]] = [["Cell", "Row", "Column", "Seed", "Truncation", "Class"]]
    for index, cell in enumerate(plan.cells):
        row, column = divmod(index, plan.grid.columns)
        rows.append([index, row, column, cell.seed, f"{cell.truncation:g}", describe(cell)])
    return table(rows)


def _steps(plan: Plan) -> str:
    rows: list[list[object]] = [["Layer", "Stage", "Maps", "Channels", "Width×Height"]]
    for layer, name, stage in plan.steps:
        maps, y, x, channels = stage.shape
        label = name if layer is None or name == "layer" else f"+ {name}"
        rows.append(["" if layer is None else layer, label, maps, channels, f"{x.size}×{y.size}"])
    return table(rows)


def _output(drawing: Drawing) -> str:
    output, (_, height, width) = drawing.plan.output, drawing.box.size
    text = f"{width}×{height}, {output.format}, {output.bits} bits"
    if dpi := output.resolution:
        text += f", {width / dpi * 25.4:.0f}×{height / dpi * 25.4:.0f} mm at {dpi:g} dpi"
    return text
