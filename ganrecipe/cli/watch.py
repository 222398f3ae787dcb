"""`ganrecipe watch`."""

import threading
from contextlib import suppress
from pathlib import Path

import click

from ganrecipe.cli.shared import device_option, draft_option, recipe_options
from ganrecipe.engine.options import Options
from ganrecipe.kernels.backend import Backend
from ganrecipe.progress import tell
from ganrecipe.recipe.overrides import read_overrides


@click.command()
@click.argument("recipe", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@recipe_options
@device_option
@draft_option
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
    """Show a recipe in a browser, redrawn at every save, and bend it by hand.

    \b
    Examples:
      ganrecipe watch hills.yaml
      ganrecipe watch mural.yaml --model pocket --port 8000 --no-open
    """
    # Imported here, so that the other commands do not pay for a web server.
    import webbrowser

    from ganrecipe.watch.actions import Actions
    from ganrecipe.watch.previewer import Previewer
    from ganrecipe.watch.recipe_file import RecipeFile
    from ganrecipe.watch.secret import Secret
    from ganrecipe.watch.server import serving
    from ganrecipe.watch.state import PageState

    # No save could put these right, so they are refused here and not on the page.
    read_overrides(changes)
    if device:
        Backend.choose(device)
    page, secret = PageState(RecipeFile(recipe, model, changes)), Secret()
    previewer = Previewer(page, Options(device=device, draft=draft))
    actions = Actions(page, previewer.saver)
    with suppress(KeyboardInterrupt), serving(page, actions, secret, port) as address:
        tell(f"Watching {recipe} at {address}#{secret.text}\nPress Ctrl-C to stop.")
        if not no_open:  # some browsers do not return until they are closed
            opened = f"{address}#{secret.ticket}"
            threading.Thread(target=webbrowser.open, args=[opened], daemon=True).start()
        previewer.run()
    if page.draft.is_changed:
        tell(f"The page's last changes were not kept, so {recipe} does not have them.")
