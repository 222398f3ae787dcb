"""What a cell means to a BigGAN: a mix of classes and a latent."""

from collections.abc import Mapping
from functools import lru_cache
from statistics import NormalDist
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from ganrecipe.errors import Invalid, quoted
from ganrecipe.geometry import Floats
from ganrecipe.models.biggan import genomes
from ganrecipe.models.biggan.classes import imagenet
from ganrecipe.models.latents.offsets import Offsets
from ganrecipe.models.latents.spec import LatentCellSpec
from ganrecipe.specs.cells import CELL_KEYS, Mix
from ganrecipe.specs.settings import Number


class ClassCell(NamedTuple):
    classes: tuple[tuple[int, float], ...]  # index and weight
    seed: int
    truncation: float
    latent: tuple[float, ...] | None = None  # if given, it is used as it is, and the seed is not
    notice: str = ""
    offsets: Offsets = ()

    def z(self, length: int) -> tuple[float, ...] | Floats:
        return self.latent or truncated_latent(self.seed, self.truncation, length)


@lru_cache(maxsize=256)  # every frame of a film asks for the same ones
def truncated_latent(seed: int, truncation: float, length: int) -> Floats:
    """What `truncated_noise_sample` of pytorch-pretrained-biggan draws, without importing scipy.

    NumPy has promised never to change the stream of RandomState.
    """
    normal, stream = NormalDist(), np.random.RandomState(seed)
    tail = normal.cdf(-2)
    levels = tail + (1 - 2 * tail) * stream.uniform(size=length)
    return truncation * np.array(list(map(normal.inv_cdf, levels.tolist())), np.float32)


class ClassCellSpec(LatentCellSpec):
    """A class by name, index or WordNet id; an Artbreeder address; or a mapping."""

    main = "class"
    inherited = "classes", *LatentCellSpec.inherited
    path_keys = "genome", *LatentCellSpec.path_keys
    text_keys = ("artbreeder",)

    truncation: Annotated[Number, Field(gt=0, le=1)] | None = Field(
        None, description="This cell's own truncation."
    )
    classes: Mix | None = Field(
        None, alias="class", description="A class, or a mapping of class to weight, used as given."
    )
    artbreeder: genomes.Key | None = Field(None, description="An Artbreeder key or address.")
    genome: genomes.WrittenGenome | None = Field(
        None, description="A saved genome's path, or its fields."
    )

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        is_drawn = any(
            key is not None for key in (self.classes, self.seed, self.latent, self.picture)
        )
        if is_drawn + (self.artbreeder is not None) + (self.genome is not None) > 1:
            remedy = "Keep `class` and `seed`, or `artbreeder`, or `genome`."
            raise Invalid("A genome has its own classes and latent", remedy)
        return self

    @property
    def is_bred(self) -> bool:
        return self.artbreeder is not None or self.genome is not None

    @classmethod
    def expand(cls, value: object) -> object:
        if isinstance(value, str) and genomes.is_reference(value):
            return {"artbreeder": value}
        return super().expand(value)

    @classmethod
    def advise(cls, key: str) -> str:
        if not imagenet().matches(key):
            return ""
        return (
            "A mix goes under `class`, as in {class: {alp: 0.5, valley: 0.5}}, and a name that has"
            " commas goes in quotes."
        )

    @classmethod
    def check_neighbours(cls, words: list[str]) -> Invalid | None:
        label = imagenet().label_starting(words)
        if label is None:
            return None
        return Invalid(
            f"{quoted(label)} is one class's label, but its commas make several cells",
            "For one cell, keep only the first name. For several, put each in quotes.",
        )

    @classmethod
    def inlined(cls, value: Any, key: str, documents: Mapping[str, Any]) -> Any:
        """An Artbreeder key or address first becomes the name of its genome's file."""
        is_cell = isinstance(value, str) and key in CELL_KEYS
        fields = {"artbreeder": value} if is_cell else value
        found = genomes.key_in(fields.get("artbreeder")) if isinstance(fields, dict) else None
        if found and genomes.genome_file(found) in documents:
            others = {name: item for name, item in fields.items() if name != "artbreeder"}
            return others | {"genome": genomes.genome_file(found)}
        return super().inlined(value, key, documents)
