"""The `ganrecipe` command."""

import gc
import sys

import click

from ganrecipe.cli import editions, inspect, lookup, render, start, watch
from ganrecipe.cli.shared import reporting


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="ganrecipe")
def commands() -> None:
    """Bend GANs from short YAML recipes.

    \b
    Examples:
      ganrecipe new hills.yaml
      ganrecipe render hills.yaml
    """


for command in (
    render.render,
    watch.watch,
    render.sweep,
    editions.verify,
    editions.extract,
    inspect.check,
    inspect.plan,
    start.new,
    start.schema,
    lookup.classes,
    lookup.hacks,
    lookup.models,
):
    commands.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows may not be able to spell ×
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        with reporting() as outcome:
            commands(prog_name="ganrecipe")
        sys.exit(outcome.status)
    finally:
        gc.freeze()  # or Python would spend a fifth of a second taking torch apart
