"""`ganrecipe render`, `sweep` and `directions`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ganrecipe.cli.shared import (
    device_option,
    drawing_options,
    for_each,
    other_inputs,
    recipe_options,
    recipes_argument,
    saving_options,
)
from ganrecipe.engine.options import Options
from ganrecipe.errors import UsageError, quoted
from ganrecipe.inputs import Inputs
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows import sweep as sweeps
from ganrecipe.workflows.batch import render_edition
from ganrecipe.workflows.carried import open_work, record_in
from ganrecipe.workflows.directions import draw_directions
from ganrecipe.workflows.edition import edition_of
from ganrecipe.workflows.saving import Saving

_SWEEP_SIZE = 384  # pixels

_cluster = click.option("--cluster", metavar="ADDRESS", help="A dask scheduler, or 'local'.")


def _frames(_context: object, _option: object, text: str | None) -> slice | None:
    if text is None:
        return None
    if not re.fullmatch(r"[0-9]{0,9}:[0-9]{0,9}", text):
        raise UsageError(f"{quoted(text)} is not a range. --frames 0:25 draws the first 25.")
    return slice(*(int(end) if end else None for end in text.split(":")))


def _inputs(options: dict[str, Any]) -> Inputs:
    return Inputs(memory=options["memory"], device=options["device"])


@click.command()
@recipes_argument
@saving_options
@recipe_options
@drawing_options
@_cluster
@click.option("--overview", metavar="PIXELS", type=int, help="A quick, approximate whole.")
@click.option(
    "--frames", metavar="A:B", callback=_frames, help="From frame A, up to but without B."
)
def render(
    recipes: list[Path],
    saving: Saving,
    model: str | None,
    changes: list[str],
    frames: slice | None,
    **options: Any,
) -> None:
    """Draw recipes, folders of them, or the recipes in pictures.

    \b
    Examples:
      ganrecipe render hills.yaml
      ganrecipe render hills.yaml --set seed=3 -o print.tif
      ganrecipe render hills.yaml --set seed=1..12 -o 'no-{seed}.tif'
      ganrecipe render mural.yaml --overview 2000
      ganrecipe render mural.yaml --region 4000,2000,800,600
    """
    if saving.file and len(recipes) > 1:
        raise UsageError("-o names one file, so it takes one recipe. End a folder's name with /.")
    saving = replace(saving, other_inputs=other_inputs(recipes, model, changes, options["memory"]))

    def draw(recipe: Path) -> None:
        record = record_in(recipe)
        members = edition_of(open_work(recipe, model, (), _inputs(options)), changes)
        name = f"{recipe.stem}-again" if record else recipe.stem
        part = slice(*record.frames) if record and record.frames else None
        render_edition(members, renderer, saving, name, frames or part)

    with Renderer(Options(**options)) as renderer:
        for_each(recipes, draw)


@click.command()
@click.argument("recipe", type=Path)
@click.argument("axes", nargs=-1, metavar="[NAME=VALUES]...")
@click.option("--size", type=click.IntRange(16, 1024), help="Each picture's longer side.")
@saving_options
@recipe_options
@drawing_options
@_cluster
def sweep(
    recipe: Path,
    axes: list[str],
    size: int | None,
    saving: Saving,
    model: str | None,
    changes: list[str],
    **options: Any,
) -> None:
    """Vary one or two things, and draw a labelled contact sheet.

    \b
    Examples:
      ganrecipe sweep hills.yaml              its first chain, at every layer
      ganrecipe sweep hills.yaml seed
      ganrecipe sweep hills.yaml hacks.4.noise=0..1:0.25 seed=1,5,9
    """
    if options["region"]:
        raise UsageError("To sweep a part, write --set output.region=[X,Y,W,H].")
    record = record_in(recipe)
    work = open_work(recipe, model, changes, _inputs(options))
    if record and record.axes and not axes:
        settings, size = record.axes, size or record.size
    else:
        default = "layer" if work.plan().loaded.values.get("hacks") else "seed"
        settings = [sweeps.read_axis(axis, work) for axis in axes or [default]]
    with Renderer(Options(**options)) as renderer:
        sweeps.sweep(work, settings, size or _SWEEP_SIZE, renderer, saving, f"{recipe.stem}-sweep")


@click.command()
@click.argument("model")
@click.option("--cell", metavar="CELL", help="The cell to move, as a recipe would write it.")
@click.option("--numbers", metavar="A..B", default="0..7", help="The directions; 0..7 by default.")
@click.option("--size", type=click.IntRange(16, 1024), default=192, help="Each picture's side.")
@saving_options
@device_option
def directions(
    model: str, cell: str | None, numbers: str, size: int, saving: Saving, device: str | None
) -> None:
    """Draw a labelled sheet of a model's principal directions.

    \b
    Examples:
      ganrecipe directions vista-128 --cell lakeside
      ganrecipe directions faces.pkl --numbers 8..15
    """
    draw_directions(model, cell, numbers, size, Renderer(Options(device=device)), saving)
