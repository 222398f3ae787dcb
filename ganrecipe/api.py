"""ganrecipe from Python."""

import os
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from ganrecipe.engine.options import Options, Region
from ganrecipe.errors import UsageError
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import PathLike
from ganrecipe.memory import parse_memory
from ganrecipe.progress import progress_bar, tell
from ganrecipe.recipe.document import RecipeLike
from ganrecipe.recipe.overrides import Changes
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.batch import render_edition
from ganrecipe.workflows.carried import open_work
from ganrecipe.workflows.edition import edition_of
from ganrecipe.workflows.saving import Saving

if TYPE_CHECKING:
    from PIL.Image import Image


class Choices(TypedDict, total=False):
    """These are the options of `ganrecipe render`."""

    region: Region | None
    overview: int | None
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
    work = open_work(recipe, model, set, _inputs(options))
    with Renderer(options) as renderer:
        plan = renderer.chosen(work.plan(frame))
        for notice in plan.notices:
            tell(notice)
        with progress_bar("Drawing", renderer.box(plan).area) as progress:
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
    members = edition_of(open_work(recipe, model, (), _inputs(options)), set)
    with Renderer(options) as renderer:
        render_edition(members, renderer, saving, skips=False)


def _inputs(options: Options) -> Inputs:
    return Inputs(memory=options.memory, device=options.device)


def _options(memory: str | int | None = None, **choices: Any) -> Options:
    return Options(memory=parse_memory(memory) if isinstance(memory, str) else memory, **choices)
