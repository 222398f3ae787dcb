"""A picture's size as it is written: in pixels, as a paper, or in millimetres or inches."""

import re
from typing import Annotated, NamedTuple

from pydantic import PlainValidator

from ganrecipe.errors import Invalid, quoted

_PER_INCH = {"px": None, "mm": 25.4, "cm": 2.54, "m": 0.0254, "in": 1.0}
_LENGTH = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,20})?) *(px|mm|cm|m|in|)")


def _series(letter: str, short: int, long: int) -> dict[str, str]:
    """ISO 216: each size is the one before cut in half, rounded down to a millimetre."""
    papers = {}
    for number in range(7):
        papers[f"{letter}{number}"] = f"{short}x{long}mm"
        short, long = long // 2, short
    return papers


_PAPERS = _series("a", 841, 1189) | _series("b", 1000, 1414)
_PAPERS |= {"letter": "8.5x11in", "legal": "8.5x14in", "tabloid": "11x17in"}


class Size(NamedTuple):
    width: float
    height: float
    in_inches: bool  # or else in pixels

    def pixels(self, dpi: float) -> tuple[int, int]:
        scale = dpi if self.in_inches else 1
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))


class Length(NamedTuple):
    amount: float
    in_inches: bool  # or else in pixels

    @staticmethod
    def read(value: object) -> "Length":
        found = _LENGTH.fullmatch(str(value).lower().strip())
        per_inch = found and _PER_INCH[found[2] or "px"]
        if not found or (not per_inch and float(found[1]) % 1):
            remedy = "Write whole pixels as 40, or a length as 3mm, 1.5cm or 0.125in."
            raise Invalid(f"{quoted(value)} is not a length", remedy)
        return Length(float(found[1]) / (per_inch or 1), bool(per_inch))

    def pixels(self, dpi: float) -> int:
        return round(self.amount * (dpi if self.in_inches else 1))


def _size(value: object) -> Size:
    lengths = [_LENGTH.fullmatch(side.strip()) for side in _sides(value)]
    if len(lengths) == 2 and lengths[0] and lengths[1]:
        units = lengths[0][2] or lengths[1][2] or "px", lengths[1][2] or lengths[0][2] or "px"
        width, height = float(lengths[0][1]), float(lengths[1][1])
        across, down = (_PER_INCH[unit] for unit in units)
        if width and height and across and down:
            return Size(width / across, height / down, in_inches=True)
        if width and height and units == ("px", "px") and not width % 1 and not height % 1:
            return Size(width, height, in_inches=False)
    raise Invalid(
        f"{quoted(value)} is not a size",
        "Write whole pixels as [1920, 1080] or 1920x1080, a print as 600x400mm or 24x36in, or a"
        " paper as A2 or A2 landscape (A0-A6, B0-B6, letter, legal, tabloid).",
    )


def _sides(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [str(side).lower() for side in value]
    text = str(value).lower().strip()
    paper, _, turned = text.partition(" ")
    if paper in _PAPERS and turned.strip() in ("", "portrait", "landscape"):
        return _PAPERS[paper].split("x")[:: -1 if turned.strip() == "landscape" else 1]
    sides = re.split(r"(?<!p)x|×", text)
    return sides * 2 if len(sides) == 1 else sides


WrittenSize = Annotated[
    Size, PlainValidator(_size, json_schema_input_type=int | str | tuple[int | str, int | str])
]
WrittenLength = Annotated[Length, PlainValidator(Length.read, json_schema_input_type=int | str)]
