"""The structure of StyleGAN3, in both its -t and its -r form."""

import itertools
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from ganrecipe.geometry import Wrap
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.stage import Stage
from ganrecipe.models.family import Layer, Weights
from ganrecipe.models.registry import register_family
from ganrecipe.models.stylegan.styled import Clamp, Size, Styled
from ganrecipe.models.stylegan.v3 import synthesis
from ganrecipe.models.stylegan.v3.layouts import AliasFree
from ganrecipe.models.stylegan.v3.margins import trimmed, with_margins

Margin = Annotated[int, Field(ge=0, le=64)]
Taps = Annotated[int, Field(ge=1, le=256)]


@register_family
class StyleGAN3(Styled):
    """Layer -1 is the field of waves, and the others are NVlabs' L0, L1 and so on."""

    family = "StyleGAN3"
    layouts = (AliasFree,)

    # For each layer from -1 on: its channels, its side without the margins, and their width.
    maps: tuple[tuple[Size, Size, Margin], ...] = Field(min_length=2, max_length=64)
    # For each from 0 on: the side of its convolution, and the lengths of its two filters.
    filters: tuple[tuple[Taps, Taps, Taps], ...]
    clamp: Clamp | None
    output_scale: Clamp

    def layers(self) -> dict[int, Layer]:
        return {index - 1: Layer(wide, side) for index, (wide, side, _) in enumerate(self.maps)}

    def parameters(self) -> int:
        """With room for a tile at twice its size, which the activations work on."""
        pairs = zip(itertools.pairwise(self.maps), self.filters, strict=True)
        convs = sum(a[0] * (b[0] * (1 + f[0] ** 2) + self.mapping[-1]) for (a, b), f in pairs)
        return convs + self.mapping_parameters + 10**7

    def start(self, weights: Weights, conditions: Conditions, wraps: tuple[bool, bool]) -> Stage:
        channels, side, margin = self.maps[0]
        margins = _along(margin, wraps)
        return trimmed(
            synthesis.Waves(weights, conditions, channels, side, margins, wraps), margins
        )

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        (_, old, before), (channels, side, after) = self.maps[layer : layer + 2]
        before_each, after_each = (_along(each, canvas.frame.wraps) for each in (before, after))
        kernel, *taps = self.filters[layer]
        source, name = with_margins(canvas, before_each), str(layer)
        conv = synthesis.FullConv(
            source, weights, name, canvas.conditions, channels, kernel, before_each
        )
        filtered = synthesis.FilteredActivation(
            conv, side // old, (taps[0], taps[1]), after_each, self.clamp
        )
        return replace(canvas, features=trimmed(filtered, after_each))

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        scaling = self.clamp, self.output_scale
        return synthesis.ScaledRGB(
            canvas.features, weights, canvas.conditions, self.colours, *scaling
        )


def _along(margin: int, wraps: tuple[Wrap, Wrap]) -> tuple[int, int]:
    """Down and across. Where the map wraps, its other side takes the place of a margin."""
    return margin * (not wraps[0]), margin * (not wraps[1])
