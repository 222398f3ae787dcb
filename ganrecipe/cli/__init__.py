"""The `ganrecipe` command."""

import click

from ganrecipe.cli import editions, explore, inspect, lookup, render, shared, start, train, watch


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
    explore.breed,
    explore.fit,
    train.train,
    explore.channels,
    render.directions,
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
    commands.add_command(shared.hacks_option(command))
