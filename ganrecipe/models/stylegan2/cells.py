"""What a cell means to StyleGAN2."""

from typing import NamedTuple

import numpy as np

from ganrecipe.errors import Invalid
from ganrecipe.geometry import Floats
from ganrecipe.specs.cells import CellSpec

_ONLY_SEEDS = "Write a seed, as 85 or {seed: 85}."


class SeedCellSpec(CellSpec):
    """A seed, or a mapping."""

    @classmethod
    def expand(cls, value: object) -> object:
        if isinstance(value, str):
            raise Invalid("This model has no classes", _ONLY_SEEDS)
        return super().expand(value)

    @classmethod
    def advise(cls, key: str) -> str:
        return f"This model has no classes. {_ONLY_SEEDS}" if key == "class" else ""


class SeedCell(NamedTuple):
    seed: int
    truncation: float
    latent: tuple[float, ...] | None = None  # if given, it is used and the seed is not

    def z(self, length: int) -> tuple[float, ...] | Floats:
        return self.latent or normal_latent(self.seed, length)


def normal_latent(seed: int, length: int) -> Floats:
    """What NVlabs' scripts draw for a seed. StyleGAN2 truncates later, after the mapping."""
    return np.random.RandomState(seed).randn(length).astype(np.float32)
