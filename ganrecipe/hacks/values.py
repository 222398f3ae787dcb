"""Hacks on the values at each position.

Features differ greatly in size from layer to layer and from model to model. So that one amount
suits them all, amounts are measured in the standard deviation over the channels at each position.
"""

from typing import Annotated, ClassVar

from pydantic import Field

from ganrecipe.deferred import Tensor, torch
from ganrecipe.hacks.filter import Filter
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.stages import Patch, scratch
from ganrecipe.specs.settings import Number

# A true step would turn a rounding error into a blot, so that no two machines agreed.
Softness = Annotated[
    Number, Field(ge=0.001, le=1, description="The width of the ramp that stands in for a step.")
]
Amount = Annotated[Number, Field(ge=-1e6, le=1e6)]


def deviation(z: Tensor) -> Tensor:
    """The sample standard deviation over channels; `z.std` is far slower on this layout."""
    centred = torch.sub(z, z.mean(dim=1, keepdim=True), out=scratch(z))
    length = torch.linalg.vector_norm(centred, dim=1, keepdim=True)
    return (length / max(z.shape[1] - 1, 1) ** 0.5).clamp_(min=1e-20)


@register
class Multiply(Filter):
    """Multiply every feature: above 1 exaggerates, below 1 fades.

    Early, 2 or 3 gives bolder and simpler shapes. Late, it raises the contrast and the saturation.
    """

    main = "by"
    by: Number = Field(description="The factor.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.mul_(self.by)


@register
class Add(Filter):
    """Add to every feature. It is most telling on a few channels.

    On all the channels, 0.5 deepens the colours at any layer, and 1.5 bleaches the sky.
    """

    main = "amount"
    amount: Amount = Field(description="In standard deviations of the features.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.add_(self.amount * deviation(z))


@register
class Ablate(Filter):
    """Set features to zero. Confine it to some channels or a mask, or nothing is left.

    A quarter of the channels changes little early, and shows from the middle layers on.
    """

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.zero_()


@register
class Invert(Filter):
    """Change the sign of every feature.

    Early, the sky and the ground change places. Late, it makes a negative.
    """

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.neg_()


@register
class Threshold(Filter):
    """Make each feature all or nothing: a fixed value above a level, and zero below it.

    A level of 0 gives harder shapes and stronger colours, most of all in the middle layers. At a
    level of 1, little of the picture is left.
    """

    main = "level"
    has_steps: ClassVar[bool] = True
    level: Amount = Field(0, description="In standard deviations of the features.")
    softness: Softness = 0.02

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        unit = deviation(z)
        ramp = z.mul_(1 / (unit * self.softness)).add_(0.5 - self.level / self.softness)
        return ramp.clamp_(0, 1).mul_(unit)


@register
class Clamp(Filter):
    """Cut off the features that are furthest from zero.

    A limit of 1 hardly shows. At 0.6 the scene flattens, and at 0.3 only its texture is left.
    """

    main = "limit"
    limit: Amount = Field(ge=0, description="In standard deviations, on both sides of zero.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        limit = self.limit * deviation(z)
        return z.clamp_(-limit, limit)


@register
class Quantize(Filter):
    """Round each feature to a multiple of a step.

    A step of 1 hardly shows. At 2, it mottles the picture in the middle layers and flattens its
    colours at the last.
    """

    main = "step"
    has_steps: ClassVar[bool] = True
    step: Number = Field(ge=0.001, le=100, description="In standard deviations of the features.")
    softness: Softness = 0.02

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        step = self.step * deviation(z)
        below = torch.floor(z.div_(step), out=scratch(z))
        rise = z.sub_(below).sub_(0.5 - self.softness / 2).div_(self.softness).clamp_(0, 1)
        return rise.add_(below).mul_(step)
