"""Strings a model's layers and a recipe's hacks into one chain of stages."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids
from ganrecipe.hacks.base import Context
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.layout import Packed
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.maps.regions import Separate
from ganrecipe.maps.resample import resized
from ganrecipe.plan.plan import LoadedRecipe, Placed, Step
from ganrecipe.plugins import blaming
from ganrecipe.recipe.fields import AttentionWindow


class Growth(NamedTuple):
    """An enlargement of the features after a layer's hacks, to meet the output's size."""

    layer: int
    by: float


class Chain:
    """A hack that cannot be applied is left out and noted in `faults`."""

    def __init__(self, loaded: LoadedRecipe) -> None:
        self.recipe, self.model = loaded.recipe, loaded.model
        self.grid, self.cells, self.hacks = loaded.grid, loaded.cells, loaded.hacks
        self.layers = self.model.architecture.layers()
        self.faults: list[Invalid] = []

    def build(self, growth: Growth | None = None) -> list[Step]:
        """The steps up to the canvas's pixels."""
        steps = []
        canvas = self._start()
        for layer in self.layers:
            canvas = self._advance(canvas, layer) if layer >= 0 else canvas
            steps.append(Step(layer, "layer", canvas.features))
            seen: Counter[str] = Counter()
            for placed in self.hacks.get(layer, []):
                name = placed.hack.name()
                seed = derive_seed(self.recipe.seed, layer, placed.hack.seed_name(), seen[name])
                seen[name] += 1
                canvas = self._bend(canvas, placed, seed)
                steps.append(Step(layer, name, canvas.features))
            if growth and growth.layer == layer:
                canvas = self._grow(canvas, growth.by)
                steps.append(Step(layer, "grow", canvas.features))
        steps.append(
            Step(None, "colour", self.model.architecture.finish(self.model.weights, canvas))
        )
        if not canvas.packed and self.grid.cells > 1:
            steps.append(Step(None, "side by side", Packed(steps[-1].stage, self.grid)))
        return steps

    def _start(self) -> Canvas:
        features = self.model.architecture.start(self.model.weights, self.cells, self.recipe.wraps)
        attention = self.recipe.attention
        return Canvas(
            features,
            Conditions(self.cells, Separate()),
            self.grid,
            self.layers[-1].side,
            attention.window if isinstance(attention, AttentionWindow) else attention,
        )

    def _advance(self, canvas: Canvas, layer: int) -> Canvas:
        try:
            canvas = self.model.architecture.advance(self.model.weights, canvas, layer)
        except Invalid as fault:
            self.faults.append(fault)
            return self._advance(replace(canvas, attention="auto"), layer)
        apart = canvas.apart and self._advance(canvas.apart, layer)  # computed only if it is read
        return replace(canvas, side=self.layers[layer].side, apart=apart)

    def _bend(self, canvas: Canvas, placed: Placed, seed: int) -> Canvas:
        own_seed = getattr(placed.hack, "seed", None)
        seed = seed if own_seed is None else own_seed
        try:
            with blaming(type(placed.hack)):
                return self._within_limits(
                    placed.hack.bend(canvas, Context(seed, self.recipe.seed))
                )
        except Invalids as error:
            self.faults += error.under(*placed.at, placed.hack.name())
            return canvas

    def _grow(self, canvas: Canvas, by: float) -> Canvas:
        shape = canvas.features.shape
        height, width = (math.ceil(axis.size * by - 1e-9) for axis in (shape.y, shape.x))
        grown = canvas.moved(lambda z: resized(z, height, width))
        growth = height / shape.y.size, width / shape.x.size
        try:
            return self._within_limits(replace(grown, growth=growth))
        except Invalids as error:
            self.faults += error.under("output", "size")
            return canvas

    def _within_limits(self, canvas: Canvas) -> Canvas:
        """Judged by the pixels that the canvas would have if nothing more were done to it."""
        scale = self.layers[max(self.layers)].side // canvas.side
        rows, columns = (1, 1) if canvas.packed else canvas.grid
        shape = canvas.features.shape
        check_size(shape.x.size * columns * scale, shape.y.size * rows * scale)
        return canvas


def check_size(width: int, height: int) -> None:
    if max(width, height) > limits.SIDE or width * height > limits.PIXELS:
        raise Invalid(
            f"This makes the canvas {width}×{height} pixels",
            f"Keep it within {limits.SIDE:,} a side and {limits.PIXELS:,} in all.",
        )
