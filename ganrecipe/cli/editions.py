"""`ganrecipe verify` and `ganrecipe extract`: the same picture, later."""

from pathlib import Path

import click

from ganrecipe.cli.shared import device_option, for_each, recipe_options, recipes_argument
from ganrecipe.errors import GanrecipeError, UsageError, printable
from ganrecipe.output.provenance import read_record
from ganrecipe.plan.load import Work
from ganrecipe.progress import tell
from ganrecipe.workflows.extract import as_yaml, find_files
from ganrecipe.workflows.verify import Edition


@click.command()
@recipes_argument
@click.option("--update", is_flag=True, help="Record the pictures as they are now.")
@recipe_options
@device_option
def verify(
    recipes: list[Path], update: bool, model: str | None, changes: list[str], device: str | None
) -> None:
    """Compare recipes with the golden images beside them.

    \b
    Examples:
      ganrecipe verify recipes/ --update
      ganrecipe verify recipes/
    """

    def compare(recipe: Path) -> None:
        edition = Edition(Work.open(recipe, model, changes), recipe, device)
        passed, message = edition.update() if update else edition.verify(Path("out", "verify"))
        if not passed:
            raise GanrecipeError(
                f"{recipe}: {message}\n  If that is as it should be, add --update."
            )
        tell(f"{recipe}: {message}")

    for_each(recipes, compare)


@click.command()
@click.argument("image", type=Path)
@click.option("--source", is_flag=True, help="The text as it was written, with its comments.")
def extract(image: Path, source: bool) -> None:
    """Print the recipe that a picture carries.

    \b
    Example:
      ganrecipe extract out/hills.png > again.yaml
    """
    record = read_record(image)
    if source and not record.sources:
        raise UsageError(f"{image} was not drawn from a recipe's file. Leave out --source.")
    text = "\n--- # which extends:\n".join(record.sources) if source else as_yaml(record)
    click.echo("\n".join(map(printable, text.splitlines())))
    find_files(record, image)
