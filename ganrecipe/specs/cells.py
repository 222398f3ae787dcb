"""What the cells of every model family have in common, as they are written in a recipe."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from ganrecipe.errors import Invalid
from ganrecipe.specs.easing import Ease
from ganrecipe.specs.settings import Flag, Number, Seed, Settings

# `--set` uses this key to keep a cell's shorthand when it adds other keys to the cell.
SHORTHAND = "main"

Truncation = Annotated[Number, Field(gt=0, le=1)]


class CellSpec(Settings):
    """One picture of the grid. A model family subclasses this to add keys of its own."""

    main: ClassVar[str | None] = "seed"
    inherited: ClassVar[tuple[str, ...]] = ("truncation",)  # by the stops of a travelling cell
    path_keys: ClassVar[tuple[str, ...]] = ()  # whose values, if they are text, name JSON files
    text_keys: ClassVar[tuple[str, ...]] = ()  # whose values stay as typed, even if like a number

    seed: Seed | None = Field(None, description="This cell's own seed.")
    truncation: Truncation | None = Field(None, description="This cell's own truncation.")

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

    def stops(self) -> list[Self]:
        """The cells that it travels through, or else itself."""
        return [stop for cell in self.through for stop in cell.stops()] if self.through else [self]
