"""How a value travels from one key to the next."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ganrecipe.geometry import Floats

Ease = Annotated[
    Literal["smooth", "linear", "in", "out"],
    Field(description="smooth starts and stops gently; in starts gently; out stops gently."),
]

_CURVES: dict[str, Callable[[float], float]] = {
    "smooth": lambda x: x * x * (3 - 2 * x),
    "linear": lambda x: x,
    "in": lambda x: x * x,
    "out": lambda x: x * (2 - x),
}


def evenly(count: int, loops: bool) -> list[float]:
    """Times from 0 to 1 for this many keys. A loop leaves time to get back to the first."""
    return [index / max(1, count if loops else count - 1) for index in range(count)]


def between(times: Sequence[float], t: float, loops: bool, ease: Ease) -> tuple[int, int, float]:
    """The keys before and after `t`, and how far it has come from one to the other."""
    t = t % 1 if loops else t
    after = bisect_right(times, t)
    if 0 < after < len(times):
        start, stop = times[after - 1], times[after]
    elif loops:
        start, stop = (times[-1], times[0] + 1) if after else (times[-1] - 1, times[0])
    else:
        return max(after - 1, 0), max(after - 1, 0), 0
    fraction = _CURVES[ease]((t - start) / (stop - start))
    return (after - 1) % len(times), after % len(times), fraction


def mixed_weights(
    start: Iterable[tuple[int, float]], stop: Iterable[tuple[int, float]], fraction: float
) -> tuple[tuple[int, float], ...]:
    """The weights of classes, by their numbers, part of the way from one mix to another."""
    weights: dict[int, float] = defaultdict(float)
    for mix, share in (start, 1 - fraction), (stop, fraction):
        for number, weight in mix:
            weights[number] += share * weight
    return tuple(sorted(weights.items()))


def slerp(
    start: Sequence[float] | Floats, stop: Sequence[float] | Floats, fraction: float
) -> tuple[float, ...]:
    """A latent on the great circle. A straight line passes near the origin, where all is bland."""
    a, b = np.array(start, float), np.array(stop, float)
    first, last = np.linalg.norm(a), np.linalg.norm(b)
    angle = np.arccos(np.clip(a @ b / (first * last + 1e-30), -1, 1))
    if min(first, last) == 0 or np.sin(angle) < 1e-4:
        return tuple((a + fraction * (b - a)).tolist())
    way = np.sin((1 - fraction) * angle) * a / first + np.sin(fraction * angle) * b / last
    return tuple((way / np.sin(angle) * (first + fraction * (last - first))).tolist())
