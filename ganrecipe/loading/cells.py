"""Turns the cells that a recipe writes into those that its model draws."""

from collections.abc import Sequence
from typing import NamedTuple

from ganrecipe.errors import Invalid, Invalids, KeyPath
from ganrecipe.fitting.fits import Fit
from ganrecipe.inputs import Inputs
from ganrecipe.loading.pictures import load_fit
from ganrecipe.maps.bands import Band
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.residuals import Amounts
from ganrecipe.models.family import CellContext
from ganrecipe.models.latents.files import Fields
from ganrecipe.models.latents.spec import LatentCellSpec
from ganrecipe.models.model import Model
from ganrecipe.plugins import blaming
from ganrecipe.recipe.fields import Recipe
from ganrecipe.recipe.tree import Item
from ganrecipe.specs.cells import RANDOM, CellSpec
from ganrecipe.specs.easing import between, evenly


class Loaded(NamedTuple):
    cell: Cell
    residuals: Amounts = ()
    band: Band | None = None


class CellLoader:
    def __init__(self, recipe: Recipe, model: Model, inputs: Inputs) -> None:
        self.recipe, self.model, self.inputs = recipe, model, inputs
        self.architecture = model.architecture
        self.made: list[Cell] = []  # with every stop of the travelling ones
        self.notices: set[str] = set()
        self._sizes: list[tuple[int, int, int]] = []  # of the first fitted picture's residuals

    def cell(self, written: object, seed: int | None = None) -> Cell:
        """For one that has no place in the grid."""
        loaded = self.load(written, seed)
        if loaded.band:
            raise _not_in_the_grid()
        return loaded.cell

    def load(self, written: object, seed: int | None = None) -> Loaded:
        """`seed` is the one that the cell takes if it has none; by default the recipe's."""
        with blaming(type(self.architecture)):
            spec = self.architecture.cell_spec.read(written)
            loaded = self._load(spec, self.recipe.seed if seed is None else seed)
        if not (spec.band or spec.height):
            return loaded
        top, bottom = spec.band or (0, 1)
        return loaded._replace(band=Band(top, bottom, spec.height or bottom - top))

    def _load(self, spec: CellSpec, seed: int) -> Loaded:
        seed = seed if spec.seed is None else spec.seed
        if spec.through:
            return self._travelling(spec, spec.through, seed)
        residuals: Amounts = ()
        if isinstance(spec, LatentCellSpec) and spec.picture is not None:
            try:
                spec, residuals = self._fitted(spec, spec.picture)
            except Invalids as error:
                raise Invalids(error.under("picture")) from None
        truncation = self.recipe.truncation if spec.truncation is None else spec.truncation
        context = CellContext(seed, truncation, self.model.name, self.recipe.insist, self.inputs)
        self.made.append(self.architecture.cell(spec, context))
        return Loaded(self.made[-1], residuals)

    def _fitted(self, spec: LatentCellSpec, picture: str | Fields) -> tuple[CellSpec, Amounts]:
        """The fit's own cell, with whatever else the recipe says of it."""
        fit = load_fit(picture, spec.shape, self.model, self.inputs)
        if fit is None:
            self.notices.add("The first render will fit pictures to the model.")
            fit = Fit({"class": RANDOM} if self.architecture.search_classes("") else {}, ())
        sizes = [(each.layer, each.height, each.width) for each in fit.residuals]
        self._sizes = self._sizes or sizes
        if sizes and sizes != self._sizes:
            remedy = (
                "Give every picture `shape: keep` and the same proportions, or give it to none."
            )
            raise Invalid("This picture has another shape than the first one", remedy)
        given = {key: value for key, value in spec if value is not None}
        likeness = 1 if spec.likeness is None else spec.likeness
        fitted = type(spec).read(fit.cell).model_copy(update=given)
        return fitted, tuple((residual, likeness) for residual in fit.residuals)

    def _travelling(self, spec: CellSpec, stops: Sequence[CellSpec], seed: int) -> Loaded:
        loaded = []
        for index, stop in enumerate(stops):
            try:
                if stop.band or stop.height:
                    raise _not_in_the_grid()
                loaded.append(self._load(stop.inheriting(spec), seed))
            except Invalids as error:
                raise Invalids(error.under("through", index)) from None
        times = evenly(len(loaded), spec.loop)
        before, after, fraction = between(times, spec.at, spec.loop, spec.ease)
        # The first picture always counts, if only for nothing, so that all frames have its shape.
        first = next((index for index, stop in enumerate(loaded) if stop.residuals), before)
        shares = {first: 0, after: fraction} | {before: 1 if before == after else 1 - fraction}
        residuals = tuple(
            (residual, amount * share)
            for index, share in shares.items()
            for residual, amount in loaded[index].residuals
        )
        start, end = loaded[before].cell, loaded[after].cell
        return Loaded(
            self.architecture.between(start, end, fraction) if fraction else start, residuals
        )


def _not_in_the_grid() -> Invalid:
    return Invalid("Only the grid's own cells have a band or a height", "Write it there.")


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
