"""What the page says about a plan or a failure, as JSON values."""

import itertools
import traceback
from pathlib import Path
from typing import Any

from ganrecipe import limits
from ganrecipe.errors import GanrecipeError, Place, Problem, RecipeError
from ganrecipe.models.family import Description
from ganrecipe.plan.plan import Plan

Json = dict[str, Any]


def about_plan(plan: Plan, texts: dict[Path, str]) -> Json:
    _, height, width = plan.box.size
    return {
        "model": plan.model.name,
        "size": [width, height],
        "dpi": plan.output.resolution,
        "layers": [min(layers := plan.model.architecture.layers()), max(layers)],
        "columns": plan.loaded.grid.columns,
        "cells": [_cell(plan.model.architecture.describe(cell)) for cell in plan.cells],
        "chain": _chain(plan),
        "notices": plan.notices,
        "recipes": [{"name": path.name, "text": text} for path, text in texts.items()],
    }


def about_failure(error: Exception) -> list[Json]:
    if not isinstance(error, GanrecipeError | OSError):  # a bug, which must not end the preview
        traceback.print_exception(error)
        error = GanrecipeError(f"ganrecipe failed: {error!r}\nThe terminal has the details.")
    if isinstance(error, RecipeError):
        problems = error.problems[: limits.PROBLEMS]
    else:
        message, _, remedy = str(error).partition("\n")
        problems = [Problem(Place(""), message, remedy)]
    return [
        {
            "place": f"{place.file}:{place.line}:{place.column}" if place.line else place.file,
            "excerpt": "\n".join(place.excerpt()),
            "message": message,
            "remedy": remedy,
        }
        for place, message, remedy in problems
    ]


def in_a_sentence(error: Exception) -> str:
    """Its first problem."""
    problem = about_failure(error)[0]
    return f"{problem['message'].removesuffix('.')}. {problem['remedy']}".strip()


def _cell(cell: Description) -> Json:
    """The seed is text, because JavaScript rounds large numbers."""
    return {"classes": cell.content, "seed": "own latent" if cell.seed is None else str(cell.seed)}


def _chain(plan: Plan) -> list[Json]:
    """Each layer with its hacks and the size that they leave, then the steps on pixels."""
    rows = []
    for layer, group in itertools.groupby(plan.steps, key=lambda step: step.layer):
        steps = list(group)
        maps, y, x, _ = steps[-1].stage.shape
        size = f"{x.size}×{y.size}" if maps == 1 else f"{maps} of {x.size}×{y.size}"
        names = [step.name for step in steps if step.name != "layer"]
        rows.append({"layer": layer, "steps": names, "size": size})
    return rows
