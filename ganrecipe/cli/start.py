"""`ganrecipe new` and `ganrecipe schema`: starting a recipe."""

from pathlib import Path

import click

from ganrecipe import files
from ganrecipe.cli.shared import force_option
from ganrecipe.errors import UsageError
from ganrecipe.output.target import refusal
from ganrecipe.progress import tell
from ganrecipe.recipe.schema import is_unchanged_schema, schema_text

_SCHEMA = "recipe.schema.json"


@click.command()
@click.argument("path", default="recipe.yaml", type=click.Path(path_type=Path, dir_okay=False))
def new(path: Path) -> None:
    """Write a recipe to start from, and a schema for your editor.

    \b
    Example:
      ganrecipe new hills.yaml
    """
    if path.suffix not in (".yaml", ".yml"):
        path = path.with_name(f"{path.name}.yaml")
    if path.exists() or path.is_symlink():
        raise UsageError(f"{path} exists already. Choose another name.")
    shared = Path("..", "schemas", _SCHEMA)  # as in ganrecipe's own repository
    schema = shared if (path.parent / shared).is_file() else Path(_SCHEMA)
    found = path.parent / schema
    if not found.exists() or (schema != shared and is_unchanged_schema(found.read_bytes())):
        files.write_text(found, schema_text())
    starter = (files.DATA / "starter.yaml").read_text(encoding="utf-8")
    files.write_text(path, f"# yaml-language-server: $schema={schema.as_posix()}\n{starter}")
    tell(f"Wrote {path}. `ganrecipe render` draws it.")


@click.command()
@click.option("-o", "--output", metavar="FILE", type=click.Path(path_type=Path, dir_okay=False))
@force_option
def schema(output: Path | None, force: bool) -> None:
    """Print the JSON Schema of recipes, for editors.

    \b
    Example:
      ganrecipe schema -o recipe.schema.json
    """
    if output:
        if (
            not force
            and files.Stamp.of(output).size
            and not is_unchanged_schema(output.read_bytes())
        ):
            raise refusal(output)
        files.write_text(output, schema_text())
    else:
        click.echo(schema_text(), nl=False)
