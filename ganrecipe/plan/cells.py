"""Turns the cells that a recipe writes into those that its model draws."""

from collections import defaultdict
from contextlib import suppress

import numpy as np

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids
from ganrecipe.geometry import Floats
from ganrecipe.maps.conditions import Cell
from ganrecipe.models import catalog
from ganrecipe.models.biggan.classes import class_name
from ganrecipe.models.biggan.genomes import BRED_ON, Genome, genome_file, parse_genome
from ganrecipe.models.model import Model, pocket_scenes
from ganrecipe.recipe.fields import Recipe
from ganrecipe.specs.assets import Assets
from ganrecipe.specs.cells import CellSpec
from ganrecipe.specs.easing import between, evenly


def model_name(recipe: Recipe, assets: Assets) -> str:
    """The recipe's own, else the one that its first genome was bred on, else the usual one."""
    if recipe.model:
        return recipe.model
    chains = (hack for chain in recipe.hacks.values() for hack in chain)
    specs = [*(spec for row in recipe.grid for spec in row), *chains]
    for spec in (stop for each in specs if isinstance(each, CellSpec) for stop in each.stops()):
        with suppress(Invalids):  # which is reported when the cell is resolved
            if spec.is_bred:
                genome = _genome(spec, assets)
                return BRED_ON[len(genome.latent) if genome else 128]
    return catalog.DEFAULT


class Casting:
    """Resolves cells for one recipe and model, and collects what the artist should be told."""

    def __init__(self, recipe: Recipe, model: Model, assets: Assets) -> None:
        self.recipe, self.model, self.assets = recipe, model, assets
        self.architecture = model.architecture
        self._patterned: set[int] = set()  # classes that pocket has no scene for
        self._has_strays = False  # genomes on a model that they were not bred on

    def cell(self, spec: CellSpec, seed: int | None = None) -> Cell:
        """`seed` is the one that the cell takes if it has none; by default the recipe's."""
        spec = spec.spelt_out(self.architecture.has_classes)
        seed = next(value for value in (spec.seed, seed, self.recipe.seed) if value is not None)
        if spec.through:
            cell = self._travelling(spec, spec.through, seed)
        else:
            cell = self._bred(spec) if spec.is_bred else self._drawn(spec, seed)
        self.architecture.check(cell)
        return cell

    def notices(self) -> tuple[str, ...]:
        notices = []
        if count := len(self.assets.unfetched):
            notices.append(f"The first render will fetch {count} of the genomes from Artbreeder.")
        if self._has_strays:
            notices.append(f"{self.model.name} does not draw genomes as Artbreeder does.")
        if self.model.name == catalog.POCKET and (numbers := self._patterned - {*pocket_scenes()}):
            names = [class_name(number) for number in sorted(numbers)]
            listed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" * (len(names) > 4))
            notices.append(
                f"pocket has no scene for {listed}, and draws an abstract pattern;"
                " `ganrecipe classes --pocket` lists its scenes."
            )
        return tuple(notices)

    def _drawn(self, spec: CellSpec, seed: int) -> Cell:
        if self.architecture.has_classes and not spec.classes:
            raise Invalid("This cell has no class", "Add one, as in {class: valley, seed: 4}.")
        if spec.classes and not self.architecture.has_classes:
            raise Invalid(f"{self.model.name} has no classes", "Write a seed: 85, or {seed: 85}.")
        classes = tuple(sorted((spec.classes or {}).items()))
        self._patterned |= {number for number, weight in classes if weight}
        return Cell(classes, seed, spec.truncation or self.recipe.truncation)

    def _travelling(self, spec: CellSpec, stops: list[CellSpec], seed: int) -> Cell:
        cells = []
        for index, stop in enumerate(stops):
            try:
                stop = stop.spelt_out(self.architecture.has_classes)
                inherited = {"classes": spec.classes, "truncation": spec.truncation}
                unset = {key: value for key, value in inherited.items() if not getattr(stop, key)}
                cells.append(self.cell(stop.model_copy(update=unset), seed))
            except Invalids as error:
                raise Invalids(error.under("through", index)) from None
        times = evenly(len(cells), spec.loop)
        before, after, fraction = between(times, spec.at, spec.loop, spec.ease)
        return self._part_way(cells[before], cells[after], fraction)

    def _part_way(self, start: Cell, stop: Cell, fraction: float) -> Cell:
        if fraction == 0:
            return start
        classes: dict[int, float] = defaultdict(float)
        for cell, share in (start, 1 - fraction), (stop, fraction):
            for number, weight in cell.classes:
                classes[number] += share * weight
        a, b = (np.array(c.latent or self.architecture.latent(c), float) for c in (start, stop))
        truncation = start.truncation + fraction * (stop.truncation - start.truncation)
        latent = tuple(_slerp(a, b, fraction).tolist())
        return Cell(tuple(sorted(classes.items())), start.seed, truncation, latent)

    def _bred(self, spec: CellSpec) -> Cell:
        if not self.architecture.has_classes:
            raise Invalid(f"{self.model.name} cannot draw genomes", "Remove `model`.")
        length = len(self.architecture.latent(Cell((), 0, 1)))
        genome = _genome(spec, self.assets) or Genome((0,) * length, ((0, 1),), 1)  # until fetched
        if not self.architecture.draws_genomes or len(genome.latent) != length:
            if self.model.name != catalog.POCKET and not self.recipe.insist:
                bred_on = BRED_ON.get(len(genome.latent), "original BigGAN")
                raise Invalid(
                    f"This image was bred on {bred_on}, and {self.model.name} would draw an"
                    " unrelated one",
                    "Leave the model unnamed. To draw it anyway, add `insist: true` to the recipe.",
                )
            self._has_strays = True
        latent = tuple(np.resize(genome.latent, length).tolist())
        return Cell(genome.classes, 0, spec.truncation or genome.truncation, latent)


def _slerp(a: Floats, b: Floats, fraction: float) -> Floats:
    """Along the great circle. A straight line would pass near the origin, where all is bland."""
    lengths = np.linalg.norm(a), np.linalg.norm(b)
    angle = np.arccos(np.clip(a @ b / (lengths[0] * lengths[1] + 1e-30), -1, 1))
    if min(lengths) == 0 or np.sin(angle) < 1e-4:
        return a + fraction * (b - a)
    way = (
        np.sin((1 - fraction) * angle) * a / lengths[0] + np.sin(fraction * angle) * b / lengths[1]
    )
    return way / np.sin(angle) * (lengths[0] + fraction * (lengths[1] - lengths[0]))


def _genome(spec: CellSpec, assets: Assets) -> Genome | None:
    """None if it is still to be fetched."""
    if isinstance(spec.genome, Genome):
        return spec.genome
    name = genome_file(spec.artbreeder) if spec.artbreeder else spec.genome or ""
    if spec.artbreeder and not assets.exists(name):
        assets.unfetched.add(spec.artbreeder)
        return None
    data = assets.read(name, limits.FILE_BYTES)
    try:
        return parse_genome(data)
    except Invalid as fault:
        raise Invalid(f"{name}: {fault.message}", fault.remedy) from None
