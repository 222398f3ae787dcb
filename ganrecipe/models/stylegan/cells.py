"""What a cell means to a StyleGAN."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from ganrecipe.errors import Invalid
from ganrecipe.geometry import Floats
from ganrecipe.models.latents.offsets import Offsets
from ganrecipe.models.latents.spec import LatentCellSpec, is_picture
from ganrecipe.specs.cells import Mix

ONLY_SEEDS = "Write a seed, as 85 or {seed: 85}."


class SeedCellSpec(LatentCellSpec):
    """A seed, or a mapping."""

    inherited = "classes", *LatentCellSpec.inherited

    classes: Mix | None = Field(
        None, alias="class", description="A class, or a mapping of class to weight, used as given."
    )

    @classmethod
    def expand(cls, value: object) -> object:
        if isinstance(value, str) and value.lower().endswith((".npy", ".npz", ".pt")):
            raise Invalid("A file is not a cell", "For a saved latent, write {latent: FILE}.")
        if isinstance(value, str) and not is_picture(value):
            raise Invalid("This model has no classes with names", ONLY_SEEDS)
        return super().expand(value)


class SeedCell(NamedTuple):
    """Its w is `share` of what the mapping and the truncation make of its z, plus the offsets."""

    seed: int
    truncation: float
    latent: tuple[float, ...] | None = None  # if given, it is used and the seed is not
    classes: tuple[tuple[int, float], ...] = ()  # index and weight
    share: float = 1
    offsets: Offsets = ()

    def z(self, length: int) -> tuple[float, ...] | Floats:
        return self.latent or normal_latent(self.seed, length)


def normal_latent(seed: int, length: int) -> Floats:
    """What NVlabs' scripts draw for a seed. A StyleGAN truncates later, after the mapping."""
    return np.random.RandomState(seed).randn(length).astype(np.float32)
