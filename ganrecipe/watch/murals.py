"""A picture that is too large to draw whole is shown by an overview, and by tiles of it."""

import math

from ganrecipe.plan.overview import overview
from ganrecipe.plan.plan import Plan

Bounds = tuple[int, int, int, int]  # left, top, width and height, in pixels
Extent = tuple[float, float, float, float]  # left, top, right and bottom, from 0 to 1

_MOST_BLOCKS = 40  # in a picture that is drawn whole; 3840×2160 has this many
_MOST_TILES = 96  # in view; a window that takes in more shows only the overview
_LEAST_SIDE = 128  # pixels
_OVERVIEW = 1600  # pixels along the longer side


def is_mural(plan: Plan) -> bool:
    """Judged in blocks, because a small output that is reduced from a vast canvas is as slow."""
    _, height, width = plan.box.size
    return math.ceil(height / plan.block) * math.ceil(width / plan.block) > _MOST_BLOCKS


def at_a_glance(plan: Plan, longest: int = _OVERVIEW) -> Plan:
    """A plan of the whole picture that is quick enough to wait for."""
    return overview(plan, longest) if is_mural(plan) else plan


def tiles_in(plan: Plan, window: Extent) -> list[Bounds]:
    """The tiles of a mural that a window takes in, from its middle outwards."""
    _, height, width = plan.box.size
    side, (left, top, right, bottom) = plan.block * math.ceil(_LEAST_SIDE / plan.block), window
    across = range(int(left * width) // side * side, math.ceil(right * width), side)
    down = range(int(top * height) // side * side, math.ceil(bottom * height), side)
    if not is_mural(plan) or len(across) * len(down) > _MOST_TILES:
        return []
    middle = ((left + right) * width - side) / 2, ((top + bottom) * height - side) / 2
    corners = sorted(((x, y) for x in across for y in down), key=lambda at: math.dist(at, middle))
    return [
        (x, y, min(side, width - x), min(side, height - y))
        for x, y in corners
        if x < width and y < height
    ]
