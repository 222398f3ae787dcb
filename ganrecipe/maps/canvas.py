"""The picture so far: what one layer or hack hands to the next while a recipe is compiled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.geometry import Grid
from ganrecipe.maps.regions import Regions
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

    def moved(
        self, move: Callable[[Stage], Stage], follow: Callable[[Regions], Regions] | None = None
    ) -> "Canvas":
        """The canvas with its maps rearranged by `move`, and its regions by `follow`.

        Regions stretch with their map, so a change of size alone needs no `follow`.
        """
        conditions = self.conditions
        if follow:
            conditions = Conditions(conditions.cells, follow(conditions.regions))
        skip = self.skip and move(self.skip)
        return replace(self, features=move(self.features), skip=skip, conditions=conditions)
