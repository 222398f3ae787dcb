"""A palette as it is written in a recipe."""

from typing import Annotated, Self

from pydantic import Field, PlainValidator, model_validator

from ganrecipe.errors import Invalid, quoted
from ganrecipe.maps.palette import Colour
from ganrecipe.specs.settings import Fraction, Settings

_MOST = 32


def _colour(value: object) -> Colour:
    from PIL import ImageColor

    try:
        red, green, blue = ImageColor.getrgb(
            value.replace(" ", "") if isinstance(value, str) else ""
        )  # type: ignore[misc]
    except ValueError:
        remedy = "Write a name such as navy, or a code in quotes, as in '#1d3557'."
        raise Invalid(f"{quoted(value)} is not a colour", remedy) from None
    return red, green, blue


WrittenColour = Annotated[Colour, PlainValidator(_colour, json_schema_input_type=str)]


class PaletteSpec(Settings):
    """The colours that the picture is redrawn in."""

    colours: list[WrittenColour] | None = Field(
        None, description="Names such as navy, or codes in quotes, in any order."
    )
    image: str | None = Field(None, description="A picture to take the colours from.")
    strength: Fraction = Field(1, description="0 changes nothing, 1 is the whole effect.")

    @classmethod
    def expand(cls, value: object) -> object:
        return {"image" if isinstance(value, str) else "colours": value}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.colours is None) == (self.image is None):
            raise Invalid("A palette needs one source", "Give either `colours` or `image`.")
        if self.colours is not None and not 2 <= len(self.colours) <= _MOST:
            raise Invalid(f"A palette has 2 to {_MOST} colours", "Try [navy, ivory].")
        return self
