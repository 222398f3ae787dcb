"""Turns the cells that a recipe writes into those that its model draws."""

from collections.abc import Sequence

from ganrecipe.errors import Invalid, Invalids, KeyPath
from ganrecipe.inputs import Inputs
from ganrecipe.maps.conditions import Cell
from ganrecipe.models.family import CellContext
from ganrecipe.models.model import Model
from ganrecipe.plugins import blaming
from ganrecipe.recipe.fields import Recipe
from ganrecipe.recipe.tree import Item
from ganrecipe.specs.cells import CellSpec
from ganrecipe.specs.easing import between, evenly


class CellLoader:
    def __init__(self, recipe: Recipe, model: Model, inputs: Inputs) -> None:
        self.recipe, self.model, self.inputs = recipe, model, inputs
        self.architecture = model.architecture
        self.made: list[Cell] = []  # with every stop of the travelling ones

    def cell(self, written: object, seed: int | None = None) -> Cell:
        """`seed` is the one that the cell takes if it has none; by default the recipe's."""
        with blaming(type(self.architecture)):
            spec = self.architecture.cell_spec.read(written)
            return self._cell(spec, self.recipe.seed if seed is None else seed)

    def _cell(self, spec: CellSpec, seed: int) -> Cell:
        seed = seed if spec.seed is None else spec.seed
        if spec.through:
            return self._travelling(spec, spec.through, seed)
        truncation = self.recipe.truncation if spec.truncation is None else spec.truncation
        context = CellContext(seed, truncation, self.model.name, self.recipe.insist, self.inputs)
        self.made.append(self.architecture.cell(spec, context))
        return self.made[-1]

    def _travelling(self, spec: CellSpec, stops: Sequence[CellSpec], seed: int) -> Cell:
        cells = []
        for index, stop in enumerate(stops):
            try:
                cells.append(self._cell(stop.inheriting(spec), seed))
            except Invalids as error:
                raise Invalids(error.under("through", index)) from None
        times = evenly(len(cells), spec.loop)
        before, after, fraction = between(times, spec.at, spec.loop, spec.ease)
        if fraction == 0:
            return cells[before]
        return self.architecture.between(cells[before], cells[after], fraction)


def split_cells(item: Item, spec: type[CellSpec], at: KeyPath = ()) -> list[Invalid]:
    """The places in a tree where commas have made several cells of what was meant as one."""
    if isinstance(item.value, dict):
        return [f for key, x in item.value.items() for f in split_cells(x, spec, (*at, key))]
    items = item.value if isinstance(item.value, list) else []
    words = [x.value if x.is_unquoted_text else "" for x in items]
    faults = [f for index, x in enumerate(items) for f in split_cells(x, spec, (*at, index))]
    for index in range(len(words) - 1):
        if all(words[index : index + 2]) and (fault := spec.check_neighbours(words[index:])):
            faults += fault.under(*at, index)
    return faults
