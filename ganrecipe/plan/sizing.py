"""Brings the canvas to the output's size without distorting it."""

import math
from typing import NamedTuple

from ganrecipe.errors import Invalid
from ganrecipe.geometry import Axis, Box, Shape, Span
from ganrecipe.maps.layout import Window
from ganrecipe.maps.masks import Paper, Quad
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Stage
from ganrecipe.plan.bleed import with_margins
from ganrecipe.plan.chain import Chain, check_size
from ganrecipe.plan.plan import Step
from ganrecipe.recipe.output import Output

_MUCH = 0.45  # of the canvas; a square loses less on any paper or a 16:9 screen


class Sizing(NamedTuple):
    """The canvas is scaled to `cover`, which is (width, height). The boxes lie on that."""

    scale: float
    cover: tuple[int, int]
    trim: Box  # of the size that was asked for
    kept: Box  # with the bleed, which may lie beyond the canvas, and then cut to any region

    def notices(self, output: Output) -> tuple[str, ...]:
        wide, high = self.cover
        lost = 1 - self.trim.area / (wide * high)
        if lost < _MUCH or output.fit == "crop":
            return ()
        return (
            f"The size cuts off {lost:.0%} of the canvas. For all of it, give the size the"
            f" proportions of {wide}x{high}, or change the grid.",
        )

    @property
    def paper(self) -> Paper:
        """All of it, even if only a region is kept."""
        (wide, high), (_, y, x) = self.cover, self.trim
        bounds = Quad(x.start / wide, y.start / high, x.length / wide, y.length / high)
        return Paper(bounds, x.length / y.length)

    def reduced(self, factor: float) -> "Sizing":
        def span(old: Span) -> Span:
            start = math.ceil(old.start * factor)
            return Span(start, start + max(1, round(old.length * factor)))

        trim, kept = (Box(b.maps, span(b.y), span(b.x)) for b in (self.trim, self.kept))
        wide, high = (math.ceil(side * factor) for side in self.cover)
        cover = max(wide, trim.x.stop), max(high, trim.y.stop)
        return Sizing(self.scale * factor, cover, trim, kept)

    def steps(self, pixels: Stage, chain: Chain) -> list[Step]:
        """From the pixels that `chain` has just built, to the output's."""
        (wide, high), (_, y, x), canvas = self.cover, self.kept, pixels.shape
        steps = []
        if self.cover != (canvas.x.size, canvas.y.size):
            pixels = resized(pixels, high, wide, "lanczos")
            steps.append(Step(None, "resample", pixels))
        down, across = _beyond(y, pixels.shape.y), _beyond(x, pixels.shape.x)
        if down or across:
            pixels = with_margins(pixels, chain, down, across)
            steps.append(Step(None, "bleed", pixels))
        window = Window(pixels, y.length, x.length, y.start + down, x.start + across)
        return [*steps, Step(None, "output", window)]


def _beyond(span: Span, axis: Axis) -> int:
    """By how much a span goes past the canvas. One that wraps has no end."""
    return 0 if axis.wraps else max(0, -span.start, span.stop - axis.size)


def sized(canvas: Shape, output: Output) -> Sizing:
    natural = wide, high = canvas.x.size, canvas.y.size
    size = width, height = output.pixels or natural
    check_size(width, height)
    if output.fit == "exact" and size != natural:
        raise Invalid(
            f"The canvas is {wide}×{high}, and fit: exact wants {width}×{height}",
            "Change the size or the hacks, or remove `fit` to have it scaled.",
        )
    if output.fit == "crop" and (width > wide or height > high):
        raise Invalid(
            f"The canvas is {wide}×{high}, too small to cut {width}×{height} from",
            "Enlarge it with a hack, or remove `fit` to have it grown.",
        )
    scale = 1 if output.fit == "crop" else max(width / wide, height / high)
    cover = max(width, round(wide * scale)), max(height, round(high * scale))
    if (canvas.x.wraps and cover[0] > width + 1) or (canvas.y.wraps and cover[1] > height + 1):
        raise Invalid(
            f"The canvas is {wide}×{high}, and cutting it to {width}×{height} would break its wrap",
            f"Use the canvas's proportions, as in {cover[0]}x{cover[1]}, or change them with the"
            " grid or an early `upscale: [x, y]`.",
        )
    cover = width if canvas.x.wraps else cover[0], height if canvas.y.wraps else cover[1]
    left, top = (int((a - b) * at) for a, b, at in zip(cover, size, output.anchor, strict=True))
    trim = Box.at(left, top, width, height)
    return Sizing(scale, cover, trim, _kept(trim, output))


def _kept(trim: Box, output: Output) -> Box:
    bleed = output.in_pixels(output.bleed)
    if bleed > min(trim.size[1:]) // 2:
        remedy = "It is a narrow margin, such as 3mm. For a wider border, use the `pad` hack."
        raise Invalid(f"A bleed of {bleed} pixels is too wide for this picture", remedy, ("bleed",))
    sheet = trim.grown(bleed)
    if output.region is None:
        return sheet
    region = Box.at(*map(output.in_pixels, output.region)).shifted(sheet.y.start, sheet.x.start)
    if not region.area or region.overlap(sheet) != region:
        message = f"This reaches outside the {sheet.x.length}×{sheet.y.length} picture"
        remedy = "Write [left, top, width, height], in pixels or as 10mm or 2in."
        raise Invalid(message if region.area else "This has no area", remedy, ("region",))
    return region
