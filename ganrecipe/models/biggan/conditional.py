"""The part of an architecture that both BigGANs share: turning written cells into conditions."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids, quoted
from ganrecipe.inputs import Inputs
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.maps.regions import Everywhere
from ganrecipe.maps.stage import Stage
from ganrecipe.models.biggan import genomes, layers
from ganrecipe.models.biggan.artbreeder import fetch_genome
from ganrecipe.models.biggan.cells import ClassCell, ClassCellSpec
from ganrecipe.models.biggan.classes import Classes, imagenet
from ganrecipe.models.biggan.search import ClassSearch
from ganrecipe.models.family import Architecture, CellContext, Description, Weights
from ganrecipe.models.latents.files import Saved
from ganrecipe.models.latents.offsets import LatentSpace, Offset, mixed, saved_latent
from ganrecipe.specs.cells import RANDOM
from ganrecipe.specs.easing import mixed_weights, slerp

_DESCRIBED = 4  # classes of a mix that are shown


class ClassConditional(Architecture):
    cell_spec = ClassCellSpec
    draws_genomes: ClassVar[bool] = False  # whether Artbreeder's images were bred on this family

    @property
    def latent_length(self) -> int:
        raise NotImplementedError

    @property
    def known_classes(self) -> Classes:
        return imagenet()

    @property
    def subjects(self) -> Sequence[int]:
        """The classes that make a good picture alone, from which `random` picks."""
        return range(len(imagenet().entries))

    @property
    def takes_any_genome(self) -> bool:
        return False

    @property
    def latent_space(self) -> LatentSpace:
        """Its first row makes the first map, and each block reads another."""
        raise NotImplementedError

    def cell(self, spec: ClassCellSpec, context: CellContext) -> ClassCell:
        if spec.is_bred:
            cell = self._bred(spec, context)
        elif saved := saved_latent(spec, context.inputs):
            cell = self._saved(saved, spec, context)
        else:
            cell = self._drawn(spec, context)
        moves = self.latent_space.moves(spec, context.inputs, context.model)
        return cell._replace(offsets=cell.offsets + moves)

    def _drawn(self, spec: ClassCellSpec, context: CellContext) -> ClassCell:
        if not spec.classes:
            raise Invalid("This cell has no class", "Add one, as in {class: valley, seed: 4}.")
        return ClassCell(self._mix(spec.classes, context.seed), context.seed, context.truncation)

    def _saved(self, saved: Saved, spec: ClassCellSpec, context: CellContext) -> ClassCell:
        """Its numbers are used as they are. With its own classes, it was made at truncation 1."""
        try:
            self.latent_space.check(saved, "latent", context.model)
            if spec.space == "w":
                raise Invalid(f"{context.model} has no space w", "Remove `space`.")
            if saved.classes and (saved.classes != 1000 or spec.classes):
                remedy = "Such a file needs a weight for each of 1000 classes, and no `class`."
                raise Invalid(f"This latent has {saved.classes} classes of its own", remedy)
        except Invalid as fault:
            raise Invalids(fault.under("latent")) from None
        cell = (
            ClassCell((), 0, spec.truncation or 1) if saved.classes else self._drawn(spec, context)
        )
        if saved.rows == 1 and not saved.classes:
            return cell._replace(latent=tuple(saved.array[0].tolist()))
        return cell._replace(latent=(0,) * saved.width, offsets=(Offset(saved, 1),))

    def _mix(self, weights: dict[str, float], seed: int) -> tuple[tuple[int, float], ...]:
        mix: dict[int, float] = {}
        faults = []
        for name, weight in weights.items():
            try:
                if name != RANDOM:
                    mix[self._new_class(name, mix)] = weight
            except Invalid as fault:
                faults.append(
                    Invalid(
                        fault.message,
                        fault.remedy,
                        ("class", name),
                        about_key=len(weights) > 1 or weight != 1,
                    )
                )
        if faults:
            raise Invalids(faults)
        if RANDOM in weights:
            picked = self.subjects[derive_seed(seed, RANDOM) % len(self.subjects)]
            mix[picked] = mix.get(picked, 0) + weights[RANDOM]
        return tuple(sorted(mix.items()))

    def _new_class(self, name: str, mix: dict[int, float]) -> int:
        number = self.known_classes.find(name)
        if number in mix:
            first = self.known_classes.name(number)
            message = f"{quoted(name)} is {first}, which this mix has already"
            raise Invalid(message, "Give it one weight.")
        return number

    def _bred(self, spec: ClassCellSpec, context: CellContext) -> ClassCell:
        genome, notice = read_genome(spec, context.inputs), ""
        if genome is None:
            notice = "The first render will fetch genomes from Artbreeder."
            genome = genomes.Genome((0,) * self.latent_length, ((0, 1),), 1)
        if not self.draws_genomes or len(genome.latent) != self.latent_length:
            if not (self.takes_any_genome or context.insist):
                bred_on = genomes.BRED_ON.get(len(genome.latent), "the original BigGAN")
                raise Invalid(
                    f"This image was bred on {bred_on}, and {context.model} would draw an"
                    " unrelated one",
                    "Leave the model unnamed. To draw it anyway, add `insist: true` to the recipe.",
                )
            notice = notice or f"{context.model} does not draw genomes as Artbreeder does."
        latent = tuple(np.resize(genome.latent, self.latent_length).tolist())
        return ClassCell(genome.classes, 0, spec.truncation or genome.truncation, latent, notice)

    def between(self, start: ClassCell, stop: ClassCell, fraction: float) -> ClassCell:
        classes = mixed_weights(start.classes, stop.classes, fraction)
        latent = slerp(start.z(self.latent_length), stop.z(self.latent_length), fraction)
        truncation = start.truncation + fraction * (stop.truncation - start.truncation)
        offsets = mixed(start.offsets, stop.offsets, fraction)
        return ClassCell(classes, start.seed, truncation, latent, "", offsets)

    def describe(self, cell: ClassCell) -> Description:
        name = self.known_classes.name
        heaviest = sorted(cell.classes, key=lambda entry: -abs(entry[1]))[:_DESCRIBED]
        content = ", ".join(f"{weight:.3g} {name(number)}" for number, weight in heaviest)
        if len(cell.classes) > _DESCRIBED:
            content += f" and {len(cell.classes) - _DESCRIBED} more"
        if [weight for _, weight in cell.classes] == [1]:
            content = name(cell.classes[0][0])
        return Description(None if cell.latent else cell.seed, cell.truncation, content)

    def notices(self, cells: Sequence[ClassCell], model: str) -> list[str]:
        return sorted({cell.notice for cell in cells} - {""})

    def search_classes(self, text: str) -> list[tuple[object, ...]]:
        found = (self.known_classes.entries[number] for number in self.known_classes.search(text))
        return [(entry.number, entry.wordnet_id, entry.label) for entry in found]

    def search(self, weights: Weights, backend: Backend) -> ClassSearch:
        return ClassSearch(weights, self.subjects, backend)

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        conditions = canvas.conditions
        # The last norm reads only the truncation. A cell that could not be loaded is None.
        if len({cell and cell.truncation for cell in conditions.cells.all}) == 1:
            conditions = Conditions(conditions.cells, Everywhere(0))
        return layers.Colours(layers.Taps(canvas.features, weights, conditions))


def read_genome(spec: ClassCellSpec, inputs: Inputs) -> genomes.Genome | None:
    """The genome of a bred cell, or None if it is yet to be fetched and that is not allowed."""
    if isinstance(spec.genome, genomes.Genome):
        return spec.genome
    name = genomes.genome_file(spec.artbreeder) if spec.artbreeder else spec.genome or ""
    if spec.artbreeder and not inputs.exists(name):
        if not inputs.may_fetch:
            return None
        fetch_genome(spec.artbreeder, inputs.folder / name)

    def read() -> object:
        data = inputs.file(name, limits.FILE_BYTES).read_bytes()
        try:
            return genomes.parse_genome(data)
        except Invalid as fault:
            raise Invalid(f"{name}: {fault.message}", fault.remedy) from None

    fields = inputs.document("genome", name, read)
    return inputs.once(("genome", name), lambda: genomes.read_genome(fields))
