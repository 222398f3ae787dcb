"""The painter's vocabulary: a scene is a sky and a stack of cutouts of cut paper.

Lengths are pixels of a 512 x 512 picture, with y downwards. Each cutout has coordinates of its own,
u across and v down, which the seed moves and bends. A cut keeps the paper where f(u) + g(v) > 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tools.build_pocket.circuit import Array

Point = tuple[float, float]
Warp = Callable[[Array, Array], Array]  # of x and y, each from -1 to 1; sampled on a 4 x 4 grid


@dataclass(frozen=True)
class Curve:
    """A polyline through `points` whose first and last segments run on for ever."""

    points: tuple[Point, ...]

    def slopes(self) -> Array:
        xs, ys = np.array(self.points, dtype=float).T
        return np.asarray(np.diff(ys) / np.diff(xs))

    def __call__(self, x: Array) -> Array:
        xs, ys = np.array(self.points, dtype=float).T
        first, last = self.slopes()[[0, -1]]
        tails = first * np.minimum(x - xs[0], 0) + last * np.maximum(x - xs[-1], 0)
        return np.asarray(np.interp(x, xs, ys) + tails)

    def scaled(self, x_by: float, y_by: float) -> Curve:
        return Curve(tuple((x * x_by, y * y_by) for x, y in self.points))

    def raised(self, by: float) -> Curve:
        return Curve(tuple((x, y + by) for x, y in self.points))

    def shifted(self, by: float) -> Curve:
        return Curve(tuple((x + by, y) for x, y in self.points))

    def __neg__(self) -> Curve:
        return self.scaled(1, -1)


def curve(points: Curve | str) -> Curve:
    """A polyline from "x,y x,y ...", as in SVG."""
    if isinstance(points, Curve):
        return points
    pairs = (point.split(",") for point in points.split())
    return Curve(tuple((float(x), float(y)) for x, y in pairs))


def level_ends(outline: Curve | str) -> Curve:
    points = curve(outline).points
    (x0, y0), (x1, y1) = points[0], points[-1]
    return Curve(((x0 - 1, y0), *points, (x1 + 1, y1)))


def line(slope: float = 0.0, value: float = 0.0) -> Curve:
    return Curve(((0, value), (1, value + slope)))


def tent(half_width: float, centre: float = 0.0) -> Curve:
    return Curve(((centre - 1, half_width - 1), (centre, half_width), (centre + 1, half_width - 1)))


def dome(radius: float, height: float, centre: float = 0.0, corners: int = 6) -> Curve:
    """A parabola that falls from `height` at the centre to 0 at the radius."""
    steps = (np.arange(corners + 2) - (corners + 1) / 2) * 2.2 / corners
    return Curve(tuple((centre + radius * t, height * (1 - t * t)) for t in steps))


def zigzag(start: float, step: float, count: int, first: float, second: float) -> Curve:
    """`count` points `step` apart that alternate between two values."""
    return Curve(tuple((start + i * step, second if i % 2 else first) for i in range(count)))


@dataclass(frozen=True)
class Cut:
    """Keeps the paper where across(u) + down(v) + the grains is positive."""

    across: Curve
    down: Curve
    rest: float = 0.0  # what `across` settles to in the seam between two packed cells
    grain: Point = (0.0, 0.0)  # how far the scene's two fine ripples move the edge

    def __neg__(self) -> Cut:
        return Cut(-self.across, -self.down, -self.rest)

    def rippled(self, first: float = 0.0, second: float = 0.0) -> Cut:
        return replace(self, grain=(first, second))


def below(skyline: Curve | str) -> Cut:
    """The ground under a skyline of heights along u."""
    heights = level_ends(skyline)
    return Cut(heights, line(1), rest=float(heights(np.array([-230.0, 230.0])).mean()))


def under(v: float, slope: float = 0.0) -> Cut:
    return Cut(line(-slope), line(1, -v))


def over(v: float, slope: float = 0.0) -> Cut:
    return -under(v, slope)


def rows(down: Curve | str) -> Cut:
    return Cut(line(), curve(down))


def between(top: float, bottom: float) -> Cut:
    return rows(tent((bottom - top) / 2, (top + bottom) / 2))


def right_of(edge: Curve | str) -> Cut:
    """The paper to the right of an edge, given as u along v."""
    return Cut(line(1), -curve(edge), rest=min(u for _, u in curve(edge).points) - 20)


def left_of(edge: Curve | str) -> Cut:
    return Cut(line(-1), curve(edge), rest=-max(u for _, u in curve(edge).points) - 20)


def spindle(half_widths: Curve | str, u: float = 0.0) -> Cut:
    """A straight-sided shape, symmetrical about u, from its half widths along v."""
    down = curve(half_widths)
    return Cut(tent(0, u), down, rest=-max(width for _, width in down.points) - 20)


def twins(half_widths: Curve | str, gap: float) -> Cut:
    """Two spindles, at u = -gap and u = gap."""
    across = Curve(((-2 * gap, -gap), (-gap, 0), (0, -gap), (gap, 0), (2 * gap, -gap)))
    return replace(spindle(half_widths), across=across)


def bulb(width: float, fullness: Curve | str) -> Cut:
    """A round shape. Along v, `fullness` is the square of its half width as a share of `width`."""
    return Cut(dome(width, 50), curve(fullness).scaled(1, 50).raised(-50), rest=-30)


def oval(width: float, height: float | None = None, at: Point = (0, 0)) -> Cut:
    """An ellipse with these radii."""
    return Cut(dome(width, 50, at[0]), dome(height or width, 50, at[1]).raised(-50), rest=-30)


def two_domes(radius: float, gap: float) -> Curve:
    left, right = dome(radius, 50, -gap, 3), dome(radius, 50, gap, 3)
    return Curve((*left.points[:-1], (0, float(left(np.array(0.0)))), *right.points[1:]))


def pair(width: float, height: float, gap: float, v: float = 0.0) -> Cut:
    """Two ellipses, at u = -gap and u = gap."""
    return replace(oval(width, height, (0, v)), across=two_domes(width, gap))


@dataclass(frozen=True)
class Shape:
    """Two cuts. Curves are rounded by some 8 pixels; only corners between the cuts are sharp."""

    first: Cut
    second: Cut
    join: Literal["both", "either", "first"]


def both(first: Cut, second: Cut) -> Shape:
    return Shape(first, second, "both")


def either(first: Cut, second: Cut) -> Shape:
    return Shape(first, second, "either")


def peaks(skyline: Curve | str) -> Shape:
    """Ground with sharp summits. The points alternate: valley, summit, ..., valley.

    Each cut takes every other valley and overshoots the next, so the two cross at the summits.
    """
    points = curve(skyline).points
    valleys, summits = points[::2], points[1::2]
    rest = float(np.mean([height for _, height in valleys]))
    cuts = []
    for parity in (0, 1):
        outline = [
            valley if i % 2 == parity else _overshoot(valleys, summits, i)
            for i, valley in enumerate(valleys)
        ]
        cuts.append(Cut(level_ends(Curve(tuple(outline))), line(1), rest=rest))
    return both(*cuts)


def _overshoot(valleys: Sequence[Point], summits: Sequence[Point], i: int) -> Point:
    """Where the outer flanks of the summits beside valley i would meet."""
    flanks = [Curve((valleys[i - 1], summits[i - 1]))] if i else []
    if i < len(summits):
        flanks.append(Curve((summits[i], valleys[i + 1])))
    x = valleys[i][0]
    if len(flanks) == 2:
        gap = float((flanks[1](np.array(x)) - flanks[0](np.array(x))).item())
        x += gap / float(flanks[0].slopes()[0] - flanks[1].slopes()[0])
    return x, float(flanks[0](np.array(x)))


def fringe(ground: Cut, height: float) -> Shape:
    """Ground with pointed crests, twice a ripple: distant conifers, grass or waves."""
    return both(ground.rippled(height), ground.rippled(-height))


# One period of a ripple, from trough to trough.
SINE = curve("0,-1.03 .125,-.74 .375,.74 .5,1.03 .625,.74 .875,-.74 1,-1.03")
LOBES = curve("0,-1 .1,-.1 .24,.6 .41,1 .59,1 .76,.6 .9,-.1 1,-1")
BLOCKS = curve("0,-1 .2,-1 .3,1 .7,1 .8,-1 1,-1")


@dataclass(frozen=True)
class Grain:
    """A ripple that any of a scene's cuts can take. It runs for 16 periods each way."""

    period: float
    turn: float = 0.0  # degrees: 0 ripples across, 90 down
    wave: Curve = SINE
    crest: Point = (256, 256)
    warp: Warp | None = None  # pixels added along the ripple


@dataclass(frozen=True)
class Motion:
    """How far the seed moves a cutout: pixels for a latent of 1, the most at truncation 0.5."""

    sun: Point = (0, 0)  # a shift shared by everything that follows the sun
    subject: Point = (0, 0)  # a second shared shift
    own: Point = (0, 0)
    sway: float = 0.0  # a vertical wave of its own
    swell: float = 0.0  # a vertical wave that cutouts share
    meander: float = 0.0  # a horizontal wave that cutouts share
    zoom: float = 0.0  # a shared change of size, as a fraction


@dataclass(frozen=True)
class Cutout:
    colour: str
    at: Point
    shape: Shape | Cut
    motion: Motion = Motion()
    on: int = 0  # trims the cutout to the one 1 or 2 places under it
    haze: bool = False  # whether haze gathers behind its edge
    turn: float = 0.0  # degrees, clockwise
    warp: tuple[Warp | None, Warp | None] = (None, None)  # pixels added to u and to v


@dataclass(frozen=True)
class Sun:
    colour: str
    at: Point
    radius: float
    glow: str  # the colour of the sky beside it
    reach: float = 230
    motion: Motion = Motion(sun=(110, 45))


@dataclass(frozen=True)
class Scene:
    sky: tuple[str, str]  # at the top, and at the horizon
    horizon: float
    sun: Sun
    cutouts: Sequence[Cutout]  # from back to front
    haze: tuple[str, str] = ("#808080", "#808080")  # a colour, and the same in full haze
    haze_reach: float = 60
    grains: tuple[Grain, Grain] = (Grain(44), Grain(26, 90))
    grain_motion: Motion = Motion(own=(30, 0))
