"""Hacks on the values at each position.

Amounts are in spreads: the standard deviation over the channels at that position. Features differ
greatly in size from layer to layer and model to model, and in this unit a value suits them all.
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


def spread(z: Tensor) -> Tensor:
    """The sample standard deviation over channels; `z.std` is far slower on this layout."""
    deviations = torch.sub(z, z.mean(dim=1, keepdim=True), out=scratch(z))
    length = torch.linalg.vector_norm(deviations, dim=1, keepdim=True)
    return (length / max(z.shape[1] - 1, 1) ** 0.5).clamp_(min=1e-20)


@register
class Multiply(Filter):
    """Multiply every feature: above 1 exaggerates, below 1 fades."""

    main = "by"
    by: Number = Field(description="The factor.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.mul_(self.by)


@register
class Add(Filter):
    """Add to every feature. It is most telling on a few channels."""

    main = "amount"
    amount: Amount = Field(description="In spreads.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.add_(self.amount * spread(z))


@register
class Ablate(Filter):
    """Set features to zero. Confine it to some channels or a mask, or nothing is left."""

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.zero_()


@register
class Invert(Filter):
    """Change the sign of every feature."""

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.neg_()


@register
class Threshold(Filter):
    """Make each feature all or nothing: one spread above a level, and zero below it."""

    main = "level"
    has_steps: ClassVar[bool] = True
    level: Amount = Field(0, description="In spreads.")
    softness: Softness = 0.02

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        unit = spread(z)
        ramp = z.mul_(1 / (unit * self.softness)).add_(0.5 - self.level / self.softness)
        return ramp.clamp_(0, 1).mul_(unit)


@register
class Clamp(Filter):
    """Cut off the features that are furthest from zero."""

    main = "limit"
    limit: Amount = Field(ge=0, description="In spreads, on both sides of zero.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        limit = self.limit * spread(z)
        return z.clamp_(-limit, limit)


@register
class Quantize(Filter):
    """Round each feature to a multiple of a step."""

    main = "step"
    has_steps: ClassVar[bool] = True
    step: Number = Field(ge=0.001, le=100, description="In spreads.")
    softness: Softness = 0.02

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        step = self.step * spread(z)
        below = torch.floor(z.div_(step), out=scratch(z))
        rise = z.sub_(below).sub_(0.5 - self.softness / 2).div_(self.softness).clamp_(0, 1)
        return rise.add_(below).mul_(step)
