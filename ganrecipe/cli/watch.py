"""`ganrecipe watch`."""

import threading
from contextlib import suppress
from pathlib import Path

import click

from ganrecipe.api import tell
from ganrecipe.cli.shared import recipe_options
from ganrecipe.engine.drawing import Options
from ganrecipe.maps.backend import Backend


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
    device: str | None,
    draft: bool,
    port: int,
    no_open: bool,
    changes: tuple[str, ...] = (),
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

    board = Board(recipe.name)
    with suppress(KeyboardInterrupt), serving(board, port) as address:
        if device:
            Backend.choose(device)  # no save could put a wrong one right
        tell(f"Watching {recipe} at {address}\nPress Ctrl-C to stop.")
        if not no_open:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        subject = Subject(recipe, model, tuple(changes))
        Renderer(subject, Options(device=device, draft=draft), board).run()
