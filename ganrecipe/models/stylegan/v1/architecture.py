"""The structure of the first StyleGAN."""

from dataclasses import replace

from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.stage import Stage
from ganrecipe.models.family import Weights
from ganrecipe.models.registry import register_family
from ganrecipe.models.stylegan.from_constant import FromConstant
from ganrecipe.models.stylegan.v1 import layouts as kinds
from ganrecipe.models.stylegan.v1 import synthesis


@register_family
class StyleGAN(FromConstant):
    family = "StyleGAN"
    layouts = kinds.FirstTensorFlow, kinds.Genforce, kinds.FirstRosinality, kinds.NamedBlocks

    def parameters(self) -> int:
        """With the two largest maps of a cell, which are held whole to find its statistics."""
        return super().parameters() + 2 * self.pixels * self.channels[-1]

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        channels, conditions = self.channels[layer], canvas.conditions
        block = synthesis.AdaptiveBlock(canvas.features, weights, layer, conditions, channels)
        return replace(canvas, features=block)

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        return synthesis.PlainRGB(canvas.features, weights, self.colours)
