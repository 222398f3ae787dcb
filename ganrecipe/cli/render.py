"""`ganrecipe render`."""

import sys
import time
from pathlib import Path
from typing import Any

import click

from ganrecipe.api import tell
from ganrecipe.cli.shared import Outcome, drawing_options, recipe_options, reporting, show_seconds
from ganrecipe.engine.drawing import Drawing, Options
from ganrecipe.errors import UsageError
from ganrecipe.output import still
from ganrecipe.plan.load import load_plan
from ganrecipe.recipe.output import FORMATS


@click.command()
@click.argument("recipes", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", metavar="FILE", help="The file to write; by default out/NAME.png.")
@recipe_options
@drawing_options
def render(recipes: list[Path], output: str | None, model: str | None, **options: Any) -> None:
    """Draw recipes.

    \b
    Examples:
      ganrecipe render hills.yaml
      ganrecipe render mural.yaml -o print.tif --memory 1GB
      ganrecipe render mural.yaml --region 4000,2000,800,600
    """
    if output and len(recipes) > 1:
        raise UsageError("-o names one file, so it takes one recipe.")
    outcome = Outcome()
    for recipe in recipes:
        with reporting(outcome):
            start = time.perf_counter()
            plan = load_plan(recipe, model)
            for notice in plan.notices:
                tell(notice)
            drawing = Drawing(plan, Options(**options))
            path = Path(
                output or Path("out", recipe.stem + FORMATS[plan.output.format].suffixes[0])
            )
            still.to_file(drawing, path, tell)
            _, height, width = drawing.box.size
            tell(f"{path}  {width}×{height}  {show_seconds(time.perf_counter() - start)}")
    sys.exit(outcome.status)
