"""Random numbers that are a function of a seed and a position, and of nothing else.

They come from integer hashes written out here, so no library's generator, and no order of asking,
can change a picture. Changing anything in this file changes users' pictures.
"""

import hashlib
import math
from functools import cache
from typing import Literal

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Floats, Frame, Ints
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend

Distribution = Literal["uniform", "gaussian"]

_STARTS = 1 << 18  # a megabyte of draws, which stays in the processor's cache


def derive_seed(*parts: int | str) -> int:
    """A 32-bit seed that stands for these values."""
    return int.from_bytes(hashlib.sha256("/".join(map(str, parts)).encode()).digest()[:4], "big")


def phases(seed: int, phase: float) -> list[tuple[int, float]]:
    """Seeds and weights whose sum of fields goes round a circle, at a constant strength."""
    angle = 2 * math.pi * (phase % 1)
    both = [(seed, math.cos(angle)), (derive_seed(seed, "phase"), math.sin(angle))]
    return both if angle else both[:1]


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
    pick = _runs if backend.is_cpu else _elements
    return pick(_draws(kind, channels, backend), backend.indices(starts), channels)


def _runs(draws: Tensor, starts: Tensor, channels: int) -> Tensor:
    out = pool.empty((*starts.shape, channels), like=draws)
    torch.index_select(draws.unfold(0, channels, 1), 0, starts.flatten(), out=out.flatten(0, -2))
    return out


def _elements(draws: Tensor, starts: Tensor, channels: int) -> Tensor:
    """The same, without a view whose rows overlap, which Apple's GPU refuses."""
    index = starts.int()[..., None] + torch.arange(channels, dtype=torch.int32, device=draws.device)
    return draws.index_select(0, index.flatten()).view(index.shape)


def smooth_noise(seed: int, y: Floats, x: Floats, frame: Frame, scale: float) -> Floats:
    """Hills and hollows `scale` cells apart, mostly within ±1, at fractions y and x of a map.

    It is a cubic B-spline through random values on a lattice, which repeats where the map wraps.
    """
    rows, down = _spline(y, frame.height / scale, frame.wraps[0])
    columns, across = _spline(x, frame.width / scale, frame.wraps[1])
    return np.einsum("...j,...j", down @ (4 * uniform(seed, rows[:, None], columns) - 2), across)


def _spline(at: Floats, knots: float, wraps: bool) -> tuple[Ints, Floats]:
    """The knots near these points, and their weights: [*points, knots]."""
    period = max(2, round(knots))
    at = at * (period if wraps else knots)
    near = np.unique(np.unique(np.floor(at)).astype(int)[:, None] + np.arange(-1, 3))
    distance = np.abs(at[..., None] - near)
    outer, inner = (2 - distance).clip(0), (1 - distance).clip(0)
    return near % period if wraps else near, (outer * outer * outer - 4 * inner * inner * inner) / 6


@cache
def _draws(kind: Distribution, channels: int, backend: Backend) -> Tensor:
    draws = torch.from_numpy(uniform(0, np.arange(_STARTS + channels)))
    return backend.tensor(torch.special.ndtri(draws) if kind == "gaussian" else draws)


def _scramble(state: Ints) -> Ints:
    """MurmurHash3's finaliser: each bit in changes about half of the bits out."""
    state = (state ^ (state >> 16)) * np.uint32(0x85EBCA6B)
    state = (state ^ (state >> 13)) * np.uint32(0xC2B2AE35)
    return state ^ (state >> 16)
