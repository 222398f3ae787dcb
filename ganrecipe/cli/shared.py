"""What the commands have in common: options, and how a failure is reported."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from ganrecipe import plugin_files
from ganrecipe.engine.options import Region
from ganrecipe.errors import GanrecipeError, UsageError, quoted
from ganrecipe.inputs import Inputs
from ganrecipe.memory import parse_memory
from ganrecipe.progress import tell
from ganrecipe.specs.sizes import Length
from ganrecipe.workflows.batch import find_recipes, inputs_of
from ganrecipe.workflows.carried import open_work
from ganrecipe.workflows.edition import Member, edition_of
from ganrecipe.workflows.saving import Saving

Command = TypeVar("Command", bound=Callable[..., Any])
Thing = TypeVar("Thing")


@dataclass
class Outcome:
    status: int = 0


@contextmanager
def reporting(outcome: Outcome | None = None) -> Iterator[Outcome]:
    """Turns a failure into a message, and into the outcome's exit status if that is worse."""
    outcome = outcome or Outcome()
    try:
        yield outcome
    except SystemExit as ending:  # whatever there was to say has been said
        outcome.status = max(outcome.status, int(ending.code or 0))
    except GanrecipeError as error:
        tell(str(error))
        outcome.status = max(outcome.status, error.status)
    except MemoryError:
        tell("The memory ran out. Close other programs, or try --memory 1GB.")
        outcome.status = max(outcome.status, 1)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        tell(f"{error.strerror or error}{where}\nCheck the path, permissions and free space.")
        outcome.status = max(outcome.status, 1)


def for_each(things: list[Thing], act: Callable[[Thing], None]) -> None:
    """Carries on past a bad one, and fails at the end."""
    outcome = Outcome()
    for thing in things:
        with reporting(outcome):
            act(thing)
    if outcome.status:
        sys.exit(outcome.status)


def _region(_context: object, _option: object, text: str | None) -> Region | None:
    if text is None:
        return None
    try:
        _, _, _, _ = map(Length.read, parts := text.split(","))
    except ValueError:
        remedy = "Write --region 0,0,512,512 or --region 0,0,100mm,50mm."
        raise UsageError(f"{quoted(text)} is not a region. {remedy}") from None
    return tuple(int(part) if part.strip().isdecimal() else part.strip() for part in parts)


def _memory(_context: object, _option: object, text: str | None) -> int | None:
    return None if text is None else parse_memory(text)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def recipes_argument(command: Command) -> Command:
    return click.argument(
        "recipes", nargs=-1, required=True, type=Path, callback=lambda _, __, p: find_recipes(p)
    )(command)


def device_option(command: Command) -> Command:
    return click.option("--device", metavar="D", help="cpu, cuda, cuda:1 or mps.")(command)


def draft_option(command: Command) -> Command:
    explanation = "Faster and rougher, if the hardware allows."
    return click.option("--draft", is_flag=True, help=explanation)(command)


def hacks_option(command: Command) -> Command:
    """The files are run before any other option is looked at."""
    return click.option(
        "--hacks",
        metavar="FILE.py",
        type=Path,
        multiple=True,
        is_eager=True,
        expose_value=False,
        callback=lambda _, __, paths: list(map(plugin_files.load, paths)),
        help="A file of your own hacks.",
    )(command)


def recipe_options(command: Command) -> Command:
    """What to draw."""
    return _together(
        click.option("--model", metavar="M", help="A name or path, instead of the recipe's model."),
        click.option(
            "--set", "changes", metavar="NAME=VALUE", multiple=True, help="A variable or a field."
        ),
    )(command)


def force_option(command: Command) -> Command:
    explanation = "Replace a file even if it is not as ganrecipe left it."
    return click.option("--force", is_flag=True, help=explanation)(command)


def saving_options(command: Callable[..., None]) -> Callable[..., None]:
    """Where the files go and what they carry. The command gets these as one `Saving`."""

    @wraps(command)
    def with_saving(
        output: str | None, no_metadata: bool, with_source: bool, force: bool, **others: Any
    ) -> None:
        command(saving=Saving(output, not no_metadata, with_source, force), **others)

    return _together(
        click.option("-o", "--output", metavar="FILE", help="A file, or a folder instead of out/."),
        click.option("--no-metadata", is_flag=True, help="Leave the recipe out of the file."),
        click.option("--with-source", is_flag=True, help="Put its text in, with its comments."),
        force_option,
    )(with_saving)


def other_inputs(
    recipes: list[Path], model: str | None, changes: list[str], memory: int | None = None
) -> Callable[[], set[Path]]:
    """A function that finds the files which a command's recipes read, if there are several."""

    def open_quietly(recipe: Path) -> list[Member]:
        inputs = Inputs(may_fetch=False, memory=memory)
        return edition_of(open_work(recipe, model, (), inputs, is_quiet=True), changes)

    return cache(lambda: inputs_of(recipes if len(recipes) > 1 else [], open_quietly))


def drawing_options(command: Command) -> Command:
    """How to draw it: the fields of `Options`."""
    return _together(
        click.option("--region", metavar="X,Y,W,H", callback=_region, help="Only this part."),
        click.option("--memory", metavar="1GB", callback=_memory, help="The most memory to use."),
        device_option,
        draft_option,
    )(command)


def table(rows: Iterable[Iterable[object]]) -> str:
    cells = [[str(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
