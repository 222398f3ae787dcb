"""Draws a recipe's variants onto a contact sheet."""

import itertools
import math
import shlex
from collections.abc import Callable

from ganrecipe import limits
from ganrecipe.errors import UsageError, quoted
from ganrecipe.loading.work import Work
from ganrecipe.output.portable import public_names, without_folders
from ganrecipe.progress import tell
from ganrecipe.recipe.series import several
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.saving import Saving
from ganrecipe.workflows.sheets import SheetFile


def read_axis(text: str, work: Work) -> list[str]:
    """The settings that `name=A..B`, `name=A..B:STEP` or `name=A,B,C` stands for."""
    name, _, values = text.partition("=")
    if not values and name == "seed":
        values = "0..11"
    elif not values and name.split(".")[-1] == "layer":
        values = f"-1..{max(work.plan().model.architecture.layers())}"
    elif not values:
        raise UsageError(f"Give {quoted(name)} its values: =0..7, =0..1:0.25 or =a,b,c.")
    return [f"{name}={value}" for value in several(values)]


def as_options(settings: list[str]) -> list[str]:
    return [f"--set {shlex.quote(setting)}" for setting in settings]


def sweep(
    work: Work,
    axes: list[list[str]],
    longest: int,
    renderer: Renderer,
    saving: Saving,
    name: str,
    label: Callable[[list[str]], list[str]] = as_options,
) -> None:
    """Write a contact sheet. The first axis runs across, and any second one down."""
    path, variants = saving.path(f"{name}.png"), _variants(axes)
    plans = [work.changed(variant).plan().reduced(longest) for variant in variants]
    for notice in dict.fromkeys(notice for plan in plans for notice in plan.notices):
        tell(notice)
    saving.spare_inputs(path, work)
    sheet = SheetFile(path, renderer, saving.force)
    dependencies = [each for plan in plans for each in plan.loaded.dependencies()]
    labels = list(map(label, without_folders(variants, public_names(dependencies))))
    recorder = saving.recorder(work, renderer.options)
    record = recorder.of_many(plans[0], dependencies, axes=axes, size=longest)
    sheet.write(plans, labels, len(axes[0]) if len(axes) == 2 else None, record)


def _variants(axes: list[list[str]]) -> list[list[str]]:
    if len(axes) > 2 or not 0 < math.prod(map(len, axes)) <= limits.VARIANTS:
        raise UsageError(
            f"A sweep varies one or two things, in at most {limits.VARIANTS} pictures."
        )
    variants = [variant[::-1] for variant in itertools.product(*reversed(axes))]
    # A chain is moved last, so that the other setting finds it where the recipe has it.
    return [sorted(variant, key=lambda setting: "layer=" in setting) for variant in variants]
