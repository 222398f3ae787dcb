"""The stages of the first StyleGAN."""

from functools import cached_property

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Shape
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.models.family import Weights, load_conv
from ganrecipe.models.stylegan.layers import as_pixels
from ganrecipe.models.stylegan.v1.steps import AdaptiveStep, Statistics, reads


class AdaptiveBlock(Stage):
    """Two steps, each followed by a gain and a bias that depend on the cell."""

    source: Stage
    weights: Weights
    layer: int
    conditions: Conditions
    channels: int

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape.scaled(2 if self.layer else 1, self.channels)

    @property
    def flops(self) -> float:
        doubling = self.source.shape.channels * 4 if self.layer else 0
        return 2 * self.channels * (doubling + 9 * self.channels)

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, self._boxes(box)[0])]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        [tile], (outer, middle) = tiles, self._boxes(box)
        statistics = self.weights.part(Statistics, "constant", backend)
        blend = self.conditions.over(middle, self.shape, backend, are_costly=True)
        for number, have, want in (
            (2 * self.layer, outer, middle),
            (2 * self.layer + 1, middle, box),
        ):
            step = self.weights.part(AdaptiveStep, str(number), backend)
            tile = step.activated(tile, have, want, self.shape)
            gain, bias = blend.spread(statistics.table(number, blend.group), want).unbind(-2)
            torch.addcmul(bias, tile, gain, out=tile)
        return tile

    def _boxes(self, box: Box) -> tuple[Box, Box]:
        middle = reads(2 * self.layer + 1, box, self.shape)
        return reads(2 * self.layer, middle, self.shape), middle


class PlainRGB(Stage):
    source: Stage
    weights: Weights
    colours: int

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape._replace(channels=self.colours)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return as_pixels(self.weights.part(load_conv, "colour.conv", backend)(tiles[0]))
