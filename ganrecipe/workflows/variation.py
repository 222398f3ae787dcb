"""Crosses and mutates recipes, as plain values. The results may be invalid, and need checking."""

import math
from copy import deepcopy
from random import Random
from typing import Any

from ganrecipe.hacks.registry import find_hack
from ganrecipe.models.family import Architecture
from ganrecipe.recipe.fields import layer_range

Values = dict[str, Any]

_CLASSES, _MOVES = 3, 4  # that a cell keeps, so that recipes do not grow from round to round
_DIRECTIONS = 10  # principal ones, along which latents move
_PLACE = "band", "height"  # keys of a cell that belong to its place in the grid
_NOT_AMOUNTS = "cell", "cells", "seed", "truncation"


class Breeder:
    """It takes recipes whose cells are all mappings. `mutation` is from 0 to 1."""

    def __init__(self, architecture: Architecture, mutation: float, seed: int) -> None:
        self.mutation, self.chance = mutation, Random(seed)
        self.has_moves = "move" in architecture.cell_spec.key_names()
        self.classes = [str(row[-1]).split(",")[0] for row in architecture.search_classes("")]

    def child(self, parents: list[Values], keep: str | None) -> Values:
        """What is kept is the first parent's."""
        order = self.chance.sample(parents, len(parents))
        if keep:
            order.sort(key=lambda parent: parent is not parents[0])
        child, other = deepcopy(order[0]), deepcopy(order[1 % len(order)])
        if keep != "grid":
            child["grid"] = [
                [self.cell(cell, _at(_at(other["grid"], y), x)) for x, cell in enumerate(row)]
                for y, row in enumerate(child["grid"])
            ]
        if keep != "hacks":
            child["hacks"] = self._hacks(child.get("hacks") or {}, other.get("hacks") or {})
        return {key: value for key, value in child.items() if value != {}}

    def _happens(self, share: float = 1) -> bool:
        return self.chance.random() < share * self.mutation

    def cell(self, own: Values, other: Values) -> Values:
        """The latent is one parent's, and the classes are both's."""
        cell, share = dict(self.chance.choice([own, other])), self.chance.uniform(0.25, 0.75)
        cell = {k: x for k, x in cell.items() if k not in _PLACE}
        cell |= {key: own[key] for key in _PLACE if key in own}
        if "class" in own and "class" in other:
            cell["class"] = _blend(_mix(own["class"]), _mix(other["class"]), share)
        if "class" in cell:
            cell["class"] = self._classes(_mix(cell["class"]))
        if "seed" in cell and self._happens(0.1 if self.has_moves else 1):
            cell["seed"] = self.chance.randrange(10**6)
        if "picture" in cell:
            likeness = cell.get("likeness", 1) + self.chance.gauss(0, self.mutation)
            cell["likeness"] = round(min(max(likeness, 0), 1), 2)
        if self.has_moves and self.mutation:
            cell["move"] = self._moves(dict(cell.get("move") or {}))
        return cell

    def _classes(self, mix: dict[str, float]) -> str | dict[str, float]:
        if self._happens():
            added = {self.chance.choice(self.classes): max(map(abs, mix.values()))}
            mix = _blend(mix, added, self.chance.uniform(0.15, 0.45))
        kept = sorted(mix, key=lambda name: -abs(mix[name]))[:_CLASSES]
        scale = sum(map(abs, mix.values())) / (sum(abs(mix[name]) for name in kept) or 1)
        mix = {name: round(scale * mix[name], 2) for name in kept}
        return kept[0] if list(mix.values()) == [1] else mix

    def _moves(self, moves: Values) -> Values:
        """Moves that are plain amounts vary, and the smallest of those give way."""
        for number in self.chance.sample(range(_DIRECTIONS), 2):
            if isinstance(by := moves.get(f"pc{number}", 0), int | float):
                by += self.chance.gauss(0, 3 * self.mutation)
                moves[f"pc{number}"] = round(min(max(by, -3), 3), 2)
        plain = [name for name, by in moves.items() if isinstance(by, int | float)]
        dropped = sorted(plain, key=lambda name: -abs(moves[name]))[_MOVES:]
        return {name: by for name, by in moves.items() if name not in dropped}

    def _hacks(self, own: Values, other: Values) -> Values:
        """A chain that only one parent has is handed down half of the time."""
        hacks: Values = {}
        for key in dict.fromkeys([*own, *other]):
            if chain := self.chance.choice([own, other]).get(key):
                moved = shifted(key, self.layer_step())
                hacks[moved] = [*hacks.get(moved, []), *map(self.hack, chain)]
        return dict(sorted(hacks.items(), key=lambda item: layer_range(item[0])[0]))

    def layer_step(self) -> int:
        return self.chance.choice([-1, 1]) if self._happens() else 0

    def amount(self, value: float) -> float:
        return float(f"{value * math.exp(self.chance.gauss(0, self.mutation)):.2g}")

    def hack(self, written: str | Values) -> str | Values:
        [(name, given)] = ({written: None} if isinstance(written, str) else written).items()
        kind = find_hack(name)
        hack = kind.read(given)
        parameters = dict(given) if isinstance(given, dict) else {}
        if kind.main and not parameters and (given is not None or self._happens(2)):
            parameters[kind.main] = getattr(hack, kind.main) if given is None else given
        for key, value in parameters.items():
            is_amount = isinstance(getattr(hack, key, None), float) and key not in _NOT_AMOUNTS
            if is_amount and self.mutation:
                parameters[key] = self.amount(value)
        if not parameters:
            return name
        return {name: parameters[kind.main] if list(parameters) == [kind.main] else parameters}


def shifted(key: str, by: int) -> str:
    """A key of `hacks`, this many layers later."""
    first, *others = (layer + by for layer in layer_range(key))
    return f"{first}..{others[-1]}" if others else str(first)


def _at(items: list[Any], index: int) -> Any:
    return items[index % len(items)]


def _mix(written: Any) -> dict[str, float]:
    return written if isinstance(written, dict) else {str(written): 1}


def _blend(first: dict[str, float], second: dict[str, float], share: float) -> dict[str, float]:
    return {n: (1 - share) * first.get(n, 0) + share * second.get(n, 0) for n in first | second}
