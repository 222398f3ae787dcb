"""A recipe's `output`, and what each kind of picture file can hold."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, field_validator

from ganrecipe import limits
from ganrecipe.errors import Invalid, UsageError
from ganrecipe.specs.settings import Index, Number, Settings, Whole, whole
from ganrecipe.specs.sizes import WrittenSize

_PRINT_DPI = 300

Length = Annotated[int, *whole(1)]


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    longest: int  # side, in pixels
    bits: tuple[int, ...]

    def check(self, width: int, height: int, bits: int) -> None:
        if max(width, height) > self.longest:
            raise Invalid(
                f"{self.name} holds at most {self.longest} pixels a side, not {width}×{height}",
                "Use png or tiff, or a smaller size.",
                at=("format",),
            )
        if bits not in self.bits:
            raise Invalid(f"{self.name} cannot hold {bits} bits", "Use png or tiff.", at=("bits",))


FORMATS = {
    kind.name: kind
    for kind in (
        Format("png", (".png",), limits.SIDE, (8, 16)),
        Format("jpeg", (".jpg", ".jpeg"), 65500, (8,)),
        Format("webp", (".webp",), 16383, (8,)),
        Format("tiff", (".tif", ".tiff"), limits.SIDE, (8, 16)),
    )
}
PICTURES = {suffix: kind for kind in FORMATS.values() for suffix in kind.suffixes}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in PICTURES:
        raise UsageError(
            f"{path} is not a picture's name, which ends in {', '.join(PICTURES)}.\n"
            "An MP4 or GIF needs a recipe with an `animation`, and a folder's name ends in /."
        )
    return PICTURES[path.suffix.lower()]


class Output(Settings):
    """The picture's size and its file."""

    size: WrittenSize | None = Field(
        None,
        description="[width, height] or 1920x1080 in pixels; 600x400mm; 24x36in; A2 landscape.",
    )
    fit: Literal["grow", "stretch", "resize", "crop", "exact"] = Field(
        "grow",
        description="How the canvas meets the size. grow: generate the detail that it lacks;"
        " stretch: stretch the features of an early layer;"
        " resize: resample its pixels; crop: cut without scaling; exact: it must match.",
    )
    grow_at: Whole | None = Field(
        None, description="Stretch the features of this layer to meet the size."
    )
    region: tuple[Index, Index, Length, Length] | None = Field(
        None, description="Keep only [left, top, width, height] of the picture, in pixels."
    )
    dpi: Annotated[Number, Field(ge=1, le=10000)] | None = Field(
        None, description="Pixels per inch; 300 by default for a print size."
    )
    format: Literal["png", "jpeg", "webp", "tiff"] = Field(
        "png", description="The kind of file, unless its name says otherwise."
    )
    bits: Literal[8, 16] = Field(8, description="Bits per channel; 16 needs png or tiff.")
    quality: Annotated[int, *whole(1, 100)] = Field(95, description="For jpeg, webp and mp4.")

    @field_validator("format", mode="before")
    @classmethod
    def _is_a_still(cls, kind: object) -> object:
        if kind in ("mp4", "gif"):
            raise Invalid(f"{kind} is an animation's format", "Write it under `animation`.")
        return kind

    @property
    def resolution(self) -> float | None:
        """Pixels per inch, if the picture has a physical size."""
        return self.dpi or (_PRINT_DPI if self.size and self.size.in_inches else None)

    @property
    def pixels(self) -> tuple[int, int] | None:
        return self.size.pixels(self.dpi or _PRINT_DPI) if self.size else None
