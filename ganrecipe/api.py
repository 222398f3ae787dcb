"""ganrecipe from Python."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from ganrecipe.engine.budget import parse_memory
from ganrecipe.engine.drawing import Options
from ganrecipe.errors import UsageError
from ganrecipe.output import still
from ganrecipe.plan.load import PathLike
from ganrecipe.progress import tell
from ganrecipe.recipe.document import RecipeLike
from ganrecipe.recipe.overrides import Changes
from ganrecipe.workflows.batch import Batch
from ganrecipe.workflows.cluster import painter_for
from ganrecipe.workflows.extract import open_work

if TYPE_CHECKING:
    from PIL.Image import Image


class Choices(TypedDict, total=False):
    """As the options of `ganrecipe render`."""

    region: tuple[int, int, int, int] | None
    memory: str | int | None
    device: str | None
    draft: bool


def render(
    recipe: RecipeLike,
    model: PathLike | None = None,
    *,
    set: Changes = (),
    frame: int = 0,
    cluster: str | None = None,
    **choices: Unpack[Choices],
) -> "Image":
    """Draw a recipe, given as a path or a mapping, and return an 8-bit RGB Pillow image."""
    plan = open_work(recipe, model, set).plan(frame)
    for notice in plan.notices:
        tell(notice)
    with painter_for(_options(**choices), cluster) as painter:
        return still.to_image(plan, painter)


def save(
    recipe: RecipeLike,
    path: PathLike,
    model: PathLike | None = None,
    *,
    set: Changes = (),
    metadata: bool = True,
    cluster: str | None = None,
    **choices: Unpack[Choices],
) -> None:
    """Draw a picture or an animation into a file, in memory that does not grow with it."""
    if not Path(path).suffix or Path(path).is_dir():
        raise UsageError(f"Cannot write {path}. Name a file, such as picture.png.")
    work = open_work(recipe, model, set)
    with painter_for(_options(**choices), cluster) as painter:
        Batch(painter, Path(path), metadata=metadata, force=True).render(work)


def _options(memory: str | int | None = None, **choices: Any) -> Options:
    return Options(memory=parse_memory(memory) if isinstance(memory, str) else memory, **choices)
