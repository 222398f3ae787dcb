"""Random numbers that are a function of a seed and a position, and of nothing else.

They come from integer hashes written out here, so no library's generator, and no order of asking,
can change a picture. Changing anything in this file changes users' pictures.
"""

import hashlib
import math
from functools import cache
from typing import Any, Literal, TypeVar

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import HALF_DROP, Frame, Ints, Wrap
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.points import dropped_share

Distribution = Literal["uniform", "gaussian"]
Whole = TypeVar("Whole", Ints, Tensor)

_LOW = (1 << 32) - 1
_STARTS = 1 << 18  # a megabyte of draws, which stays in the processor's cache


def derive_seed(*parts: int | str) -> int:
    """A 32-bit seed that stands for these values."""
    return int.from_bytes(hashlib.sha256("/".join(map(str, parts)).encode()).digest()[:4], "big")


def phases(seed: int, phase: float) -> list[tuple[int, float]]:
    """Seeds and weights whose sum of fields goes round a circle, at a constant strength."""
    angle = 2 * math.pi * (phase % 1)
    both = [(seed, math.cos(angle)), (derive_seed(seed, "phase"), math.sin(angle))]
    return both if angle else both[:1]


def hashed(seed: int, *coordinates: Whole) -> Whole:
    """A 32-bit hash for each point. The coordinates have 64 bits, and broadcast together."""
    state = _scramble(seed)
    for coordinate in coordinates:
        state = _scramble(state + _scramble(coordinate ^ 0x9E3779B9))
    return state


def uniform(seed: int, *coordinates: Tensor) -> Tensor:
    """A number strictly between 0 and 1 for each point, exact in float32."""
    return ((hashed(seed, *coordinates) >> 9).float() + 0.5) / (1 << 23)


def field(
    kind: Distribution, seed: int, y: Tensor, x: Tensor, channels: int, backend: Backend
) -> Tensor:
    """A draw for each channel of each point: [*points, channels].

    Hashing every element would cost more than a layer of the model. So a position's hash picks a
    start in a fixed run of draws, and its channels take the draws from there on.
    """
    pick = _elements if backend.is_gpu else _runs
    return pick(_draws(kind, channels, backend), hashed(seed, y, x) & (_STARTS - 1), channels)


def _runs(draws: Tensor, starts: Tensor, channels: int) -> Tensor:
    out = pool.empty((*starts.shape, channels), like=draws)
    torch.index_select(draws.unfold(0, channels, 1), 0, starts.flatten(), out=out.flatten(0, -2))
    return out


def _elements(draws: Tensor, starts: Tensor, channels: int) -> Tensor:
    """The same, without a view whose rows overlap, which Apple's GPU refuses."""
    index = starts.int()[..., None] + torch.arange(channels, dtype=torch.int32, device=draws.device)
    return draws.index_select(0, index.flatten()).view(index.shape)


def smooth_noise(seed: int, y: Tensor, x: Tensor, frame: Frame, scale: float) -> Tensor:
    """Hills and hollows `scale` cells apart, always within ±2, at fractions y and x of a map.

    It is a cubic B-spline through random values on a lattice, which repeats where the map wraps.
    """
    if frame.wraps[1] == HALF_DROP:
        plain = frame._replace(wraps=(True, True))
        own, other = (smooth_noise(seed, at, x, plain, scale) for at in (y, y + 0.5))
        return own + (other - own) * dropped_share(x, frame.width)
    rows, down = spline(y, frame.height / scale, frame.wraps[0])
    columns, across = spline(x, frame.width / scale, frame.wraps[1])
    if y.is_cpu and y.shape[-1] == x.shape[-2] == 1:  # points in rows and columns share their knots
        (rows, down), (columns, across) = _merged(rows, down), _merged(columns, across)
        values = knot_values(seed, rows[:, None], columns).to(y.dtype)
        return down[..., 0, :] @ values @ across[..., 0, :, :].mT
    values = knot_values(seed, rows[..., :, None], columns[..., None, :])
    return ((values * across[..., None, :]).sum(-1) * down).sum(-1)


def knot_values(seed: int, rows: Tensor, columns: Tensor) -> Tensor:
    return 4 * uniform(seed, rows, columns) - 2


def spline(at: Tensor, knots: float, wraps: Wrap) -> tuple[Tensor, Tensor]:
    """The four knots around each point, and their weights: both [*points, 4]."""
    period = max(2, round(knots))
    at = at[..., None] * (period if wraps else knots)
    near = at.floor() + torch.arange(-1, 3, device=at.device)
    distance = (at - near).abs_()
    weights = ((2 - distance) ** 3 - 4 * (1 - distance).clamp_(min=0) ** 3) / 6
    return near.long() % period if wraps else near.long(), weights


def _merged(knots: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Each knot once, and every point's weight for it: [knots] and [*points, knots]."""
    different, index = knots.unique(return_inverse=True)
    dense = weights.new_zeros(*weights.shape[:-1], len(different))
    return different, dense.scatter_add_(-1, index, weights)


@cache
def _draws(kind: Distribution, channels: int, backend: Backend) -> Tensor:
    draws = uniform(0, torch.arange(_STARTS + channels)).double()
    return backend.tensor(torch.special.ndtri(draws) if kind == "gaussian" else draws)


def _scramble(state: Any) -> Any:
    """MurmurHash3's finaliser: each bit in changes about half of the low 32 bits out."""
    state = state & _LOW
    state = (state ^ (state >> 16)) * 0x85EBCA6B & _LOW
    state = (state ^ (state >> 13)) * 0xC2B2AE35 & _LOW
    return state ^ (state >> 16)
