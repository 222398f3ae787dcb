"""What the page says about a plan or a failure, as JSON values."""

import itertools
from pathlib import Path
from typing import Any

from ganrecipe import limits
from ganrecipe.errors import Place, Problem, RecipeError
from ganrecipe.models.family import Description
from ganrecipe.plan.plan import Plan
from ganrecipe.watch.proofs import PreviewRegion, is_mural

Json = dict[str, Any]


def about_plan(plan: Plan, texts: dict[Path, str], regions: list[PreviewRegion]) -> Json:
    _, height, width = plan.box.size
    proofs = [{"region": region.bounds, "at": [region.left, region.top]} for region in regions]
    return {
        "model": plan.model.name,
        "size": [width, height],
        "proofs": proofs if is_mural(plan) else [],
        "columns": plan.loaded.grid.columns,
        "cells": [_cell(plan.model.architecture.describe(cell)) for cell in plan.cells],
        "chain": _chain(plan),
        "notices": plan.notices,
        "recipes": [{"name": path.name, "text": text} for path, text in texts.items()],
    }


def about_failure(error: Exception) -> list[Json]:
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
