"""`ganrecipe watch`."""

import os
import threading
from contextlib import suppress
from pathlib import Path

import click

from ganrecipe.cli.shared import recipe_options
from ganrecipe.engine.drawing import Options
from ganrecipe.maps.backend import Backend
from ganrecipe.output.progress import tell
from ganrecipe.recipe.overrides import read_overrides


@click.command()
@click.argument("recipe", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@recipe_options
@click.option("--device", metavar="D", help="cpu, cuda, cuda:1 or mps; by default the best.")
@click.option("--draft", is_flag=True, help="Faster and rougher, if the hardware allows.")
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="By default, a free one."
)
@click.option("--no-open", is_flag=True, help="Print the page's address, and open no browser.")
def watch(
    recipe: Path,
    model: str | None,
    changes: tuple[str, ...],
    device: str | None,
    draft: bool,
    port: int,
    no_open: bool,
) -> None:
    """Show a recipe in a browser, redrawn at every save.

    \b
    Examples:
      ganrecipe watch hills.yaml
      ganrecipe watch mural.yaml --model pocket --port 8000 --no-open
    """
    # Imported here, so that the other commands do not pay for a web server.
    import webbrowser

    from ganrecipe.watch.board import Board
    from ganrecipe.watch.renderer import Renderer
    from ganrecipe.watch.server import serving
    from ganrecipe.watch.subject import Subject

    _share_the_cores()
    # No save could put these right, so they are refused here and not on the page.
    read_overrides(changes)
    if device:
        Backend.choose(device)
    board = Board(recipe.name)
    with suppress(KeyboardInterrupt), serving(board, port) as address:
        tell(f"Watching {recipe} at {address}\nPress Ctrl-C to stop.")
        if not no_open:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        subject = Subject(recipe, model, changes)
        Renderer(subject, Options(device=device, draft=draft), board).run()


def _share_the_cores() -> None:
    """Have torch's threads sleep when they wait, which they read as torch is imported.

    They would spin, and then a browser that is busy on one core makes a render many times slower.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # first a short spin, on Linux
