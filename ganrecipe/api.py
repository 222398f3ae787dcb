"""ganrecipe from Python."""

import os
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from ganrecipe.engine.options import Options
from ganrecipe.errors import UsageError
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import PathLike
from ganrecipe.memory import parse_memory
from ganrecipe.progress import progress_bar, tell
from ganrecipe.recipe.document import RecipeLike
from ganrecipe.recipe.overrides import Changes
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.batch import render_work
from ganrecipe.workflows.carried import open_work
from ganrecipe.workflows.saving import Saving

if TYPE_CHECKING:
    from PIL.Image import Image


class Choices(TypedDict, total=False):
    """These are the options of `ganrecipe render`."""

    region: tuple[int, int, int, int] | None
    memory: str | int | None
    device: str | None
    draft: bool
    cluster: str | None


def render(
    recipe: RecipeLike,
    model: PathLike | None = None,
    *,
    set: Changes = (),
    frame: int = 0,
    **choices: Unpack[Choices],
) -> "Image":
    """Draw a recipe, given as a path or a mapping, and return an 8-bit Pillow image."""
    from PIL import Image

    options = _options(**choices)
    plan = open_work(recipe, model, set, Inputs(memory=options.memory, device=options.device)).plan(
        frame
    )
    for notice in plan.notices:
        tell(notice)
    with (
        Renderer(options) as renderer,
        progress_bar("Drawing", renderer.box(plan).area) as progress,
    ):
        return Image.fromarray(renderer.pixels(plan, progress=progress))


def save(
    recipe: RecipeLike,
    path: PathLike,
    model: PathLike | None = None,
    *,
    set: Changes = (),
    metadata: bool = True,
    with_source: bool = False,
    force: bool = False,
    **choices: Unpack[Choices],
) -> None:
    """Draw a picture or an animation into a file, in memory that does not grow with it."""
    options, saving = _options(**choices), Saving(os.fspath(path), metadata, with_source, force)
    if saving.file is None:
        raise UsageError(f"Cannot write {path}. Name a file, such as picture.png.")
    work = open_work(recipe, model, set, Inputs(memory=options.memory, device=options.device))
    with Renderer(options) as renderer:
        render_work(work, renderer, saving, skips=False)


def _options(memory: str | int | None = None, **choices: Any) -> Options:
    return Options(memory=parse_memory(memory) if isinstance(memory, str) else memory, **choices)
