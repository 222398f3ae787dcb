"""Children of a recipe, each of which is an edit to its text."""

import random
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple

from ganrecipe.errors import Invalids, UsageError
from ganrecipe.hacks.registry import find_hack
from ganrecipe.plan.plan import Plan
from ganrecipe.watch.controls.cells import WrittenGrid
from ganrecipe.watch.controls.chains import chains_of, parts_of, with_chain_moved
from ganrecipe.watch.controls.written import Values, WrittenRecipe, is_computed
from ganrecipe.workflows.breed import form_of
from ganrecipe.workflows.variation import Breeder

_CHILDREN, _TRIES = 8, 200
_MUTATION = 0.3


class Child(NamedTuple):
    text: str
    plan: Plan


def children_of(
    recipe: WrittenRecipe, plan_of: Callable[[str], Plan], locked: Collection[int]
) -> list[Child]:
    """Each is valid, of its parent's form, and unlike it and the others."""
    parent = plan_of(recipe.text)
    breeder = Breeder(parent.model.architecture, _MUTATION, random.getrandbits(32))
    children: dict[str, Child] = {}
    for _ in range(_TRIES):
        with suppress(UsageError, Invalids):
            changes = _variables(recipe, breeder) | _hacks(recipe, breeder)
            text = recipe.edited(changes | _cells(recipe, parent, breeder, locked))
            if (plan := plan_of(text)).key != parent.key and form_of(plan) == form_of(parent):
                children[plan.key] = Child(text, plan)
        if len(children) == _CHILDREN:
            break
    if not children:
        raise UsageError("There is nothing here to vary. Unlock a cell, or add a hack.")
    return list(children.values())


def _variables(recipe: WrittenRecipe, breeder: Breeder) -> Values:
    """Whole numbers may count something, so they stay."""
    variables = recipe.section("vars")
    varied = {name: breeder.amount(x) for name, x in variables.items() if isinstance(x, float)}
    return {"vars": variables | varied} if varied else {}


def _hacks(recipe: WrittenRecipe, breeder: Breeder) -> Values:
    hacks = recipe.section("hacks")
    for chain in chains_of(recipe).values():
        if chain.is_on:
            hacks = hacks | {chain.key: [_step(step, breeder) for step in chain.steps]}
            hacks = with_chain_moved(hacks, chain.key, breeder.layer_step() if chain.layers else 0)
    return {"hacks": hacks} if hacks else {}


def _step(step: Any, breeder: Breeder) -> Any:
    """It stays as it was typed, unless its meaning changes."""
    if is_computed(step):
        return step
    varied, kind = breeder.hack(step), find_hack(parts_of(step)[0])
    return step if kind.read(parts_of(varied)[1]) == kind.read(parts_of(step)[1]) else varied


def _cells(recipe: WrittenRecipe, plan: Plan, breeder: Breeder, locked: Collection[int]) -> Values:
    """What expressions and keyframes decide is left to them."""
    try:
        grid, cells = WrittenGrid(recipe, plan), {}
    except UsageError:
        return {}
    for number in set(range(len(plan.cells))).difference(locked):
        cell = grid.cell(number)
        computed = {key: value for key, value in cell.items() if is_computed(value)}
        plain = {key: value for key, value in cell.items() if key not in computed}
        cells[number] = cell | breeder.cell(plain, plain) | computed
    return grid.with_cells(cells)
