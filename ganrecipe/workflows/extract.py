"""Writes a record out as a recipe that a person can read and edit."""

import json
import shlex
from pathlib import Path
from typing import Any

import yaml

from ganrecipe import files, limits
from ganrecipe.errors import RecipeError, UsageError, printable
from ganrecipe.output.portable import documents_moved_out, documents_written_in
from ganrecipe.output.record import Record
from ganrecipe.output.target import refusal
from ganrecipe.recipe import yaml_text


def source_text(record: Record, picture: Path) -> str:
    if not record.sources:
        raise UsageError(
            f"{picture} does not carry its recipe's text, because it was not drawn from a file with"
            " --with-source. Leave out --source."
        )
    return _printable("\n--- # which extends:\n".join(record.sources))


def recipe_text(record: Record) -> str:
    """The recipe in one piece, with its genomes written in."""
    text = _with_notes(documents_written_in(record.recipe, record.documents), record)
    try:
        if len(text.encode()) <= limits.FILE_BYTES and yaml_text.parse(text, ""):
            return text
    except RecipeError:
        pass
    raise UsageError(
        "With its genomes and latents written in, this recipe is past the limit on size.\n"
        "Add -o FILE, which saves them beside it. `ganrecipe render` also draws the picture itself."
    )


def save_recipe(record: Record, path: Path, force: bool) -> None:
    """The recipe, and its genomes in files of their own."""
    values, documents = documents_moved_out(documents_written_in(record.recipe, record.documents))
    texts = {path.parent / name: json.dumps(value) + "\n" for name, value in documents.items()}
    save_texts(texts | {path: _with_notes(values, record)}, force)


def save_texts(texts: dict[Path, str], force: bool) -> None:
    for path, text in texts.items():
        if not force and path.exists() and path.read_bytes() != text.encode():
            raise refusal(path, "exists already")
    for path, text in texts.items():
        files.write_text(path, text)


def as_yaml(values: dict[str, Any]) -> str:
    values = dict(values)
    if isinstance(hacks := values.get("hacks"), dict):  # layers read better without quotes
        values["hacks"] = {
            int(k) if k.removeprefix("-").isdecimal() else k: v for k, v in hacks.items()
        }
    if isinstance(grid := values.get("grid"), list) and all(isinstance(r, list) for r in grid):
        values["grid"] = [[_Cell(c) if isinstance(c, dict) else c for c in row] for row in grid]
    text = yaml.dump(
        values,
        Dumper=_Dumper,
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=100,
    )
    return _printable(text)


def _with_notes(values: dict[str, Any], record: Record) -> str:
    options = [f"--set {shlex.quote(f'{name}={json.dumps(x)}')}" for name, x in record.changes]
    options += ["--frames {}:{}".format(*record.frames)] if record.frames else []
    notes = [f"Draw it with {' '.join(options)}"] if options else []
    notes += [f"The sheet varies {', '.join(axis)}" for axis in record.axes]
    return "".join(f"# {printable(note)}\n" for note in notes) + as_yaml(values)


def _printable(text: str) -> str:
    return "".join(f"{printable(line)}\n" for line in text.splitlines())


class _Cell(dict[str, Any]):
    """It is written on one line."""


class _Dumper(yaml.SafeDumper):
    """Also quotes text that a recipe's reader would take for a number, such as 1e3."""

    def ignore_aliases(self, data: Any) -> bool:
        return not (isinstance(data, dict) and "numbers" in data)  # a latent is long


_Dumper.add_representer(_Cell, lambda d, x: d.represent_mapping("tag:yaml.org,2002:map", x, True))
_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", yaml_text.NUMBER, list("+-.0123456789"))
