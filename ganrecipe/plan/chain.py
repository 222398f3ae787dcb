"""Strings a model's layers and a recipe's hacks into one chain of stages."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids
from ganrecipe.geometry import HALF_DROP
from ganrecipe.hacks.base import Context
from ganrecipe.hacks.packing import Pack
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Cells, Conditions
from ganrecipe.maps.growth import Scattered, with_detail
from ganrecipe.maps.half_drop import half_dropped
from ganrecipe.maps.masks import Paper
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.maps.regions import Separate
from ganrecipe.maps.resample import resized
from ganrecipe.maps.residuals import WithResiduals, by_layer
from ganrecipe.plan.plan import LoadedRecipe, Placed, Step
from ganrecipe.plugins import blaming
from ganrecipe.recipe.fields import AttentionWindow


class Growth(NamedTuple):
    """An enlargement of the features, to meet the output's size."""

    by: dict[int, float]  # after the hacks of these layers: the whole factor by then
    scatters: bool  # or else it stretches


class Chain:
    """A hack that cannot be applied is left out and noted in `faults`."""

    def __init__(self, loaded: LoadedRecipe) -> None:
        self.recipe, self.model = loaded.recipe, loaded.model
        self.grid, self.cells, self.hacks = loaded.grid, Cells(loaded.cells), loaded.hacks
        self.layers = self.model.architecture.layers()
        self.side = self.layers[max(self.layers)].side
        self.residuals = by_layer(loaded.residuals)
        self.bands = loaded.bands
        self.paper: Paper | None = None
        self.faults: list[Invalid] = []
        # Of the last build, the canvas after each layer, and the same without a scattering growth.
        self.canvases: dict[int, tuple[Canvas, Canvas | None]] = {}

    def build(self, growth: Growth | None = None) -> list[Step]:
        """The steps up to the canvas's pixels."""
        steps: list[Step] = []
        canvas, small = self._start(), None  # `small` is the canvas as it would be without growth
        for layer in self.layers:
            canvas = self._run(canvas, layer, steps)
            small = small and self._run(small, layer, [])
            if growth and layer in growth.by:
                small = small or (canvas if growth.scatters else None)
                canvas = self._grow(canvas, growth, layer)
                steps.append(Step(layer, "grow", canvas.features))
            self.canvases[layer] = canvas, small
        finish = partial(self.model.architecture.finish, self.model.weights)
        steps.append(Step(None, "colour", finish(canvas)))
        if small:
            steps.append(Step(None, "keep shapes", with_detail(finish(small), steps[-1].stage)))
        if not canvas.packed and (self.grid.cells > 1 or canvas.bands):
            steps.append(Step(None, "side by side", Pack.laid_out(steps[-1].stage, canvas)))
            if self.recipe.wrap == HALF_DROP:
                remedy = "Add `1: [fuse]` under `hacks`."
                self.faults.append(Invalid("A half-drop needs joined cells", remedy, ("wrap",)))
        return steps

    def _run(self, canvas: Canvas, layer: int, steps: list[Step]) -> Canvas:
        """The canvas after a layer and its hacks, which are added to `steps`."""
        canvas = self.advance(canvas, layer) if layer >= 0 else canvas
        canvas = self._dropped(canvas) if layer < 0 else canvas
        steps.append(Step(layer, "layer", canvas.features))
        seen: Counter[str] = Counter()
        for placed in self.hacks.get(layer, []):
            name = placed.hack.seed_name()
            canvas = self._bend(
                canvas, placed, derive_seed(self.recipe.seed, layer, name, seen[name])
            )
            seen[name] += 1
            steps.append(Step(layer, placed.hack.name(), canvas.features))
        return canvas

    def _start(self) -> Canvas:
        conditions = Conditions(self.cells, Separate())
        features = self.model.architecture.start(self.model.weights, conditions, self.recipe.wraps)
        attention = self.recipe.attention
        return Canvas(
            features,
            conditions,
            self.grid,
            self.layers[-1].side,
            attention.window if isinstance(attention, AttentionWindow) else attention,
            unmoved=features,
            pending=self.residuals,
            bands=self.bands,
        )

    def advance(self, canvas: Canvas, layer: int) -> Canvas:
        try:
            canvas = self.model.architecture.advance(self.model.weights, canvas, layer)
        except Invalid as fault:
            self.faults.append(fault)
            return self.advance(replace(canvas, attention="auto"), layer)
        apart = canvas.apart and self.advance(canvas.apart, layer)  # computed only if it is read
        canvas = replace(canvas, side=self.layers[layer].side, apart=apart, unmoved=canvas.features)
        return self._with_residuals(canvas, layer) if layer in canvas.pending else canvas

    def _with_residuals(self, canvas: Canvas, layer: int) -> Canvas:
        """At the first layer that has any, every cell takes the shape of the fitted pictures."""
        pending = dict(canvas.pending)
        residuals, positions = pending.pop(layer)
        first, usual, shape = residuals[0], self.layers[layer], canvas.features.shape
        height = round(shape.y.size * first.height / (usual.height or usual.side))
        width = round(shape.x.size * first.width / usual.side)
        if layer == min(self.residuals) and (height, width) != (shape.y.size, shape.x.size):
            canvas = canvas.moved(lambda z: resized(z, height, width))
        features = WithResiduals(canvas.features, residuals, positions)
        return replace(canvas, features=features, pending=pending)

    def _bend(self, canvas: Canvas, placed: Placed, seed: int) -> Canvas:
        own_seed = getattr(placed.hack, "seed", None)
        seed = seed if own_seed is None else own_seed
        try:
            with blaming(type(placed.hack)):
                bent = placed.hack.bend(canvas, Context(seed, self.recipe.seed, self.paper))
            is_reframed = bent.features.shape != canvas.features.shape
            return self._within_limits(self._dropped(bent) if is_reframed else bent)
        except Invalids as error:
            self.faults += error.under(*placed.at, placed.hack.name())
            return canvas

    def _dropped(self, canvas: Canvas) -> Canvas:
        """A half-drop is made when there is a single map, and again when that changes shape."""
        is_due = self.recipe.wrap == HALF_DROP and canvas.features.shape.maps == 1
        return half_dropped(canvas) if is_due else canvas

    def _grow(self, canvas: Canvas, growth: Growth, layer: int) -> Canvas:
        shape = canvas.features.shape
        y, x = shape.y.size / canvas.growth[0], shape.x.size / canvas.growth[1]  # without growth
        height, width = (math.ceil(size * growth.by[layer] - 1e-9) for size in (y, x))
        height += height % 2 if shape.x.wraps == HALF_DROP else 0
        seed = derive_seed(self.recipe.seed, layer, "grow")
        enlarge = partial(Scattered, seed=seed) if growth.scatters else resized
        grown = canvas.moved(lambda z: enlarge(z, height, width))
        try:
            return self._within_limits(replace(grown, growth=(height / y, width / x)))
        except Invalids as error:
            self.faults += error.under("output", "size")
            return canvas

    def _within_limits(self, canvas: Canvas) -> Canvas:
        """Judged by the pixels that the canvas would have if nothing more were done to it."""
        scale = self.side // canvas.side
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
