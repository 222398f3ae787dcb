"""What a cell means to a BigGAN: a mix of classes and a latent."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, PlainValidator, TypeAdapter, ValidationError, model_validator

from ganrecipe.errors import Invalid, Invalids, quoted
from ganrecipe.geometry import Floats
from ganrecipe.models.biggan import genomes
from ganrecipe.models.biggan.classes import imagenet
from ganrecipe.specs.cells import CellSpec
from ganrecipe.specs.explain import explain
from ganrecipe.specs.settings import Number

Weight = Annotated[Number, Field(ge=-1000, le=1000)]

_WEIGHTS: TypeAdapter[dict[str, float]] = TypeAdapter(dict[str, Weight])


class ClassCell(NamedTuple):
    classes: tuple[tuple[int, float], ...]  # index and weight
    seed: int
    truncation: float
    latent: tuple[float, ...] | None = None  # if given, it is used as it is, and the seed is not
    notice: str = ""

    def z(self, length: int) -> tuple[float, ...] | Floats:
        return self.latent or truncated_latent(self.seed, self.truncation, length)


def truncated_latent(seed: int, truncation: float, length: int) -> Floats:
    """What `truncated_noise_sample` of pytorch-pretrained-biggan draws, without importing scipy.

    NumPy has promised never to change the stream of RandomState.
    """
    normal, stream = NormalDist(), np.random.RandomState(seed)
    tail = normal.cdf(-2)
    levels = tail + (1 - 2 * tail) * stream.uniform(size=length)
    return truncation * np.array(list(map(normal.inv_cdf, levels.tolist())), np.float32)


def _mix(value: object) -> dict[str, float]:
    """A class, or a mapping of class to weight, as weights by name. The model knows the names."""
    if isinstance(value, bool) or not isinstance(value, int | str | dict):
        remedy = "Write a name, such as valley, or an index."
        raise Invalid(f"{quoted(value)} is not a class", remedy)
    if value == {}:
        raise Invalid("This mix has no classes", "Write {valley: 0.6, alp: 0.4}, for example.")
    try:
        return _WEIGHTS.validate_python(value) if isinstance(value, dict) else {str(value): 1.0}
    except ValidationError as error:
        raise Invalids(explain(error, [])) from None


Mix = Annotated[
    dict[str, float], PlainValidator(_mix, json_schema_input_type=str | int | dict[str, Weight])
]


class ClassCellSpec(CellSpec):
    """A class by name, index or WordNet id; an Artbreeder address; or a mapping."""

    main = "class"
    inherited = "classes", "truncation"
    path_keys = ("genome",)
    text_keys = ("artbreeder",)

    classes: Mix | None = Field(
        None, alias="class", description="A class, or a mapping of class to weight, used as given."
    )
    artbreeder: genomes.Key | None = Field(None, description="An Artbreeder key or address.")
    genome: genomes.WrittenGenome | None = Field(
        None, description="A saved genome's path, or its fields."
    )

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        is_drawn = self.classes is not None or self.seed is not None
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
        is_cell = isinstance(value, str) and key in ("grid", "through", "cell")
        fields = {"artbreeder": value} if is_cell else value
        found = genomes.key_in(fields.get("artbreeder")) if isinstance(fields, dict) else None
        if found and genomes.genome_file(found) in documents:
            others = {name: item for name, item in fields.items() if name != "artbreeder"}
            return others | {"genome": genomes.genome_file(found)}
        return super().inlined(value, key, documents)
