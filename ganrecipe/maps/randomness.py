"""Random numbers that are a function of a seed and a position, and of nothing else.

They come from integer hashes written out here, so no library's generator, and no order of asking,
can change a picture. Changing anything in this file changes users' pictures.
"""

import hashlib
from functools import cache
from typing import Literal

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.maps.backend import Backend
from ganrecipe.maps.geometry import Floats, Ints

Distribution = Literal["uniform", "gaussian"]

_STARTS = 1 << 18  # a megabyte of draws, which stays in the processor's cache


def derive_seed(*parts: int | str) -> int:
    """A 32-bit seed that stands for these values."""
    return int.from_bytes(hashlib.sha256("/".join(map(str, parts)).encode()).digest()[:4], "big")


def hashed(seed: int, *coordinates: Ints) -> Ints:
    """A 32-bit hash for each point. The coordinates broadcast against each other."""
    state = _scramble(np.array([seed], dtype=np.uint32))
    for coordinate in coordinates:
        state = _scramble(state + _scramble(coordinate.astype(np.uint32) ^ np.uint32(0x9E3779B9)))
    return state


def uniform(seed: int, *coordinates: Ints) -> Floats:
    """A number strictly between 0 and 1 for each point, exact in float32."""
    return ((hashed(seed, *coordinates) >> 9) + 0.5) / (1 << 23)


def field(
    kind: Distribution, seed: int, y: Ints, x: Ints, channels: int, backend: Backend
) -> Tensor:
    """A draw for each channel of each point: [*points, channels].

    Hashing every element would cost more than a layer of the model. So a position's hash picks a
    start in a fixed run of draws, and its channels take the draws from there on.
    """
    starts = (hashed(seed, y, x) % _STARTS).astype(np.int64)
    runs = _draws(kind, channels, backend).unfold(0, channels, 1)
    return runs.index_select(0, backend.indices(starts.ravel())).unflatten(0, starts.shape)


@cache
def _draws(kind: Distribution, channels: int, backend: Backend) -> Tensor:
    draws = torch.from_numpy(uniform(0, np.arange(_STARTS + channels)))
    return backend.tensor(torch.special.ndtri(draws) if kind == "gaussian" else draws)


def _scramble(state: Ints) -> Ints:
    """MurmurHash3's finaliser: each bit in changes about half of the bits out."""
    state = (state ^ (state >> 16)) * np.uint32(0x85EBCA6B)
    state = (state ^ (state >> 13)) * np.uint32(0xC2B2AE35)
    return state ^ (state >> 16)
