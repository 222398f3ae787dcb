"""Divides a picture into the panels that are printed one by one."""

import math

from ganrecipe import limits
from ganrecipe.errors import Invalid
from ganrecipe.geometry import Box, Span
from ganrecipe.recipe.output import Output


def panels(box: Box, output: Output) -> list[Box]:
    """Row by row. Without `panels`, there is one."""
    if output.panels is None:
        return [box]
    rows, columns = output.panels.rows, output.panels.columns
    if rows * columns > limits.PANELS:
        raise Invalid(f"These are more than {limits.PANELS} panels", "Use fewer.", ("panels",))
    overlap = output.in_pixels(output.panels.overlap)
    across = _divided(box.x, columns, overlap)
    return [Box(box.maps, y, x) for y in _divided(box.y, rows, overlap) for x in across]


def _divided(span: Span, count: int, overlap: int) -> list[Span]:
    """Every overlap is exact, so the lengths may differ by a pixel."""
    step = (span.length - overlap) / count
    if count == 1:
        return [span]
    if step < max(1, overlap):
        message = f"{span.length} pixels are too few for {count} panels that overlap by {overlap}"
        raise Invalid(message, "Use fewer panels, less overlap or a larger size.", ("panels",))
    starts = [span.start + math.floor(number * step + 0.5) for number in range(count + 1)]
    return [Span(starts[n], starts[n + 1] + overlap) for n in range(count)]
