"""Brings the canvas to the output's size without distorting it."""

from typing import NamedTuple

from ganrecipe.errors import Invalid
from ganrecipe.geometry import Shape
from ganrecipe.maps.layout import Window
from ganrecipe.maps.masks import Paper, Quad
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Stage
from ganrecipe.plan.chain import check_size
from ganrecipe.plan.plan import Step
from ganrecipe.recipe.output import Output

_MUCH = 0.45  # of the canvas; a square loses less on any paper or a 16:9 screen


class Sizing(NamedTuple):
    """The canvas is scaled to `cover`, which is (width, height), and `kept` is cut from that."""

    scale: float
    cover: tuple[int, int]
    kept: tuple[int, int, int, int]  # left, top, width, height

    def notices(self, output: Output) -> tuple[str, ...]:
        (wide, high), (width, height) = self.cover, output.pixels or self.cover
        lost = 1 - width * height / (wide * high)
        if lost < _MUCH or output.fit == "crop":
            return ()
        return (
            f"The size cuts off {lost:.0%} of the canvas. For all of it, give the size the"
            f" proportions of {wide}x{high}, or change the grid.",
        )

    def paper(self, output: Output) -> Paper:
        """All of it, even if only a region is kept."""
        (wide, high), (width, height) = self.cover, output.pixels or self.cover
        left, top = (wide - width) // 2, (high - height) // 2
        return Paper(Quad(left / wide, top / high, width / wide, height / high), width / height)

    def steps(self, pixels: Stage) -> list[Step]:
        (wide, high), (left, top, width, height) = self.cover, self.kept
        steps = []
        if self.cover != (pixels.shape.x.size, pixels.shape.y.size):
            pixels = resized(pixels, high, wide, "lanczos")
            steps.append(Step(None, "resample", pixels))
        window = Window(pixels, height, width, top, left)
        return [*steps, Step(None, "output", window)]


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
    x, y, w, h = output.region or (0, 0, width, height)
    if x + w > width or y + h > height:
        remedy = "Write [left, top, width, height] in pixels."
        raise Invalid(f"This reaches outside the {width}×{height} picture", remedy, ("region",))
    return Sizing(scale, cover, (x + (cover[0] - width) // 2, y + (cover[1] - height) // 2, w, h))
