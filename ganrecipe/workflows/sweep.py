"""A contact sheet of a recipe's variants."""

import itertools
import math
import re
import shlex
import textwrap
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from ganrecipe import limits
from ganrecipe.engine.drawing import Pixels
from ganrecipe.errors import UsageError, quoted
from ganrecipe.output.painter import Painter, into_array
from ganrecipe.plan.load import Work
from ganrecipe.progress import progress_bar

if TYPE_CHECKING:
    from PIL.Image import Image

_NUMBER = r"(-?[0-9]{1,10}(?:\.[0-9]{1,10})?)"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")
_GAP, _LINE = 14, 18  # pixels between pictures, and for a line of a label
_NARROWEST = 160  # pixels that a label gets, under however narrow a picture


def read_axis(text: str, work: Work) -> list[str]:
    """The settings that `name=A..B`, `name=A..B:STEP` or `name=A,B,C` stands for."""
    name, _, values = text.partition("=")
    if not values and name == "seed":
        values = "0..11"
    elif not values and name.split(".")[-1] == "layer":
        values = f"-1..{max(work.plan().model.architecture.layers())}"
    elif not values:
        raise UsageError(f"Give {quoted(name)} its values: =0..7, =0..1:0.25 or =a,b,c.")
    if match := _RANGE.fullmatch(values):
        first, last, step = Decimal(match[1]), Decimal(match[2]), Decimal(match[3] or 1)
        if step <= 0 or last < first:
            raise UsageError(f"{quoted(values)} is not a range. It goes up, by a step above 0.")
        count = min(int((last - first) / step) + 1, limits.VARIANTS + 1)
        return [f"{name}={first + index * step:f}" for index in range(count)]
    return [f"{name}={value.strip()}" for value in _split(values)]


def _split(values: str) -> list[str]:
    """At the commas that are outside brackets."""
    parts, depth = [""], 0
    for char in values:
        depth += (char in "[{(") - (char in "]})")
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return parts


def sweep(work: Work, axes: list[list[str]], painter: Painter, longest: int) -> "Image":
    """The first axis runs across, and any second one down."""
    if len(axes) > 2 or math.prod(map(len, axes)) > limits.VARIANTS:
        raise UsageError(
            f"A sweep varies one or two things, in at most {limits.VARIANTS} pictures."
        )
    variants = [tuple(reversed(variant)) for variant in itertools.product(*reversed(axes))]
    # A chain is moved last, so that the other setting finds it where the recipe has it.
    variants = [tuple(sorted(v, key=lambda setting: "layer=" in setting)) for v in variants]
    plans = [work.changed(variant).plan().reduced(longest) for variant in variants]
    painter.share(plans)
    pictures: dict[int, Pixels] = {}
    drawings = enumerate(map(painter.drawing, plans))
    jobs = (into_array(drawing, partial(pictures.__setitem__, i)) for i, drawing in drawings)
    with progress_bar("Sweeping", sum(plan.box.area for plan in plans)) as progress:
        painter.paint(jobs, progress)
    labels = [[f"--set {shlex.quote(setting)}" for setting in variant] for variant in variants]
    columns = len(axes[0]) if len(axes) == 2 else math.ceil(math.sqrt(len(variants)))
    return contact_sheet([pictures[index] for index in range(len(plans))], labels, columns)


def contact_sheet(pictures: list[Pixels], labels: list[list[str]], columns: int) -> "Image":
    from PIL import Image, ImageDraw

    height = max(picture.shape[0] for picture in pictures)
    width = max(_NARROWEST, *(picture.shape[1] for picture in pictures))
    wrap = partial(textwrap.wrap, width=width // 7, break_on_hyphens=False)
    lines = [[line for part in label for line in wrap(part)] for label in labels]
    across, down = width + _GAP, height + _LINE * max(map(len, lines)) + _GAP
    size = _GAP + columns * across, _GAP + math.ceil(len(pictures) / columns) * down
    sheet = Image.new("RGB", size, "#f6f4f0")
    pen = ImageDraw.Draw(sheet)
    for index, picture in enumerate(pictures):
        x, y = _GAP + index % columns * across, _GAP + index // columns * down
        sheet.paste(Image.fromarray(picture), (x, y))
        for number, line in enumerate(lines[index]):
            pen.text((x, y + len(picture) + 3 + number * _LINE), line, "#222", font_size=14)
    return sheet
