"""`ganrecipe train`."""

from pathlib import Path
from time import monotonic
from typing import Any

import click

from ganrecipe.cli.shared import device_option
from ganrecipe.errors import UsageError

_YEAR = 525_600  # minutes


@click.command()
@click.argument("pictures", metavar="FOLDER", type=Path)
@click.option("-o", "--output", type=Path, metavar="MODEL", required=True, help="A new folder.")
@click.option("--minutes", type=float, default=30, metavar="N", help="In all; 30 by default.")
@click.option("--from", "start", metavar="M", help="A model to start from, instead of vista.")
@click.option("--scratch", is_flag=True, help="Start from no model.")
@click.option("--batch", type=click.IntRange(2, 1024), metavar="N", help="Pictures in a step.")
@device_option
def train(**options: Any) -> None:
    """Train a model on a folder of your own pictures.

    Each subfolder is a class. If it is stopped, the same command resumes it.

    \b
    Examples:
      ganrecipe train paintings -o my-model
      ganrecipe train paintings -o my-model --minutes 120
    """
    began = monotonic()
    if options["start"] and options["scratch"]:
        raise UsageError("--scratch starts from no model. Leave out either it or --from.")
    if not 0 < options["minutes"] <= _YEAR:
        raise UsageError(f"--minutes must be above 0, and at most {_YEAR}.")
    from ganrecipe.training import run  # which imports torch

    run.train(run.TrainingRequest(**options), began)
