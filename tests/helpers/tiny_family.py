"""A whole model family in a few lines: it paints each cell in a colour, and shades it."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import torch

import ganrecipe
from ganrecipe.geometry import Axis, Shape
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Stage
from ganrecipe.models.family import Architecture, Description, Layer, Weights, load_conv
from ganrecipe.specs.cells import CellSpec

HUES = {"red": 0, "green": 1, "blue": 2}


class HueSpec(CellSpec):
    """A hue, or a mapping."""

    main = "hue"
    inherited = ("hue",)
    hue: Literal["red", "green", "blue"] | None = None


class HueCell(NamedTuple):
    tint: tuple[float, ...]


class Start(Stage):
    weights: Weights
    cells: int
    wraps: tuple[bool, bool]

    @cached_property
    def shape(self):
        return Shape(self.cells, Axis(4, self.wraps[0]), Axis(4, self.wraps[1]), 3)

    def compute(self, box, tiles, backend):
        pattern = self.weights.read("start", backend)["pattern"]  # [4, 4, 3]
        return pattern.repeat(self.cells, 1, 1, 1)[box.within(self.shape.box)]


class Tinted(Stage):
    source: Stage
    weights: Weights
    conditions: Conditions

    def compute(self, box, tiles, backend):
        mixer = self.weights.part(Mixer, "mix", backend)
        blend = self.conditions.over(box, self.shape, backend)
        return mixer.conv(tiles[0]) + blend.spread(blend.group.once(mixer.tints), box)


class Mixer:
    def __init__(self, weights, prefix, backend):
        self.conv, self.backend = load_conv(weights, prefix, backend), backend

    def tints(self, group):
        return self.backend.tensor(torch.tensor([cell.tint for cell in group.cells]))


@ganrecipe.register_family
class Hues(Architecture):
    family = "Hues"
    cell_spec = HueSpec

    @classmethod
    def recognises(cls, checkpoint):
        return "hues.pattern" in checkpoint.tensors

    @classmethod
    def convert(cls, checkpoint):
        checkpoint.require({"hues.pattern": (4, 4, 3), "hues.mix": (3, 3)})
        pattern, mix = (checkpoint.tensors[f"hues.{name}"] for name in ("pattern", "mix"))
        return cls(), {"start.pattern": pattern, "mix.weight": mix}

    def cell(self, spec, context):
        return HueCell(tuple(context.truncation * (HUES.get(spec.hue) == n) for n in range(3)))

    def between(self, start, stop, fraction):
        pairs = zip(start.tint, stop.tint, strict=True)
        return HueCell(tuple(a + fraction * (b - a) for a, b in pairs))

    def describe(self, cell):
        return Description(None, max(cell.tint), f"tint {cell.tint}")

    def layers(self):
        return {-1: Layer(3, 4), 0: Layer(3, 32)}

    def parameters(self):
        return 57

    def start(self, weights, conditions, wraps):
        return Start(weights, len(conditions.cells.all), wraps)

    def advance(self, weights, canvas, layer):
        _, y, x, _ = canvas.features.shape
        larger = resized(canvas.features, 8 * y.size, 8 * x.size)
        return replace(canvas, features=Tinted(larger, weights, canvas.conditions))

    def finish(self, weights, canvas):
        return canvas.features
