"""A recipe's `output`, and what each kind of picture file can hold."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field, field_validator

from ganrecipe import limits
from ganrecipe.errors import Invalid, UsageError, printable, quoted
from ganrecipe.specs.palette import PaletteSpec
from ganrecipe.specs.settings import Fraction, Number, Settings, Whole, whole
from ganrecipe.specs.sizes import Length, WrittenLength, WrittenSize

_PRINT_DPI = 300

_ANCHORS = {"left": (0, 0), "right": (0, 1), "top": (1, 0), "bottom": (1, 1)}  # an axis and its end


class Profile(NamedTuple):
    """An ICC profile that has been read."""

    path: Path
    sha256: str
    space: str  # RGB, CMYK or grey

    def converted(self, image: Any) -> Any:
        """From a libvips image in sRGB. The intent is the one that prepress programs start with."""
        return image.icc_transform(
            str(self.path),
            input_profile="srgb",
            intent="relative",
            black_point_compensation=True,
            depth=8 if image.format == "uchar" else 16,
        )


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    longest: int  # side, in pixels
    bits: tuple[int, ...]
    spaces: tuple[str, ...]

    def check(self, width: int, height: int, bits: int, profile: Profile | None = None) -> None:
        if max(width, height) > self.longest:
            raise Invalid(
                f"{self.name} holds at most {self.longest} pixels a side, not {width}×{height}",
                "Use png or tiff, or a smaller size.",
                at=("format",),
            )
        if bits not in self.bits:
            raise Invalid(f"{self.name} cannot hold {bits} bits", "Use png or tiff.", at=("bits",))
        if profile and profile.space not in self.spaces:
            message = f"{self.name} cannot hold the {profile.space} that the profile makes"
            others = (kind.name for kind in FORMATS.values() if profile.space in kind.spaces)
            raise Invalid(message, f"Use {' or '.join(others)}.", at=("format",))


FORMATS = {
    kind.name: kind
    for kind in (
        Format("png", (".png",), limits.SIDE, (8, 16), ("RGB", "grey")),
        Format("jpeg", (".jpg", ".jpeg"), 65500, (8,), ("RGB", "grey", "CMYK")),
        Format("webp", (".webp",), 16383, (8,), ("RGB",)),
        Format("tiff", (".tif", ".tiff"), limits.SIDE, (8, 16), ("RGB", "grey", "CMYK")),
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


def _anchor(value: object) -> object:
    if not isinstance(value, str):
        return value
    words = value.lower().replace("-", " ").split()
    ends = dict(_ANCHORS[word] for word in words if word in _ANCHORS)
    if len(ends) + sum(word in ("centre", "center") for word in words) != (len(words) or 1):
        remedy = (
            "Write centre, top, bottom, left, right, a corner as top left, or [x, y] from 0 to 1."
        )
        raise Invalid(f"{quoted(value)} is not an anchor", remedy)
    return ends.get(0, 0.5), ends.get(1, 0.5)


def _credit(value: object) -> object:
    return str(value) if type(value) is int else value  # as in `title: 1984`


Point = tuple[Fraction, Fraction]
Anchor = Annotated[Point, BeforeValidator(_anchor, json_schema_input_type=Point | str)]
Credit = Annotated[
    str, Field(max_length=500), BeforeValidator(_credit, json_schema_input_type=str | int)
]
CREDITS = "title", "artist", "copyright", "edition"


class Panels(Settings):
    """Divides the picture among numbered files."""

    main = "columns"
    columns: Annotated[int, *whole(1, limits.PANELS)] = Field(1, description="How many across.")
    rows: Annotated[int, *whole(1, limits.PANELS)] = Field(1, description="How many down.")
    overlap: WrittenLength | None = Field(None, description="What neighbours share, such as 20mm.")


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
    anchor: Anchor = Field(
        (0.5, 0.5), description="What a crop keeps: top, bottom left, or [x, y] from 0 to 1."
    )
    bleed: WrittenLength | None = Field(
        None, description="More picture on every side, such as 3mm."
    )
    region: tuple[WrittenLength, WrittenLength, WrittenLength, WrittenLength] | None = Field(
        None, description="Keep only [left, top, width, height], in pixels, mm or inches."
    )
    panels: Panels | None = None
    palette: PaletteSpec | None = None
    profile: str | None = Field(
        None, description="An ICC profile's file, to convert the colours to."
    )
    dpi: Annotated[Number, Field(ge=1, le=10000)] | None = Field(
        None, description="Pixels per inch; 300 by default for a print size."
    )
    format: Literal["png", "jpeg", "webp", "tiff"] = Field(
        "png", description="The kind of file, unless its name says otherwise."
    )
    bits: Literal[8, 16] = Field(8, description="Bits per channel; 16 needs png or tiff.")
    quality: Annotated[int, *whole(1, 100)] = Field(95, description="For jpeg, webp and mp4.")
    title: Credit | None = Field(None, description="The work's name, for the file's metadata.")
    artist: Credit | None = Field(None, description="Who made it.")
    copyright: Credit | None = Field(None, description="The notice of rights.")
    edition: Credit | None = Field(None, description="Its number in an edition, such as 7/12.")

    @field_validator("format", mode="before")
    @classmethod
    def _is_a_still(cls, kind: object) -> object:
        if kind in ("mp4", "gif"):
            raise Invalid(f"{kind} is an animation's format", "Write it under `animation`.")
        return kind

    @property
    def resolution(self) -> float | None:
        """Pixels per inch, if the picture has a physical size."""
        lengths = self.size, self.bleed, self.panels and self.panels.overlap, *(self.region or ())
        return self.dpi or (
            _PRINT_DPI if any(each and each.in_inches for each in lengths) else None
        )

    @property
    def credits(self) -> dict[str, str]:
        return {key: printable(text) for key in CREDITS if (text := getattr(self, key))}

    def in_pixels(self, length: Length | None) -> int:
        return length.pixels(self.dpi or _PRINT_DPI) if length else 0

    @property
    def pixels(self) -> tuple[int, int] | None:
        return self.size.pixels(self.dpi or _PRINT_DPI) if self.size else None
