"""The picture so far: what one layer or hack hands to the next while a recipe is compiled."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from ganrecipe.geometry import Frame, Grid
from ganrecipe.maps.bands import Band
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.regions import Regions, Separate
from ganrecipe.maps.residuals import Pending
from ganrecipe.maps.sampling import Edge, Motion, Reframing, Sampled
from ganrecipe.maps.stage import Stage

# A window's width in cells, all of the map, or whichever suits the map's area.
Attention = float | Literal["global", "auto"]


@dataclass(frozen=True)
class Canvas:
    features: Stage
    conditions: Conditions
    grid: Grid
    side: int  # positions along one unbent cell, at this layer
    attention: Attention
    packed: bool = False
    # Colours that bypass the layers, at the features' resolution. They move with the features,
    # but hacks on values leave them alone.
    skip: Stage | None = None
    unmoved: Stage | None = None  # the layer's own output, for as long as no hack has moved it
    places: Regions = field(default_factory=Separate)  # where the grid's cells lie by now
    apart: "Canvas | None" = None  # after a pack, the cells as they would be without it
    growth: tuple[float, float] = (1, 1)  # down and across, to meet the output's size
    pending: dict[int, Pending] = field(default_factory=dict)  # residuals, by their later layers
    bands: tuple[Band, ...] = ()  # for each cell, if any has one, until the cells are joined

    @property
    def cell(self) -> tuple[float, float]:
        """Positions in a cell, down and across. Growth counts, so that size leaves layout alone."""
        return self.side * self.growth[0], self.side * self.growth[1]

    @property
    def frame(self) -> Frame:
        _, y, x, _ = self.features.shape
        return Frame(x.size / self.cell[1], y.size / self.cell[0], (y.wraps, x.wraps))

    def positions(self, down: float, across: float) -> tuple[int, int]:
        """Distances in cells, as the nearest whole number of features before any growth."""
        y, x = (math.floor(cells * self.side + 0.5) for cells in (down, across))
        return round(y * self.growth[0]), round(x * self.growth[1])

    def moved(
        self, move: Callable[[Stage], Stage], follow: Callable[[Regions], Regions] | None = None
    ) -> "Canvas":
        """The canvas with its maps rearranged by `move`, and its regions by `follow`.

        Regions stretch with their map, so a change of size alone needs no `follow`.
        """
        skip = self.skip and move(self.skip)
        canvas = replace(self, features=move(self.features), skip=skip, unmoved=None)
        if follow is None:
            return canvas
        conditions = Conditions(self.conditions.cells, follow(self.conditions.regions))
        pending = {n: Pending(each, follow(at)) for n, (each, at) in self.pending.items()}
        return replace(canvas, conditions=conditions, places=follow(self.places), pending=pending)

    def sampled(self, motion: Motion, height: int, width: int) -> "Canvas":
        return self.moved(lambda z: Sampled(z, height, width, motion), lambda r: r.moved(motion))

    def reframed(self, top: int, left: int, height: int, width: int, edge: Edge) -> "Canvas":
        """All in positions."""
        motion = Reframing.of(self.features.shape, top, left, height, width, edge)
        return self.sampled(motion, height, width)
