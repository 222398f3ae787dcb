"""The latent vector of a cell."""

from statistics import NormalDist

import numpy as np

from ganrecipe.geometry import Floats
from ganrecipe.maps.conditions import Cell


def truncated_latent(cell: Cell, length: int) -> Floats:
    """What `truncated_noise_sample` of pytorch-pretrained-biggan draws, without importing scipy.

    NumPy has promised never to change the stream of RandomState.
    """
    normal = NormalDist()
    tail = normal.cdf(-2)
    levels = tail + (1 - 2 * tail) * np.random.RandomState(cell.seed).uniform(size=length)
    return cell.truncation * np.array([normal.inv_cdf(level) for level in levels], np.float32)


def normal_latent(seed: int, length: int) -> Floats:
    """What NVlabs' scripts draw for a seed. StyleGAN2 truncates later, after the mapping."""
    return np.random.RandomState(seed).randn(length).astype(np.float32)
