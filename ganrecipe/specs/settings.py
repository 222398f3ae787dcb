"""The base of every mapping in a recipe, and the kinds of number in them."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PlainValidator,
    ValidationError,
    model_validator,
)

from ganrecipe.errors import Invalid, Invalids, KeyPath, quoted
from ganrecipe.specs.explain import explain


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


# Strict, because pydantic would otherwise take `true` for 1.
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Whole = Annotated[int, Field(strict=True), BeforeValidator(_whole)]
Flag = Annotated[bool, Field(strict=True)]
Distance = Annotated[Number, Field(ge=-10_000, le=10_000)]  # in cells
Phase = Annotated[
    Number, Field(description="Changes the randomness smoothly, and is back where it began at 1.")
]
Fraction = Annotated[Number, Field(ge=0, le=1)]


def whole(least: int, most: int | None = None) -> Any:
    """Annotations for an `int` that may also be written as 2.0, which templates often give."""
    return Field(strict=True, ge=least, le=most), BeforeValidator(_whole)


Index = Annotated[int, *whole(0)]
Seed = Annotated[int, *whole(0, 2**32 - 1)]


def read_ranges(value: object) -> tuple[range, ...]:
    """From 3, 0..63, or a list of those."""
    ranges = []
    for part in value if isinstance(value, list) and value else [value]:
        match = re.fullmatch(r"([0-9]{1,6})(?: *(?:\.\.|-) *([0-9]{1,6}))?", str(part))
        if not match or int(match[2] or match[1]) < int(match[1]):
            remedy = "Write a list such as [0, 2, 5], or a range such as 0..7, which includes 7."
            raise Invalid(f"{quoted(part)} is not a number from 0 on, or a range of them", remedy)
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(ranges)


Ranges = Annotated[
    tuple[range, ...],
    PlainValidator(read_ranges, json_schema_input_type=int | str | list[int | str]),
]


def one_or_both(kind: Any) -> BeforeValidator:
    """Lets a pair [x, y] be written as one number of this kind."""

    def pair(value: object) -> object:
        if not isinstance(value, list | tuple):
            return value, value
        if len(value) != 2:
            remedy = "Write one number, or two as [x, y]."
            raise Invalid(f"{quoted(value)} has {len(value)} values", remedy)
        return value

    return BeforeValidator(pair, json_schema_input_type=kind | tuple[kind, kind])


class Settings(BaseModel):
    """A mapping with known keys. If it has a `main` key, that value may be written alone."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    main: ClassVar[str | None] = None

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def read(cls, value: object, at: KeyPath = ()) -> Self:
        """Check what was written. Raises `Invalids`, whose key paths start with `at`."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise Invalids(Invalids(cls._explain(error)).under(*at)) from None

    @classmethod
    def expand(cls, value: object) -> object:
        """The mapping that a shorthand stands for."""
        return {cls.main: value} if cls.main else value

    @classmethod
    def advise(cls, key: str) -> str:
        """The remedy for an unknown key, if it is not just misspelt."""
        return ""

    @classmethod
    def _explain(cls, error: ValidationError) -> list[Invalid]:
        return explain(error, cls.key_names(), cls.advise)

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, value: object, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if value is None:
            value = {}
        elif not isinstance(value, dict | cls):
            value = cls.expand(value)
        try:
            return handler(value)
        except ValidationError as error:
            raise Invalids(cls._explain(error)) from None
