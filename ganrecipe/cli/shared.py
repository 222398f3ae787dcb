"""What the commands have in common: options, and how a failure is reported."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from ganrecipe.api import tell
from ganrecipe.engine.budget import parse_memory
from ganrecipe.errors import GanrecipeError, UsageError, quoted

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass
class Outcome:
    status: int = 0


@contextmanager
def reporting(outcome: Outcome | None = None) -> Iterator[Outcome]:
    """Turns a failure into a message, and into the outcome's exit status if that is worse."""
    outcome = outcome or Outcome()
    try:
        yield outcome
    except GanrecipeError as error:
        tell(str(error))
        outcome.status = max(outcome.status, error.status)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        tell(f"{error.strerror or error}{where}\nCheck the path, permissions and disk space.")
        outcome.status = max(outcome.status, 1)


def _region(_context: object, _option: object, text: str | None) -> tuple[int, ...] | None:
    try:
        if text is None:
            return None
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise UsageError(f"{quoted(text)} is not a region. Write --region 0,0,512,512.") from None
    return x, y, width, height


def _memory(_context: object, _option: object, text: str | None) -> int | None:
    return None if text is None else parse_memory(text)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def recipe_options(command: Command) -> Command:
    """What to draw."""
    return _together(
        click.option("--model", metavar="M", help="A name or path, instead of the recipe's model."),
    )(command)


def drawing_options(command: Command) -> Command:
    """How to draw it: the fields of `Options`."""
    return _together(
        click.option("--region", metavar="X,Y,W,H", callback=_region, help="Only these pixels."),
        click.option("--memory", metavar="1GB", callback=_memory, help="The most memory to use."),
        click.option(
            "--device", metavar="D", help="cpu, cuda, cuda:1 or mps; by default the best."
        ),
        click.option("--draft", is_flag=True, help="Faster and rougher, if the hardware allows."),
    )(command)


def show_seconds(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def table(rows: Iterable[Iterable[object]]) -> str:
    cells = [[str(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
