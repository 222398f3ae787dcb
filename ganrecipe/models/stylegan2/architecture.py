"""StyleGAN2 with skip connections, which all of its published generators have."""

import itertools
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field

from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.stage import Stage
from ganrecipe.models.checkpoints.checkpoint import Checkpoint, Tensors
from ganrecipe.models.family import Architecture, CellContext, Description, Layer, Weights
from ganrecipe.models.registry import register_family
from ganrecipe.models.stylegan2 import layouts, synthesis
from ganrecipe.models.stylegan2.cells import SeedCell, SeedCellSpec
from ganrecipe.specs.easing import slerp

Size = Annotated[int, Field(ge=1, le=4096)]


@register_family
class StyleGAN2(Architecture):
    """Layer -1 is the constant, and each later one is a resolution block, from 4×4 on.

    A layer's output is its features. Their colours are added to the skip path only when the next
    layer starts, so they are those of the bent features.
    """

    family = "StyleGAN2"
    cell_spec = SeedCellSpec
    extra_keys = "latent_avg", "conv_clamp"

    channels: tuple[Size, ...] = Field(min_length=1, max_length=11)  # of each block
    mapping: tuple[Size, ...] = Field(min_length=2, max_length=33)  # the widths from z to w
    clamp: Annotated[float, Field(gt=0, lt=1e30)] | None  # on activations and colours
    mapping_rate: float = Field(gt=0, le=1000)  # the factor on the mapping's stored weights

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        return layouts.layout_of(checkpoint) is not None

    @classmethod
    def convert(cls, checkpoint: Checkpoint) -> tuple[Self, Tensors]:
        layout = layouts.layout_of(checkpoint)
        assert layout
        self = cls.model_validate(layout.settings())
        return self, layout.fold(self.mapping_rate)

    def layers(self) -> dict[int, Layer]:
        blocks = {index: Layer(wide, 4 << index) for index, wide in enumerate(self.channels)}
        return {-1: blocks[0], **blocks}

    def cell(self, spec: SeedCellSpec, context: CellContext) -> SeedCell:
        return SeedCell(context.seed, context.truncation)

    def between(self, start: SeedCell, stop: SeedCell, fraction: float) -> SeedCell:
        latent = slerp(start.z(self.mapping[0]), stop.z(self.mapping[0]), fraction)
        truncation = start.truncation + fraction * (stop.truncation - start.truncation)
        return SeedCell(start.seed, truncation, latent)

    def describe(self, cell: SeedCell) -> Description:
        return Description(None if cell.latent else cell.seed, cell.truncation)

    def parameters(self) -> int:
        pairs = itertools.pairwise((0, *self.channels))
        blocks = sum((10 * b + self.mapping[-1]) * (a + b) for a, b in pairs)
        noise = 3 * (2 << len(self.channels)) ** 2
        return blocks + noise + sum(a * b for a, b in itertools.pairwise(self.mapping))

    def start(self, weights: Weights, conditions: Conditions, wraps: tuple[bool, bool]) -> Stage:
        return synthesis.Constant(weights, len(conditions.cells.all), self.channels[0], wraps)

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        features, conditions, skip = canvas.features, canvas.conditions, None
        if layer > 0:
            skip = synthesis.Skip(features, canvas.skip, weights, layer - 1, conditions, self.clamp)
        channels = self.channels[layer]
        block = synthesis.SynthesisBlock(features, weights, layer, conditions, self.clamp, channels)
        return replace(canvas, features=block, skip=skip)

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        last = len(self.channels) - 1
        features, skip = canvas.features, canvas.skip
        return synthesis.FinalRGB(features, skip, weights, last, canvas.conditions, self.clamp)
