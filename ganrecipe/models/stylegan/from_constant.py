"""What StyleGAN and StyleGAN2 share: a learned constant, and a block for each resolution."""

import itertools
from typing import Annotated

from pydantic import Field

from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.stage import Stage
from ganrecipe.models.family import Layer, Weights
from ganrecipe.models.stylegan.layers import Constant
from ganrecipe.models.stylegan.styled import Size, Styled

Side = Annotated[int, Field(ge=1, le=64)]


class FromConstant(Styled):
    """Layer -1 is the constant, and each later one is a block, from the constant's size on."""

    channels: tuple[Size, ...] = Field(min_length=1, max_length=11)  # of each block
    size: tuple[Side, Side]  # the constant's height and width

    def layers(self) -> dict[int, Layer]:
        height, width = self.size
        blocks = {
            index: Layer(wide, width << index, None if height == width else height << index)
            for index, wide in enumerate(self.channels)
        }
        return {-1: blocks[0], **blocks}

    def parameters(self) -> int:
        pairs = itertools.pairwise((0, *self.channels))
        blocks = sum((10 * b + self.mapping[-1]) * (a + b) for a, b in pairs)
        return blocks + 3 * self.pixels + self.mapping_parameters  # with the maps of noise

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1] * 4 ** (len(self.channels) - 1)

    def start(self, weights: Weights, conditions: Conditions, wraps: tuple[bool, bool]) -> Stage:
        return Constant(weights, len(conditions.cells.all), self.size, self.channels[0], wraps)
