"""Loads one frame of a checked recipe, and carries on past faults so that all are reported."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids, KeyPath
from ganrecipe.geometry import Grid
from ganrecipe.hacks.base import Hack, Loader
from ganrecipe.identity import Dependency, plug_in_hash
from ganrecipe.inputs import Inputs
from ganrecipe.loading.cells import CellLoader, Loaded
from ganrecipe.loading.colours import load_palette, load_profile
from ganrecipe.maps.bands import Band
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.models.model import Model, find_model
from ganrecipe.models.registry import FAMILIES, default_model
from ganrecipe.plan.plan import LoadedRecipe, Placed
from ganrecipe.recipe.check import Omitted
from ganrecipe.recipe.fields import Recipe, layer_range

Value = TypeVar("Value")


class RecipeLoader:
    """What cannot be loaded is left out, and noted in `faults`."""

    def __init__(self, recipe: Recipe, inputs: Inputs, model: str | None) -> None:
        """`model` replaces the recipe's own."""
        inputs.used.clear()
        inputs.mask_areas.clear()
        self.recipe, self.inputs = recipe, inputs
        self.faults: list[Invalid] = []
        self.has_its_model = True
        self.model = self._model(model or recipe.model or self._called_for() or default_model())
        self.layers = self.model.architecture.layers()
        self.cells = CellLoader(recipe, self.model, inputs)

    def load(self, values: dict[str, Any]) -> LoadedRecipe:
        architecture, rows = self.model.architecture, self.recipe.grid
        try:
            if self.has_its_model:  # whose family may allow fewer truncations than others do
                architecture.cell_spec.read({"truncation": self.recipe.truncation})
        except Invalids as error:
            self.faults += error.faults
        grid = Grid(len(rows), max(map(len, rows)))
        loaded = (self._cell(*divmod(index, grid.columns)) for index in range(grid.cells))
        cells, residuals, bands = zip(*loaded, strict=True)
        if any(bands) and grid.rows > limits.BANDS:
            message = f"A grid with bands has at most {limits.BANDS} rows"
            self.faults.append(Invalid(message, "Use fewer.", ("grid",)))
        hacks = self._hacks()
        if (layer := self.recipe.output.grow_at) is not None:
            self._has_layer(layer, ("output", "grow_at"))
        palette = self._output_file("palette", load_palette)
        profile = self._output_file("profile", load_profile)
        longhand = [
            list(map(architecture.cell_spec.longhand, row)) for row in rows if not self.faults
        ]
        return LoadedRecipe(
            self.recipe,
            values | {"grid": longhand},
            self.model,
            grid,
            cells,
            hacks,
            (*self.inputs.used, *plug_ins(self.model, hacks)),
            tuple(self.inputs.mask_areas.values()),
            (*architecture.notices(self.cells.made, self.model.name), *self.cells.notices),
            residuals,
            palette or (),
            profile,
            tuple(band or Band() for band in bands) if any(bands) else (),
        )

    def _output_file(self, key: str, load: Callable[[Any, Inputs], Value]) -> Value | None:
        written = getattr(self.recipe.output, key)
        try:
            return None if written is None else load(written, self.inputs)
        except Invalids as error:
            self.faults += error.under("output", key)
            return None

    def _called_for(self) -> str | None:
        """The model that the first cell with a wish of its own calls for."""
        hacks = (hack for chain in self.recipe.hacks.values() for hack in chain)
        cells = [cell for row in self.recipe.grid for cell in row]
        cells += filter(None, (hack.model_extra for hack in hacks))
        families = FAMILIES.all().values()
        wishes = (family.model_for(cell, self.inputs) for cell in cells for family in families)
        return next(filter(None, wishes), None)

    def _model(self, reference: str) -> Model:
        try:
            return find_model(reference, self.inputs)
        except Invalids as error:
            self.faults += error.under("model")
            self.has_its_model = False
            return find_model(default_model(), self.inputs)  # to check the rest on

    def _cell(self, row: int, column: int) -> Loaded:
        seed = derive_seed(self.recipe.seed, row, column) if row or column else self.recipe.seed
        written = self.recipe.grid[row]
        column = min(column, len(written) - 1)  # rows may be ragged
        try:
            # Without the model, nobody knows what its cells may be.
            return self.cells.load(written[column], seed) if self.has_its_model else Loaded(None)
        except Invalids as error:
            self.faults += error.under("grid", row, column)
            return Loaded(None)

    def _hacks(self) -> dict[int, list[Placed]]:
        chains = {}
        for key, chain in self.recipe.hacks.items():
            layers, at = layer_range(key), ("hacks", key)
            if self._has_layer(layers[0], at, True) and self._has_layer(layers[-1], at, True):
                chains[key] = layers, chain
        if sum(len(layers) * len(chain) for layers, chain in chains.values()) > limits.HACKS:
            message = f"The recipe has more than {limits.HACKS} hacks"
            self.faults.append(Invalid(message, "Use fewer.", at=("hacks",)))
            return {}
        placed: dict[int, list[Placed]] = defaultdict(list)
        for key, (layers, chain) in chains.items():
            loaded = [self._hack(hack, ("hacks", key, index)) for index, hack in enumerate(chain)]
            for layer in layers:
                placed[layer] += loaded
        return dict(placed)

    def _hack(self, hack: Hack, at: KeyPath) -> Placed:
        try:
            hack.load(Loader(self.inputs, self.cells.cell))
        except Invalids as error:
            self.faults += error.under(*at, hack.name())
            return Placed(Omitted(), at)
        return Placed(hack, at)

    def _has_layer(self, layer: int, at: KeyPath, about_key: bool = False) -> bool:
        if layer not in self.layers:
            message = f"{self.model.name} has no layer {layer}"
            remedy = f"Its layers run from -1 to {max(self.layers)}."
            self.faults.append(Invalid(message, remedy, at, about_key))
        return layer in self.layers


def plug_ins(model: Model, hacks: dict[int, list[Placed]]) -> list[Dependency]:
    """The code, other than ganrecipe's own, that a picture is drawn by."""
    kinds: dict[str, type] = {model.architecture.family: type(model.architecture)}
    kinds |= {hack.name(): type(hack) for chain in hacks.values() for hack, _ in chain}
    hashes = {name: plug_in_hash(kind) for name, kind in kinds.items()}
    return [Dependency("plug-in", name, sha256) for name, sha256 in hashes.items() if sha256]
