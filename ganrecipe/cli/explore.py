"""`ganrecipe fit`, `breed` and `channels`."""

from pathlib import Path
from typing import Any

import click

from ganrecipe.cli.shared import device_option, force_option, recipe_options
from ganrecipe.engine.options import Options
from ganrecipe.inputs import Inputs
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows import breed as breeding
from ganrecipe.workflows.carried import open_work
from ganrecipe.workflows.channels import draw_channels
from ganrecipe.workflows.fit import fit_picture
from ganrecipe.workflows.saving import Saving


@click.command()
@click.argument("picture", type=Path)
@click.option("--model", metavar="M", required=True, help="A name or a path.")
@click.option("--shape", type=click.Choice(["crop", "keep"]), default="crop", help="As in a cell.")
@click.option("-o", "--output", type=Path, metavar="FILE", help="Instead of a file in genomes/.")
@force_option
@device_option
def fit(
    picture: Path, model: str, shape: str, output: Path | None, force: bool, device: str | None
) -> None:
    """Fit a picture to a model, and draw the two side by side.

    \b
    Examples:
      ganrecipe fit harbour.jpg --model vista-128
      ganrecipe fit harbour.jpg --model faces.pkl -o harbour.json
    """
    fit_picture(picture, model, shape, output, Renderer(Options(device=device)), force)


@click.command()
@click.argument("parents", nargs=-1, required=True, type=Path)
@click.option("--children", type=click.IntRange(1, 99), default=12, help="12 by default.")
@click.option("--mutation", type=click.FloatRange(0, 1), default=0.3, help="0.3 by default.")
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Another gives other children."
)
@click.option("--keep", type=click.Choice(["grid", "hacks"]), help="As the first parent has it.")
@click.option("-o", "--output", type=Path, metavar="FOLDER", help="Instead of out/NAME-children/.")
@force_option
@recipe_options
@device_option
def breed(
    parents: list[Path],
    output: Path | None,
    force: bool,
    model: str | None,
    changes: list[str],
    device: str | None,
    **how: Any,
) -> None:
    """Mutate a recipe, or cross several, and draw the children.

    \b
    Examples:
      ganrecipe breed hills.yaml
      ganrecipe breed hills.yaml out/coast.png --keep hacks
    """
    works = [open_work(parent, model, changes, Inputs(device=device)) for parent in parents]
    name = "+".join(parent.stem for parent in parents)[-60:]
    name += f"-seed{how['seed']}" if how["seed"] else ""
    renderer = Renderer(Options(device=device))
    folder = output or Path("out", f"{name}-children")
    breeding.breed(works, breeding.Breeding(**how), folder, name, renderer, force)


@click.command()
@click.argument("recipe", type=Path)
@click.option("--layer", type=int, required=True, help="The layer whose channels are grouped.")
@click.option("--groups", type=click.IntRange(2, 64), default=8, help="How many; 8 by default.")
@click.option("--size", type=click.IntRange(16, 1024), default=384, help="Each picture's side.")
@click.option("-o", "--output", metavar="FILE", help="A file, or a folder instead of out/.")
@force_option
@recipe_options
@device_option
def channels(
    recipe: Path,
    layer: int,
    groups: int,
    size: int,
    output: str | None,
    force: bool,
    model: str | None,
    changes: list[str],
    device: str | None,
) -> None:
    """Group a layer's channels by where they fire, and draw what each group does.

    \b
    Example:
      ganrecipe channels hills.yaml --layer 6
    """
    work, saving = open_work(recipe, model, changes, Inputs(device=device)), Saving(output)
    work.plan()  # which finds its files
    saving.spare_inputs(path := saving.path(f"{recipe.stem}-channels-{layer}.png"), work)
    values = draw_channels(work, layer, groups, size, path, Renderer(Options(device=device)), force)
    for number, value in enumerate(values, 1):
        click.echo(f"{value}  # {number}")
