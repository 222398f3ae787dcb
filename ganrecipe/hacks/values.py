"""Hacks on the values at each position."""

from pydantic import Field

from ganrecipe.deferred import Tensor, torch
from ganrecipe.hacks.base import Seeded
from ganrecipe.hacks.filter import Filter
from ganrecipe.hacks.registry import register
from ganrecipe.hacks.stages import Patch
from ganrecipe.terms.settings import Number


def spread(z: Tensor) -> Tensor:
    """The sample standard deviation over channels; `z.std` is ten times slower on this layout."""
    deviations = z - z.mean(dim=1, keepdim=True)
    length: Tensor = torch.linalg.vector_norm(deviations, dim=1, keepdim=True)
    return length / max(z.shape[1] - 1, 1) ** 0.5


@register
class Noise(Filter, Seeded):
    """Add Gaussian noise, in proportion to how much the channels differ at each position."""

    main = "amount"
    amount: Number = Field(ge=0, description="In standard deviations: 0.25 roughens, 2 dissolves.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.addcmul_(at.gaussian(), self.amount * spread(z))


@register
class Multiply(Filter):
    """Multiply every feature: above 1 exaggerates, below 1 fades."""

    main = "by"
    by: Number = Field(description="The factor.")

    def apply(self, z: Tensor, at: Patch) -> Tensor:
        return z.mul_(self.by)
