"""Compiles a checked recipe into a plan."""

from collections import defaultdict

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids, KeyPath
from ganrecipe.geometry import Grid
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.models.model import Model
from ganrecipe.plan.cells import Casting
from ganrecipe.plan.chain import Chain, Growth, Placed
from ganrecipe.plan.fitting import fit
from ganrecipe.plan.plan import Origin, Plan
from ganrecipe.recipe.fields import Recipe, layer_range
from ganrecipe.recipe.output import FORMATS

_BLOCK = 512  # pixels of canvas along the side of a block


def compile_recipe(recipe: Recipe, model: Model, origin: Origin, is_whole: bool = True) -> Plan:
    """Raises `Invalids`. If bad parts of the recipe were set aside, its size is not judged."""
    compiler = _Compiler(recipe, model, origin)
    plan = compiler.plan(is_whole)
    if compiler.faults:
        raise Invalids(compiler.faults)
    return plan


class _Compiler:
    def __init__(self, recipe: Recipe, model: Model, origin: Origin) -> None:
        self.recipe, self.model, self.origin = recipe, model, origin
        self.casting = Casting(recipe, model, origin.assets)
        self.layers = model.architecture.layers()
        self.faults: list[Invalid] = []

    def plan(self, is_whole: bool) -> Plan:
        recipe, output = self.recipe, self.recipe.output
        grid = Grid(len(recipe.grid), max(map(len, recipe.grid)))
        cells = tuple(self._cell(*divmod(index, grid.columns)) for index in range(grid.cells))
        chain = Chain(self.casting, cells, self._hacks())
        grow_at = self._grow_at()
        steps = chain.build(grid)
        block, notices = _BLOCK, self.casting.notices()
        try:
            if not is_whole or self.faults or chain.faults:
                output = output.model_copy(update={"fit": "resize"})
            fitted = fit(steps[-1].stage.shape, output)
            if output.fit == "grow" and fitted.scale > 1:
                steps = chain.build(grid, Growth(grow_at, fitted.scale))
            notices += fitted.notices(output)
            steps += fitted.steps(steps[-1].stage)
            block = max(8, round(_BLOCK * fitted.scale)) if fitted.scale < 1 else _BLOCK
            FORMATS[output.format].check(*fitted.kept[2:], output.bits)
        except Invalids as error:
            self.faults += error.under("output", *(() if error.faults[0].at else ("size",)))
        self.faults += chain.faults
        return Plan(self.origin, self.model, grid, cells, tuple(steps), output, block, notices)

    def _cell(self, row: int, column: int) -> Cell:
        seed = derive_seed(self.recipe.seed, row, column) if row or column else self.recipe.seed
        specs = self.recipe.grid[row]
        try:
            return self.casting.cell(specs[min(column, len(specs) - 1)], seed)  # rows may be ragged
        except Invalids as error:
            self.faults += error.under("grid", row, min(column, len(specs) - 1))
            return Cell((), seed, 1)

    def _hacks(self) -> dict[int, list[Placed]]:
        placed: dict[int, list[Placed]] = defaultdict(list)
        for key, chain in self.recipe.hacks.items():
            layers, at = layer_range(key), ("hacks", key)
            if self._has_layer(layers[0], at, True) and self._has_layer(layers[-1], at, True):
                for layer in layers:
                    placed[layer] += [Placed(hack, (*at, i)) for i, hack in enumerate(chain)]
        if sum(map(len, placed.values())) > limits.HACKS:
            message = f"The recipe has more than {limits.HACKS} hacks"
            self.faults.append(Invalid(message, "Use fewer.", at=("hacks",)))
            return {}
        return placed

    def _grow_at(self) -> int:
        layer = self.recipe.output.grow_at
        if layer is not None and self._has_layer(layer, ("output", "grow_at")):
            return layer
        return max(number for number, shape in self.layers.items() if shape.side <= 8)

    def _has_layer(self, layer: int, at: KeyPath, about_key: bool = False) -> bool:
        if layer not in self.layers:
            message = f"{self.model.name} has no layer {layer}"
            remedy = f"Its layers run from -1 to {max(self.layers)}."
            self.faults.append(Invalid(message, remedy, at, about_key))
        return layer in self.layers
