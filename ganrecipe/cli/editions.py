"""`ganrecipe verify` and `ganrecipe extract`: the same picture, later."""

from functools import partial
from pathlib import Path

import click

from ganrecipe.cli.shared import (
    device_option,
    for_each,
    force_option,
    other_inputs,
    recipe_options,
    recipes_argument,
)
from ganrecipe.engine.options import Options
from ganrecipe.errors import GanrecipeError
from ganrecipe.loading.work import Work
from ganrecipe.output.record import read_record
from ganrecipe.progress import tell
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.carried import find_files
from ganrecipe.workflows.edition import Member, edition_of
from ganrecipe.workflows.extract import recipe_text, save_recipe, save_texts, source_text
from ganrecipe.workflows.saving import Saving
from ganrecipe.workflows.verify import Verifier


@click.command()
@recipes_argument
@click.option("--update", is_flag=True, help="Record the pictures as they are now.")
@force_option
@recipe_options
@device_option
def verify(
    recipes: list[Path],
    update: bool,
    force: bool,
    model: str | None,
    changes: list[str],
    device: str | None,
) -> None:
    """Compare recipes with the golden images beside them.

    \b
    Examples:
      ganrecipe verify recipes/ --update
      ganrecipe verify recipes/
    """
    renderer = Renderer(Options(device=device))
    saving = Saving(force=force, other_inputs=other_inputs(recipes, model, changes))
    named = [f"model={Path(model).name}"] if model else []

    def compare(recipe: Path, member: Member) -> None:
        verifier = Verifier(member.work, recipe, member.settings + named, renderer, saving)
        passed, message = verifier.update() if update else verifier.verify()
        name = " ".join([str(recipe), *member.numbering])
        if not passed:
            raise GanrecipeError(f"{name}: {message}\n  If that is as it should be, add --update.")
        tell(f"{name}: {message}")

    def compare_all(recipe: Path) -> None:
        for_each(edition_of(Work.open(recipe, model), changes), partial(compare, recipe))

    for_each(recipes, compare_all)


@click.command()
@click.argument("image", type=Path)
@click.option("--source", is_flag=True, help="The text as it was typed, if that was put in.")
@click.option("-o", "--output", type=Path, metavar="FILE", help="Save it, with its genomes.")
@force_option
def extract(image: Path, source: bool, output: Path | None, force: bool) -> None:
    """Print the recipe that a picture or a video carries.

    \b
    Example:
      ganrecipe extract out/hills.png > again.yaml
    """
    record = read_record(image)
    if output is None:
        click.echo(source_text(record, image) if source else recipe_text(record), nl=False)
    elif source:
        save_texts({output: source_text(record, image)}, force)
    else:
        save_recipe(record, output, force)
    for difference in find_files(record, image, None)[1]:
        tell(difference)
