"""`ganrecipe classes`, `hacks` and `models`: what a recipe can name."""

import click

from ganrecipe.cli.shared import table
from ganrecipe.errors import GanrecipeError, Invalid, UsageError, quoted
from ganrecipe.hacks.describe import parameters, summary, usage
from ganrecipe.hacks.registry import all_hacks, find_hack
from ganrecipe.inputs import Inputs
from ganrecipe.models import download
from ganrecipe.models.family import Architecture, BuiltIn, Published
from ganrecipe.models.model import find_model
from ganrecipe.models.registry import default_model, named_models


@click.command()
@click.argument("words", nargs=-1)
@click.option("--model", metavar="M", help="The model whose classes to search.")
@click.option("--pocket", is_flag=True, help="Short for --model pocket.")
def classes(words: list[str], model: str | None, pocket: bool) -> None:
    """Search a model's classes, or list them all.

    \b
    Examples:
      ganrecipe classes frog
      ganrecipe classes --model vista-128
    """
    model = "pocket" if pocket else model or default_model()
    architecture, text = _architecture(model), " ".join(words)
    if not architecture.search_classes(""):
        raise GanrecipeError(f"{model} has no classes. Its cells are seeds.")
    if not (rows := architecture.search_classes(text)):
        raise GanrecipeError(f"No class matches {quoted(text)}. Leave that out to see them all.")
    click.echo(table(rows))


@click.command()
@click.argument("name", required=False)
def hacks(name: str | None) -> None:
    """List the hacks, or explain one.

    \b
    Example:
      ganrecipe hacks upscale
    """
    if name is None:
        click.echo(table([[usage(hack), summary(hack)] for hack in all_hacks().values()]))
        return
    try:
        hack = find_hack(name)
    except Invalid as fault:
        raise UsageError(str(fault)) from None
    click.echo(f"- {usage(hack)}\n\n{hack.help()}\n")
    click.echo(table([["Parameter", "Default", "Meaning"], *parameters(hack)]))


@click.command()
@click.argument("model", required=False)
def models(model: str | None) -> None:
    """List the models, or show the layers of one.

    \b
    Example:
      ganrecipe models biggan-deep-512
    """
    if model is None:
        heading = ["Model", "Pixels", "Layers", "Weights"]
        click.echo(table([heading, *map(_model_row, named_models())]))
        return
    layers = _architecture(model).layers()
    rows: list[list[object]] = [[n, layer.channels, layer] for n, layer in layers.items()]
    click.echo(table([["Layer", "Channels", "Side"], *rows]))


def _architecture(model: str) -> Architecture:
    try:
        return find_model(model, Inputs()).architecture
    except Invalid as fault:
        raise UsageError(str(fault)) from None


def _model_row(model: BuiltIn | Published) -> list[object]:
    layers, state = _architecture(model.name).layers(), "built in"
    if isinstance(model, Published):
        here = download.local_copies(model)
        state = str(here[0]) if here else f"{model.megabytes} MB, downloads on first use"
    return [model.name, layers[max(layers)].side, f"-1 to {max(layers)}", state]
