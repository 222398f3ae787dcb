"""Draws a contact sheet of a model's principal directions, one in each row."""

from pathlib import Path

from ganrecipe.errors import UsageError
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import Work, chosen_model
from ganrecipe.models.model import find_model
from ganrecipe.recipe.overrides import read_overrides
from ganrecipe.render.renderer import Renderer
from ganrecipe.specs.cells import RANDOM, SHORTHAND
from ganrecipe.workflows.saving import Saving
from ganrecipe.workflows.sweep import read_axis, sweep

_STEPS = "-3..3"  # in standard deviations


def draw_directions(
    model: str, cell: str | None, numbers: str, size: int, renderer: Renderer, saving: Saving
) -> None:
    architecture = find_model(chosen_model(model, Inputs()) or model, Inputs()).architecture
    if "move" not in architecture.cell_spec.key_names():
        raise UsageError(f"{model} has no directions.")
    written = {"class": RANDOM} if architecture.search_classes("") else {}
    if cell is not None:
        given = read_overrides([f"cell={cell}"])[0].value.plain()
        written = given if isinstance(given, dict) else {SHORTHAND: given}
    moved = written | {"move": {"pc${{ direction }}": "${{ by }}"}}
    work = Work.open({"vars": {"direction": 0, "by": 0}, "grid": [[moved]]}, model)
    axes = [read_axis(f"by={_STEPS}", work), read_axis(f"direction={numbers}", work)]
    sweep(work, axes, size, renderer, saving, f"{Path(model).stem}-directions", _label)


def _label(settings: list[str]) -> list[str]:
    by, direction = (setting.partition("=")[2] for setting in settings)
    return [f"move: {{pc{direction}: {by}}}"]
