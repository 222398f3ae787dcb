"""ganrecipe from Python."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from ganrecipe.engine.budget import parse_memory
from ganrecipe.engine.drawing import Drawing, Options
from ganrecipe.output import still
from ganrecipe.plan.load import load_plan
from ganrecipe.recipe.document import RecipeLike

if TYPE_CHECKING:
    from PIL.Image import Image

PathLike = str | os.PathLike[str]


class Choices(TypedDict, total=False):
    """The options of `ganrecipe render`."""

    region: tuple[int, int, int, int] | None
    memory: str | int | None
    device: str | None
    draft: bool


def render(
    recipe: RecipeLike, model: PathLike | None = None, **choices: Unpack[Choices]
) -> "Image":
    """Draw a recipe, given as a path or a mapping, and return an 8-bit RGB Pillow image."""
    return still.to_image(_drawing(recipe, model, **choices))


def save(
    recipe: RecipeLike, path: PathLike, model: PathLike | None = None, **choices: Unpack[Choices]
) -> None:
    """Draw a recipe into a file, in memory that does not grow with the picture."""
    still.to_file(_drawing(recipe, model, **choices), Path(path), tell)


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def _drawing(
    recipe: RecipeLike,
    model: PathLike | None,
    region: tuple[int, int, int, int] | None = None,
    memory: str | int | None = None,
    device: str | None = None,
    draft: bool = False,
) -> Drawing:
    plan = load_plan(recipe, model)
    for notice in plan.notices:
        tell(notice)
    limit = parse_memory(memory) if isinstance(memory, str) else memory
    return Drawing(plan, Options(region, limit, device, draft))
