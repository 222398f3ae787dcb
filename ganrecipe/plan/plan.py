"""A compiled recipe."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ganrecipe.geometry import Box, Grid
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.layout import Window
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Stage
from ganrecipe.models.model import Model
from ganrecipe.recipe.output import Output
from ganrecipe.specs.assets import Assets


class Step(NamedTuple):
    """A layer or hack as the artist knows it, and the last of the stages that it became."""

    layer: int | None  # None once there are pixels
    name: str
    stage: Stage

    def __str__(self) -> str:
        if self.layer is None:
            return f"the {self.name} step"
        return (
            f"layer {self.layer}" if self.name == "layer" else f"{self.name} at layer {self.layer}"
        )


class Origin(NamedTuple):
    """What a plan was made from."""

    values: dict[str, Any]  # the recipe, with its templates expanded
    texts: dict[Path, str]
    assets: Assets
    model: str  # its name, or its path as the recipe or the caller wrote it


@dataclass(frozen=True)
class Plan:
    origin: Origin
    model: Model
    grid: Grid
    cells: tuple[Cell, ...]
    steps: tuple[Step, ...]
    output: Output
    block: int  # the side of the squares in which the picture is delivered
    notices: tuple[str, ...]
    longest: int | None = None  # if it has been reduced

    @property
    def picture(self) -> Stage:
        """Red, green and blue from -1 to 1, at the output's size."""
        return self.steps[-1].stage

    @property
    def box(self) -> Box:
        return self.picture.shape.box

    @property
    def key(self) -> str:
        """The same for plans that draw the same picture from the same model file."""
        return self.picture.key

    def reduced(self, longest: int) -> "Plan":
        """The same picture, resampled to at most `longest` pixels a side."""
        _, height, width = self.box.size
        scale = longest / max(height, width)
        if scale >= 1:
            return self
        height, width = (max(1, round(side * scale)) for side in (height, width))
        small = Window(resized(self.picture, height, width, "lanczos"), height, width)
        steps, block = (*self.steps, Step(None, "reduce", small)), max(8, round(self.block * scale))
        return replace(self, steps=steps, block=block, longest=longest)

    def step_of(self, stage: Stage) -> Step:
        return next(step for step in self.steps if stage in step.stage.lineage())
