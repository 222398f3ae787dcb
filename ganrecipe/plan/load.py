"""From a file or a mapping to a plan, or to everything that is wrong with it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ganrecipe.errors import Invalid, Invalids, Place, Problem, RecipeError, UsageError
from ganrecipe.models import catalog
from ganrecipe.models.model import Model, find_model
from ganrecipe.plan.cells import model_name
from ganrecipe.plan.compile import compile_recipe
from ganrecipe.plan.plan import Plan
from ganrecipe.recipe import yaml_text
from ganrecipe.recipe.check import check
from ganrecipe.recipe.tree import Allowance, Item, from_python
from ganrecipe.terms.assets import Assets

RecipeLike = str | os.PathLike[str] | Mapping[Any, Any]


def load_plan(recipe: RecipeLike, model: str | os.PathLike[str] | None = None) -> Plan:
    """`model` replaces the recipe's; if it is a path, it starts from the working folder."""
    override = _override(model)
    if isinstance(recipe, Mapping):
        return _plan(from_python(recipe, Place("recipe"), Allowance()), [], Path(), override)
    path = Path(recipe)
    tree, problems = yaml_text.parse(yaml_text.read_text(path), str(path))
    return _plan(tree, problems, path.parent, override)


def _override(model: str | os.PathLike[str] | None) -> Model | None:
    try:
        return None if model is None else find_model(os.fspath(model), Path())
    except Invalid as fault:
        raise UsageError(str(fault)) from None


def _plan(tree: Item, problems: list[Problem], folder: Path, model: Model | None) -> Plan:
    recipe, faults = check(tree.plain())
    assets = Assets(folder)
    if recipe:
        try:
            model = model or find_model(model_name(recipe, assets), folder)
        except Invalids as error:
            faults += error.under("model")
            model = find_model(catalog.DEFAULT, folder)  # it has the most layers
        try:
            plan = compile_recipe(recipe, model, assets, is_whole=not faults)
            if not faults and not problems:
                return plan
        except Invalids as error:
            faults += error.faults
    raise RecipeError(*problems, *map(tree.locate, faults))
