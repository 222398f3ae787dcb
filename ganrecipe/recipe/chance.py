"""The functions of chance in expressions. Changing anything here changes users' pictures."""

from collections.abc import Callable, Sequence
from typing import Any

from ganrecipe.maps.randomness import derive_seed


def _random(draw: float, *ends: float) -> float:
    if len(ends) not in (0, 2):
        raise ValueError("random takes no numbers, or the lowest and the highest")
    low, high = ends or (0, 1)
    return low + draw * (high - low)


def _randint(draw: float, *ends: float) -> int:
    if len(ends) != 2 or any(end != int(end) for end in ends) or ends[0] > ends[1]:
        raise ValueError("randint takes two whole numbers, the lowest first")
    return int(ends[0]) + int(draw * (ends[1] - ends[0] + 1))


def _choice(draw: float, *given: Sequence[Any]) -> Any:
    if len(given) != 1 or not isinstance(given[0], list | tuple) or not given[0]:
        raise ValueError("choice takes one list that is not empty, as in choice([1, 2])")
    return given[0][int(draw * len(given[0]))]


# Each gets a draw from 0 to 1 before the arguments that were written.
CHANCES: dict[str, Callable[..., Any]] = {"random": _random, "randint": _randint, "choice": _choice}


def draws(seed: int, place: tuple[str | int, ...], count: int) -> list[float]:
    """One for each call in the expression at this place in a recipe."""
    return [derive_seed(seed, "chance", *place, call) / 2**32 for call in range(count)]
