"""`ganrecipe render` and `ganrecipe sweep`."""

import re
from pathlib import Path
from typing import Any

import click

from ganrecipe import files
from ganrecipe.cli.shared import drawing_options, for_each, recipe_options, recipes_argument
from ganrecipe.engine.drawing import Options
from ganrecipe.errors import UsageError, quoted
from ganrecipe.progress import tell
from ganrecipe.recipe.output import format_of
from ganrecipe.workflows import sweep as sweeps
from ganrecipe.workflows.batch import Batch, refuse_own_file
from ganrecipe.workflows.cluster import painter_for
from ganrecipe.workflows.extract import is_picture, open_work

_cluster = click.option("--cluster", metavar="ADDRESS", help="A dask scheduler, or 'local'.")


def _frames(_context: object, _option: object, text: str | None) -> slice | None:
    if text is None:
        return None
    if not re.fullmatch(r"[0-9]{0,9}:[0-9]{0,9}", text):
        raise UsageError(f"{quoted(text)} is not a range. --frames 0:25 draws the first 25.")
    return slice(*(int(end) if end else None for end in text.split(":")))


@click.command()
@recipes_argument
@click.option(
    "-o", "--output", type=Path, metavar="FILE", help="A file, or a folder instead of out/."
)
@recipe_options
@drawing_options
@_cluster
@click.option(
    "--frames", metavar="A:B", callback=_frames, help="From frame A, up to but without B."
)
@click.option("--no-metadata", is_flag=True, help="Leave the recipe out of the picture.")
@click.option("--force", is_flag=True, help="Draw it even if it is up to date.")
def render(
    recipes: list[Path],
    output: Path | None,
    model: str | None,
    changes: list[str],
    cluster: str | None,
    frames: slice | None,
    no_metadata: bool,
    force: bool,
    **options: Any,
) -> None:
    """Draw recipes, folders of them, or the recipes in pictures.

    \b
    Examples:
      ganrecipe render hills.yaml
      ganrecipe render hills.yaml --set seed=3 -o print.tif
      ganrecipe render mural.yaml --region 4000,2000,800,600
    """
    with painter_for(Options(**options), cluster) as painter:
        batch = Batch(painter, output, frames, not no_metadata, force)
        if batch.names_a_file and len(recipes) > 1:
            raise UsageError("-o names one file, so it takes one recipe. Name a folder instead.")

        def draw(recipe: Path) -> None:
            name = f"{recipe.stem}-again" if is_picture(recipe) else recipe.stem
            batch.render(open_work(recipe, model, changes), name)

        for_each(recipes, draw)


@click.command()
@click.argument("recipe", type=Path)
@click.argument("axes", nargs=-1, metavar="[NAME=VALUES]...")
@click.option("-o", "--output", type=Path, metavar="FILE", help="By default out/NAME-sweep.png.")
@click.option(
    "--size", default=384, type=click.IntRange(16, 1024), help="Each picture's longer side."
)
@recipe_options
@drawing_options
@_cluster
def sweep(
    recipe: Path,
    axes: list[str],
    output: Path | None,
    size: int,
    model: str | None,
    changes: list[str],
    cluster: str | None,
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
    work = open_work(recipe, model, changes)
    path = output or Path("out", f"{recipe.stem}-sweep.png")
    kind, plan = format_of(path), work.plan()
    refuse_own_file(path, work)
    for notice in plan.notices:
        tell(notice)
    default = "layer" if plan.origin.values.get("hacks") else "seed"
    settings = [sweeps.read_axis(axis, work) for axis in axes or [default]]
    with painter_for(Options(**options), cluster) as painter:
        sheet = sweeps.sweep(work, settings, painter, size)
    if max(sheet.size) > kind.longest:
        raise UsageError(f"The sheet is too large for {kind.name}. Use png, or a smaller --size.")
    with files.replacing(path) as draft:
        sheet.save(draft, kind.name, quality=90, compress_level=1)
    tell(f"{path}  {sheet.width}×{sheet.height}")
