"""A compiled recipe."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ganrecipe.errors import KeyPath
from ganrecipe.geometry import Box, Grid
from ganrecipe.hacks.base import Hack
from ganrecipe.identity import Dependency, digest, renderer_hash
from ganrecipe.maps.bands import Band
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.layout import Window
from ganrecipe.maps.palette import Colour
from ganrecipe.maps.resample import resized
from ganrecipe.maps.residuals import Amounts
from ganrecipe.maps.stage import Stage
from ganrecipe.models.model import Model
from ganrecipe.recipe.fields import Recipe
from ganrecipe.recipe.output import Output, Profile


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


class Placed(NamedTuple):
    """A hack, and where it stands in the recipe."""

    hack: Hack
    at: KeyPath


@dataclass(frozen=True)
class LoadedRecipe:
    """One frame of a recipe, with everything that it names read in. It is all that a plan needs."""

    recipe: Recipe
    values: dict[str, Any]  # as they were written, with the templates expanded
    model: Model
    grid: Grid
    cells: tuple[Cell, ...]
    hacks: dict[int, list[Placed]]  # by layer
    inputs: tuple[Dependency, ...]  # all but the model's files, which may be yet to download
    mask_areas: tuple[int, ...]  # in pixels
    notices: tuple[str, ...]
    residuals: tuple[Amounts, ...] = ()  # for each cell
    palette: tuple[Colour, ...] = ()
    profile: Profile | None = None
    bands: tuple[Band, ...] = ()  # for each cell, if any has one

    def dependencies(self) -> list[Dependency]:
        """Everything that the picture is made from."""
        return [*self.inputs, *self.model.dependencies()]


@dataclass(frozen=True)
class Plan:
    loaded: LoadedRecipe
    steps: tuple[Step, ...]
    output: Output
    block: int  # the side of the squares in which the picture is delivered
    notices: tuple[str, ...]
    longest: int | None = None  # if it has been reduced
    is_overview: bool = False  # or else the reduction is exact

    @property
    def model(self) -> Model:
        return self.loaded.model

    @property
    def cells(self) -> tuple[Cell, ...]:
        return self.loaded.cells

    @property
    def picture(self) -> Stage:
        """Red, green, blue and perhaps alpha, from -1 to 1, at the output's size."""
        return self.steps[-1].stage

    @property
    def box(self) -> Box:
        return self.picture.shape.box

    @property
    def key(self) -> str:
        """It covers every value, mask, genome and plug-in that the stages depend on."""
        return self.picture.key

    @property
    def identity(self) -> str:
        """Plans with the same identity draw the same pixels. It needs the model to be here."""
        return digest(self.key, self.model.weights.prepare().hashes, renderer_hash())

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
