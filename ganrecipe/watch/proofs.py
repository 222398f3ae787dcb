"""Which parts of a picture are previewed: all of it, or proof crops of a mural."""

import math
from typing import NamedTuple

from ganrecipe.plan.plan import Plan

Spot = tuple[float, float]  # a crop's centre, in fractions of the picture's width and height

SPOTS: tuple[Spot, ...] = (0.15, 0.25), (0.5, 0.5), (0.3, 0.8), (0.85, 0.7)

_MOST_BLOCKS = 40  # in a picture that is drawn whole; 3840×2160 has this many
_LEAST_SIDE = 128  # pixels
_COLUMNS = 2


class PreviewRegion(NamedTuple):
    """A region of a plan's picture, and its place in the preview. Equal regions look the same."""

    identity: str
    bounds: tuple[int, int, int, int]  # x, y, width, height
    left: int
    top: int

    @property
    def pixels(self) -> int:
        return self.bounds[2] * self.bounds[3]


def is_mural(plan: Plan) -> bool:
    """Judged in blocks, because a small output that is reduced from a vast canvas is as slow."""
    _, height, width = plan.box.size
    return math.ceil(height / plan.block) * math.ceil(width / plan.block) > _MOST_BLOCKS


def regions(plan: Plan, spots: tuple[Spot, ...]) -> list[PreviewRegion]:
    _, height, width = plan.box.size
    if not is_mural(plan):
        return [PreviewRegion(plan.identity, (0, 0, width, height), 0, 0)]
    side = max(plan.block, _LEAST_SIDE)
    wide, high, gap = min(side, width), min(side, height), side // 32
    crops = []
    for index, (x, y) in enumerate(spots):
        row, column = divmod(index, _COLUMNS)
        region = _start(x, wide, width), _start(y, high, height), wide, high
        crops.append(
            PreviewRegion(plan.identity, region, column * (wide + gap), row * (high + gap))
        )
    return crops


def _start(centre: float, length: int, whole: int) -> int:
    return min(max(0, round(centre * whole - length / 2)), whole - length)
