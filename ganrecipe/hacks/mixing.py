"""Hacks that stir in chance, or another cell."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from ganrecipe.deferred import Tensor, torch
from ganrecipe.hacks.base import Context, check_cell
from ganrecipe.hacks.filter import Filter
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.selective import Selective, Strength
from ganrecipe.hacks.stages import Patch, scratch
from ganrecipe.hacks.values import deviation
from ganrecipe.kernels.tiles import channels_last
from ganrecipe.maps import randomness
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.layout import Picked
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Stage
from ganrecipe.specs.settings import Fraction, Index, Number, Phase


@register
class Noise(Filter):
    """Add Gaussian noise.

    It shows at every layer, as coarse blotches early and as grain late. From about 0.5 on, a
    model's shortcuts can carry it into the picture as coloured squares. To move the shapes without
    those, confine it to the upper half of the layer's channels, as in `channels: 96..191` at layer
    2 of vista-128.
    """

    main = "amount"
    amount: Number = Field(ge=0, description="Its size, in standard deviations of the features.")
    phase: Phase = 0

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        amount = self.amount * deviation(z)
        for seed, weight in randomness.phases(at.seed, self.phase):
            z.addcmul_(at._replace(seed=seed).gaussian(), amount, value=weight)
        return z


@register
class Dropout(Filter):
    """Set features to zero at random, each on its own.

    Early, 0.3 breaks up the outlines. In the middle layers it turns surfaces into a rough texture,
    and late it greys the picture.
    """

    main = "amount"
    amount: Fraction = Field(description="The share that is dropped.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.mul_(at.uniform().ge_(self.amount))


@register
class Shuffle(Filter):
    """Swap channels at random. With `channels`, those are swapped among themselves.

    A quarter of the channels is enough. Early that rebuilds the ground, and from the middle layers
    on it gives false colours.
    """

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        order = np.arange(z.shape[1])
        chosen = order if at.channels is None else np.array(at.channels, dtype=int)
        ranks = randomness.hashed(randomness.derive_seed(at.seed, "order"), chosen)
        order[chosen] = chosen[np.argsort(ranks, kind="stable")]
        out = scratch(z)
        index = at.backend.constant(tuple(order.tolist()), torch.int64).expand_as(channels_last(z))
        torch.gather(channels_last(z), 3, index, out=channels_last(out))
        return out


@register
class Blend(Selective):
    """Mix in another cell's features.

    After a pack, they are those of that cell drawn on alone, stretched over the canvas.

    It works at every layer: early the scenes merge, and late they make a double exposure.
    """

    main = "cell"
    cell: Index = Field(description="A cell of the grid, counted row by row from 0.")
    strength: Strength = 0.5

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        check_cell(self.cell, canvas)
        maps, y, x, _ = canvas.features.shape

        def borrowed(cells: Stage) -> Stage:
            return resized(Picked(cells, self.cell, maps), y.size, x.size)

        other = (canvas.apart or canvas).moved(borrowed)
        return replace(canvas, features=other.features, skip=other.skip)
