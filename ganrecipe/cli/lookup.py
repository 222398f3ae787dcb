"""`ganrecipe classes`, `hacks` and `models`: what a recipe can name."""

from pathlib import Path

import click

from ganrecipe.cli.shared import table
from ganrecipe.errors import GanrecipeError, Invalid, UsageError, quoted
from ganrecipe.hacks.describe import parameters, summary, usage
from ganrecipe.hacks.registry import all_hacks, find_hack
from ganrecipe.models import catalog, download
from ganrecipe.models.biggan.classes import all_classes, search_classes
from ganrecipe.models.model import NAMES, find_model, pocket_scenes


@click.command()
@click.argument("words", nargs=-1)
@click.option("--pocket", is_flag=True, help="Only those that pocket has a scene for.")
def classes(words: list[str], pocket: bool) -> None:
    """Search the ImageNet classes, or list them all.

    \b
    Examples:
      ganrecipe classes frog
      ganrecipe classes --pocket
    """
    numbers = search_classes(" ".join(words))
    if pocket:
        numbers = [number for number in numbers if number in pocket_scenes()]
    if not numbers:
        raise GanrecipeError(f"No class matches {quoted(' '.join(words))}. Omit it to see all.")
    found = (all_classes()[number] for number in numbers)
    click.echo(table([[c.number, c.wordnet_id, ", ".join(c.synonyms)] for c in found]))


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
        click.echo(table([["Model", "Pixels", "Layers", "Weights"], *map(_model_row, NAMES)]))
        return
    try:
        layers = find_model(model, Path()).architecture.layers()
    except Invalid as fault:
        raise UsageError(str(fault)) from None
    rows: list[list[object]] = [[n, channels, side] for n, (channels, side) in layers.items()]
    click.echo(table([["Layer", "Channels", "Side"], *rows]))


def _model_row(name: str) -> list[object]:
    layers = find_model(name, Path()).architecture.layers()
    state = "built in"
    if published := catalog.PUBLISHED.get(name):
        here = download.local_copies(published)
        state = str(here[0]) if here else f"{published.megabytes} MB, downloads on first use"
    return [name, layers[max(layers)].side, f"-1 to {max(layers)}", state]
