"""What the cells of every model family have in common, as they are written in a recipe."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from ganrecipe.errors import Invalid, Invalids, quoted
from ganrecipe.specs.easing import Ease
from ganrecipe.specs.explain import explain
from ganrecipe.specs.settings import Flag, Fraction, Number, Seed, Settings

# `--set` uses this key to keep a cell's shorthand when it adds other keys to the cell.
SHORTHAND = "main"
CELL_KEYS = "grid", "through", "cell", "cells"  # under which a shorthand stands for a cell

Truncation = Annotated[Number, Field(ge=-10, le=10)]  # a family may allow less
Weight = Annotated[Number, Field(ge=-1000, le=1000)]

RANDOM = "random"  # a class that the cell's seed picks

_WEIGHTS: TypeAdapter[dict[str, float]] = TypeAdapter(dict[str, Weight])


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


def _goes_down(band: tuple[float, float]) -> tuple[float, float]:
    if band[1] - band[0] < 0.05 - 1e-9:
        remedy = "Write [top, bottom], at least 0.05 apart. [0, 0.4] is the sky."
        raise Invalid("This band is too narrow, or upside down", remedy)
    return band


class CellSpec(Settings):
    """One picture of the grid. A model family subclasses this to add keys of its own."""

    main: ClassVar[str | None] = "seed"
    inherited: ClassVar[tuple[str, ...]] = ("truncation",)  # by the stops of a travelling cell
    path_keys: ClassVar[tuple[str, ...]] = ()  # whose values, if they are text, name files
    path_mappings: ClassVar[tuple[str, ...]] = ()  # whose own keys name files, if they have a dot
    text_keys: ClassVar[tuple[str, ...]] = ()  # whose values stay as typed, even if like a number

    seed: Seed | None = Field(None, description="This cell's own seed.")
    truncation: Truncation | None = Field(None, description="This cell's own truncation.")

    band: Annotated[tuple[Fraction, Fraction], AfterValidator(_goes_down)] | None = Field(
        None, description="Show only [top, bottom] of its picture, from 0 to 1."
    )
    height: Annotated[Number, Field(ge=0.05, le=16)] | None = Field(
        None, description="Its height in the grid, in cells; by default that of its band."
    )

    through: Annotated[list[Self], Field(min_length=1, max_length=1000)] | None = Field(
        None, description="Cells to travel through. They inherit this one's class and seed."
    )
    at: Number = Field(0, description="How far through them it is, from 0 to 1; by default t.")
    loop: Flag = Field(False, description="Travel on to the first; by default as the animation.")
    ease: Ease = "smooth"

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, value: object) -> object:
        return cls.longhand(value)

    @classmethod
    def longhand(cls, value: object) -> object:
        if not isinstance(value, dict) or SHORTHAND not in value:
            return value
        short = cls.expand(value[SHORTHAND])
        assert isinstance(short, dict)
        return short | {key: item for key, item in value.items() if key != SHORTHAND}

    @classmethod
    def check_neighbours(cls, words: list[str]) -> Invalid | None:
        """A fault, if these unquoted words at the start of a list's tail are really one cell."""
        return None

    @classmethod
    def inlined(cls, value: Any, key: str, documents: Mapping[str, Any]) -> Any:
        """A part of a recipe that stands under `key`, with a file that it names written into it."""
        is_path = key in cls.path_keys and isinstance(value, str)
        return documents.get(value, value) if is_path else value

    def inheriting(self, traveller: Self) -> Self:
        """This stop of a travelling cell, with the keys that it takes from that cell."""
        unset = (key for key in self.inherited if getattr(self, key) is None)
        return self.model_copy(update={key: getattr(traveller, key) for key in unset})

    def stops(self) -> list[Self]:
        """The cells that it travels through, or else itself."""
        return [stop for cell in self.through for stop in cell.stops()] if self.through else [self]
