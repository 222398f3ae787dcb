"""A compiled recipe."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.geometry import Box, Grid
from ganrecipe.maps.stage import Stage
from ganrecipe.models.model import Model
from ganrecipe.recipe.output import Output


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


@dataclass(frozen=True)
class Plan:
    model: Model
    grid: Grid
    cells: tuple[Cell, ...]
    steps: tuple[Step, ...]
    output: Output
    block: int  # the side of the squares in which the picture is delivered
    notices: tuple[str, ...]

    @property
    def picture(self) -> Stage:
        """Red, green and blue from -1 to 1, at the output's size."""
        return self.steps[-1].stage

    @property
    def box(self) -> Box:
        return self.picture.shape.box

    @cached_property
    def key(self) -> str:
        """The same for plans that draw the same picture from the same model file."""
        return [stage.key for stage in self.picture.lineage()][-1]  # in order, to spare the stack

    def step_of(self, stage: Stage) -> Step:
        return next(step for step in self.steps if stage in step.stage.lineage())
