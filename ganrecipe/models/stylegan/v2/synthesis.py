"""The stages of StyleGAN2: its features, and the colours that skip past them."""

from functools import cached_property

from ganrecipe.deferred import F, Tensor
from ganrecipe.geometry import Box, Shape
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import channels_first, channels_last, reframed
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.models.family import Weights
from ganrecipe.models.stylegan.layers import ToColour, as_pixels, clamped
from ganrecipe.models.stylegan.v2.styles import DoublingStyledConv, StyledConv


class SynthesisBlock(Stage):
    """Two styled convolutions, of which the first doubles the size. Layer 0 has only the second."""

    source: Stage
    weights: Weights
    layer: int
    conditions: Conditions
    clamp: float | None
    channels: int

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape.scaled(2 if self.layer else 1, self.channels)

    @property
    def flops(self) -> float:
        doubling = self.source.shape.channels / 4 if self.layer else 0
        return 18 * self.channels * (doubling + self.channels)

    def needs(self, box: Box) -> list[Need]:
        middle = self.shape.clip(box.grown(1))
        outer = middle.grown(2).halved() if self.layer else middle
        return [Need(self.source, self.source.shape.clip(outer))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        [tile], [need] = tiles, self.needs(box)
        middle = self.conditions.over(self.shape.clip(box.grown(1)), self.shape, backend)
        if self.layer:
            first = self.weights.part(DoublingStyledConv, f"{self.layer}.first", backend)
            outer = self.conditions.over(need.box, self.source.shape, backend)
            tile = clamped(first(tile, outer, middle, self.shape), self.clamp)
        second = self.weights.part(StyledConv, f"{self.layer}.second", backend)
        inner = self.conditions.over(box, self.shape, backend)
        return clamped(second(tile, middle, inner, self.shape), self.clamp)


class ToRGB(Stage):
    """The skip path with the colours of a layer's features added."""

    features: Stage
    skip: Stage | None
    weights: Weights
    layer: int
    conditions: Conditions
    clamp: float | None
    colours: int

    @cached_property
    def shape(self) -> Shape:
        return self.features.shape._replace(channels=self.colours)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        blend = self.conditions.over(box, self.features.shape, backend)
        to_colour = self.weights.part(ToColour, f"{self.layer}.colour", backend)
        colours = clamped(to_colour(tiles[0], blend), self.clamp)
        return colours.add_(tiles[1]) if self.skip else colours


class Skip(ToRGB):
    """Those colours at twice the size, for the next layer.

    As a stage of its own, with three channels, the enlargement would get vast tiles, and all the
    features under one would have to be computed at once.
    """

    @cached_property
    def shape(self) -> Shape:
        return self.features.shape.scaled(2, self.colours)

    def needs(self, box: Box) -> list[Need]:
        return super().needs(self.features.shape.clip(box.grown(1).halved()))

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        have, coarse = self.needs(box)[0].box, box.grown(1).halved()
        # StyleGAN2's filter is bilinear interpolation with zeros past the edges.
        colours = reframed(super().compute(have, tiles, backend), have, coarse)
        enlarged = F.interpolate(channels_first(colours), scale_factor=2, mode="bilinear")
        return reframed(channels_last(enlarged), coarse.doubled(), box)


class FinalRGB(ToRGB):
    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return as_pixels(super().compute(box, tiles, backend))
