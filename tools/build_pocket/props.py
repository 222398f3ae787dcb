"""Scheduler that several scenes share."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from tools.build_pocket.circuit import Array
from tools.build_pocket.shapes import (
    Curve,
    Cut,
    Cutout,
    Motion,
    Point,
    Shape,
    Warp,
    both,
    curve,
    fringe,
    left_of,
    level_ends,
    line,
    over,
    peaks,
    right_of,
    under,
)

DRIFT = Motion(own=(130, 0), sway=22)
ROLL = Motion(own=(60, 8), sway=38)
SUBJECT = Motion(subject=(80, 22), zoom=0.16)


def wave(*heights: float) -> Warp:
    """Raises a cutout by four heights from left to right, along a smooth curve."""

    def warp(x: Array, y: Array) -> Array:
        return np.interp(x, np.linspace(-0.75, 0.75, 4), heights)

    return warp


def bend(*shifts: float) -> Warp:
    """Moves a cutout to the right by four amounts from top to bottom."""
    return lambda x, y: -wave(*shifts)(y, x)


def rugged(seed: int, height: float, count: int, span: float = 720) -> Curve:
    """A skyline of `count` points, alternately valleys and summits."""
    random = np.random.RandomState(seed)
    xs = np.linspace(-span / 2, span / 2, count) + random.uniform(-0.25, 0.25, count) * span / count
    odd = np.arange(count) % 2
    heights = height * np.where(odd, random.uniform(0.55, 1, count), random.uniform(0, 0.35, count))
    return Curve(tuple(zip(xs.tolist(), heights.tolist(), strict=True)))


def ridge(colour: str, y: float, height: float, seed: int, *, haze: bool = True) -> Cutout:
    return Cutout(colour, (256, y), peaks(rugged(seed, height, 11)), DRIFT, haze=haze)


def hill(colour: str, y: float, *heights: float, trees: float = 0) -> Cutout:
    """A smooth hill through four heights, with a saw edge if it has trees."""
    shape = fringe(under(0), trees) if trees else under(0)
    return Cutout(colour, (256, y), shape, ROLL, haze=not trees, warp=(None, wave(*heights)))


def pines(colour: str, *tips: Point) -> Cutout:
    """Conifers that rise from under the picture, given by their tips from left to right."""
    base, slope = 540, 4.2
    summits = [(x - 256, base - y) for x, y in tips]
    (first_u, first_height), (last_u, last_height) = summits[0], summits[-1]
    skyline = [(first_u - first_height / slope, 0.0)]
    for (u0, h0), (u1, h1) in pairwise(summits):
        u = (u0 + u1) / 2 + (h0 - h1) / (2 * slope)
        skyline += [(u0, h0), (u, h0 - (u - u0) * slope)]
    skyline += [summits[-1], (last_u + last_height / slope, 0.0)]
    shape = peaks(Curve(tuple(skyline)))
    shape = both(replace(shape.first, rest=0), replace(shape.second, rest=0))
    return Cutout(colour, (256, base), shape, Motion(own=(50, 20)))


def cloud(colour: str, at: Point, width: float, height: float) -> Cutout:
    """Three billows on a flat base."""
    top = curve(
        "-1.1,-.6 -.9,.32 -.66,.52 -.46,.36 -.3,.92 -.02,1.08 .2,.86 .33,.4 .56,.6 .8,.36 1.1,-.6"
    )
    shape = both(Cut(top.scaled(width, height), line(1), rest=-height), over(0))
    return Cutout(colour, at, shape, Motion(own=(80, 0)))


def water(colour: str, y: float) -> Cutout:
    return Cutout(colour, (256, y), under(0))


def waves(colour: str, y: float, height: float) -> Cutout:
    return Cutout(colour, (256, y), fringe(under(0), height), Motion(sway=18))


def glitter(colour: str, x: float, y: float, width: float, depth: float) -> Cutout:
    """The sun's reflection on water whose far edge is at y. It follows the sun."""
    # Cut like a ribbon, so that it blends cleanly with the river of a neighbouring cell.
    reach = Curve(((-4, -2.5 * width), (12, width / 2), (depth, -width / 2)))
    sides = (replace(cut, rest=-2.5 * width) for cut in (right_of(-reach), left_of(reach)))
    shape = both(*(cut.rippled(0, width) for cut in sides))
    return Cutout(colour, (x, y), shape, Motion(sun=(110, 0), meander=14))


def shadows(colour: str, mountains: Cutout, skyline: str) -> Cutout:
    """The right-hand faces of `peaks(skyline)`, from each summit to the next valley."""
    flanks = enumerate(pairwise(x for x, _ in curve(skyline).points))
    faces = tuple(((a + b) / 2, (b - a) / 2 * (1 if i % 2 else -1)) for i, (a, b) in flanks)
    crooked = curve("-230,4 -170,6 -135,-6 -95,12 -50,-8 40,14")
    shape = Cut(level_ends(Curve(faces)), crooked, rest=-40)
    return replace(mountains, colour=colour, shape=shape, on=1, haze=False)


def ribbon(path: str, widths: Curve) -> Shape:
    """A river or a road: its middle and its half width, both along v."""
    points = [(v, u, float(widths(np.array(v)))) for v, u in curve(path).points]
    left, right = (Curve(tuple((v, u + side * w) for v, u, w in points)) for side in (-1, 1))
    return both(right_of(left), left_of(right))
