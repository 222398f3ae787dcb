"""A cell as it is written in a recipe."""

from typing import Annotated, ClassVar, Self

from pydantic import (
    Field,
    PlainValidator,
    PrivateAttr,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from ganrecipe.errors import Invalid, Invalids, quoted
from ganrecipe.maps.conditions import Cell
from ganrecipe.models.biggan.classes import class_name, find_class
from ganrecipe.models.biggan.genomes import Key, WrittenGenome, is_reference
from ganrecipe.specs.easing import Ease
from ganrecipe.specs.explain import explain
from ganrecipe.specs.settings import Flag, Number, Seed, Settings

Truncation = Annotated[Number, Field(gt=0, le=1)]
Weight = Annotated[Number, Field(ge=-1000, le=1000)]

_WEIGHT: TypeAdapter[float] = TypeAdapter(Weight)


def _mix(value: object) -> dict[int, float]:
    """A class, or a mapping of class to weight, as weights by index."""
    if not isinstance(value, dict):
        return {find_class(value): 1.0}
    if not value:
        raise Invalid("This mix has no classes", "Write {valley: 0.6, alp: 0.4}, for example.")
    mix: dict[int, float] = {}
    faults = []
    for name, weight in value.items():
        try:
            number = find_class(name)
            if number in mix:
                twice = f"{quoted(name)} is {class_name(number)}, which this mix has already"
                raise Invalid(twice, "Give it one weight.")
            mix[number] = _WEIGHT.validate_python(weight)
        except Invalid as fault:
            faults.append(Invalid(fault.message, fault.remedy, (name,), about_key=True))
        except ValidationError as error:
            faults += Invalids(explain(error, [])).under(name)
    if faults:
        raise Invalids(faults)
    return mix


Mix = Annotated[
    dict[int, float], PlainValidator(_mix, json_schema_input_type=str | int | dict[str, Weight])
]


class CellSpec(Settings):
    """One picture: a class by name, index or WordNet id; an Artbreeder address; or a mapping."""

    main: ClassVar[str | None] = "class"

    classes: Mix | None = Field(
        None, alias="class", description="A class, or a mapping of class to weight, used as given."
    )
    seed: Seed | None = Field(None, description="This cell's own seed.")
    truncation: Truncation | None = Field(None, description="This cell's own truncation.")

    artbreeder: Key | None = Field(None, description="An Artbreeder image's key or address.")
    genome: WrittenGenome | None = Field(None, description="A saved genome's path, or its fields.")

    through: Annotated[list["CellSpec"], Field(min_length=1, max_length=1000)] | None = Field(
        None, description="Cells to travel through. They inherit this one's class and seed."
    )
    at: Number = Field(0, description="How far through them it is, from 0 to 1; by default t.")
    loop: Flag = Field(False, description="Travel on to the first; by default as the animation.")
    ease: Ease = "smooth"

    # A number written alone is a class, or a seed if the model turns out to have no classes.
    _number: int | None = PrivateAttr(None)

    @classmethod
    def expand(cls, value: object) -> object:
        if type(value) is int and cls.main:
            cell = cls.model_construct()
            cell._number = value
            return cell
        if isinstance(value, str) and is_reference(value) and cls.main:
            return {"artbreeder": value}
        return super().expand(value)

    @classmethod
    def advise(cls, key: str) -> str:
        try:
            find_class(key)
        except Invalid:
            return ""
        return "A mix goes under `class`, as in {class: {alp: 0.5, valley: 0.5}}."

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

    def stops(self) -> list["CellSpec"]:
        """The cells that it travels through, or else itself."""
        return [stop for cell in self.through for stop in cell.stops()] if self.through else [self]

    def spelt_out(self, has_classes: bool) -> "CellSpec":
        if self._number is None:
            return self
        return CellSpec.read({"class" if has_classes else "seed": self._number})


def describe(cell: Cell, most: int = 4) -> str:
    """Its class, or the heaviest of its mix."""
    if [weight for _, weight in cell.classes] == [1]:
        return class_name(cell.classes[0][0])
    heaviest = sorted(cell.classes, key=lambda entry: -abs(entry[1]))[:most]
    rest = f" and {len(cell.classes) - most} more" if len(cell.classes) > most else ""
    return ", ".join(f"{weight:.3g} {class_name(number)}" for number, weight in heaviest) + rest
