"""StyleGAN2 with skip connections, which all of its published generators have."""

from dataclasses import replace

from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.stage import Stage
from ganrecipe.models.family import Weights
from ganrecipe.models.registry import register_family
from ganrecipe.models.stylegan.from_constant import FromConstant
from ganrecipe.models.stylegan.styled import Clamp
from ganrecipe.models.stylegan.v2 import synthesis
from ganrecipe.models.stylegan.v2.layouts import Nvlabs, Rosinality, TensorFlow


@register_family
class StyleGAN2(FromConstant):
    """A layer's output is its features.

    Their colours are added to the skip path only when the next layer starts, so they are those of
    the bent features.
    """

    family = "StyleGAN2"
    layouts = Nvlabs, Rosinality, TensorFlow

    clamp: Clamp | None  # on activations and colours

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        skip = self._colours(synthesis.Skip, weights, canvas, layer - 1) if layer else None
        block = synthesis.SynthesisBlock(
            canvas.features, weights, layer, canvas.conditions, self.clamp, self.channels[layer]
        )
        return replace(canvas, features=block, skip=skip)

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        return self._colours(synthesis.FinalRGB, weights, canvas, len(self.channels) - 1)

    def _colours(
        self, kind: type[synthesis.ToRGB], weights: Weights, canvas: Canvas, layer: int
    ) -> Stage:
        features, skip, conditions = canvas.features, canvas.skip, canvas.conditions
        return kind(features, skip, weights, layer, conditions, self.clamp, self.colours)
