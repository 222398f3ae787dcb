"""Rerolling a cell, pinning its seed, and giving it another class."""

import random
import re
from collections import Counter
from collections.abc import Collection
from copy import deepcopy
from typing import Any

from ganrecipe.errors import Place, UsageError
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.models.family import Architecture
from ganrecipe.plan.plan import Plan
from ganrecipe.recipe.seed_ranges import with_ranges_expanded
from ganrecipe.recipe.tree import SizeLimit, from_python
from ganrecipe.watch.controls.written import Values, WrittenRecipe, is_computed

_SEEDS = 100_000  # that a reroll picks from, so that they stay short
_CHANCE = re.compile(r"\b(random|randint|choice)\b")


class WrittenGrid:
    """Cells are numbered row by row. `plan` is what the recipe compiles to."""

    def __init__(self, recipe: WrittenRecipe, plan: Plan) -> None:
        self.recipe, self.plan, self.spec = recipe, plan, plan.model.architecture.cell_spec
        self.columns = plan.loaded.grid.columns
        self.rows = _rows(recipe.values.get("grid"), plan)

    def cell(self, number: int) -> Values:
        """As a mapping."""
        row, column = self._place(number)
        written, shared = _cells_of(self.rows[row])[column], self.rows[row]
        if not is_computed(written) or isinstance(written, dict):
            return self._as_mapping(written)
        drawn = self._drawn(number).items()
        cell = {key: x for key, x in drawn if not (isinstance(shared, dict) and key in shared)}
        # Chance depends on where an expression stands, so under a key it would pick another.
        is_movable = list(cell) == [self.spec.main] and not _CHANCE.search(written)
        return dict.fromkeys(cell, written) if is_movable else cell

    def takes_seed(self, number: int) -> bool:
        """Whether no file or genome gives its latent."""
        return self._drawn(number).keys().isdisjoint(self.spec.path_keys + self.spec.text_keys)

    def rerolled(self, number: int) -> str:
        if not self.takes_seed(number):
            raise UsageError("This cell has a latent of its own, and so no seed to reroll.")
        return self._edited(number, {"seed": random.randrange(_SEEDS)})

    def all_rerolled(self, locked: Collection[int]) -> str:
        """The recipe's seed does for the cells that have none, unless an expression gives it."""
        free = [n for n in range(len(self.plan.cells)) if n not in locked and self.takes_seed(n)]
        changes: Values = {"seed": random.randrange(_SEEDS)}
        cells = {n: self._pinned(n) for n in locked if n < len(self.plan.cells)}
        if is_computed(self.recipe.values.get("seed")):
            changes = {}
        for number in free:
            if "seed" in self._drawn(number) or not changes:
                cells[number] = self.cell(number) | {"seed": random.randrange(_SEEDS)}
        return self.recipe.edited(changes | self.with_cells(cells))

    def pinned(self, number: int) -> str:
        """With the seed that it has now written into it."""
        return self._edited(number, self._pinned(number))

    def reclassed(self, number: int, name: str) -> str:
        return self._edited(number, {"class": int(name) if name.isdecimal() else name})

    def with_cells(self, cells: dict[int, Values]) -> Values:
        """The change to the recipe. Rows that stay the same stay as they were written."""
        written, changed = self.recipe.values["grid"], dict[int, Any]()
        for number, cell in cells.items():
            if cell != self.cell(number):
                row, column = divmod(number, self.columns)
                own = _cells_of(changed.setdefault(row, deepcopy(self.rows[row])))
                own[column] = cell if isinstance(own[column], dict) else self._shortened(cell)
        rows = written if isinstance(written, list) else self.rows
        return {"grid": [changed.get(n, row) for n, row in enumerate(rows)]} if changed else {}

    def _place(self, number: int) -> tuple[int, int]:
        if number >= len(self.plan.cells):
            raise UsageError("The recipe no longer has that cell.")
        return divmod(number, self.columns)

    def _drawn(self, number: int) -> Values:
        """With its row's keys, and its expressions worked out."""
        row, column = self._place(number)
        return self._as_mapping(self.plan.loaded.values["grid"][row][column])

    def _as_mapping(self, written: object) -> Values:
        cell = written if isinstance(written, dict) else self.spec.expand(written)
        assert isinstance(cell, dict)
        return cell

    def _shortened(self, cell: Values) -> object:
        [short, *_] = cell.values()
        return short if list(cell) == [self.spec.main] and not isinstance(short, dict) else cell

    def _pinned(self, number: int) -> Values:
        cell, seed = self.cell(number), self.plan.loaded.recipe.seed
        if "seed" in self._drawn(number) or not self.takes_seed(number):
            return cell
        return cell | {"seed": derive_seed(seed, *divmod(number, self.columns)) if number else seed}

    def _edited(self, number: int, keys: Values) -> str:
        return self.recipe.edited(self.with_cells({number: self.cell(number) | keys}))


def class_list(architecture: Architecture) -> list[tuple[str, str]]:
    """What to write for each class, and its label. A name that two share gives way to a number."""
    rows = [(str(row[0]), str(row[-1])) for row in architecture.search_classes("")]
    rows.sort(key=lambda row: row[1].lower())
    names = [label.split(",")[0] for _, label in rows]
    counts = Counter(name.lower() for name in names)
    return [
        (name if counts[name.lower()] == 1 else number, label)
        for name, (number, label) in zip(names, rows, strict=True)
    ]


def _rows(grid: Any, plan: Plan) -> list[Any]:
    """With a generated grid or a range of seeds spelt out, one cell for each."""
    size = plan.loaded.grid
    if isinstance(grid, dict) and "cell" in grid:
        sides = {"rows": size.rows, "columns": size.columns}
        return [
            [_filled_in(grid["cell"], sides | {"row": y, "col": x}) for x in range(size.columns)]
            for y in range(size.rows)
        ]
    bare = list(map(_cells_of, grid)) if isinstance(grid, list) else []
    rows = with_ranges_expanded(from_python(bare, Place(""), SizeLimit())).plain()
    if [isinstance(row, list) and len(row) for row in rows] != [size.columns] * size.rows:
        raise UsageError("An expression or --set makes these rows, so change them there.")
    pairs = zip(grid, rows, strict=True)
    return [row | {"cells": cells} if isinstance(row, dict) else cells for row, cells in pairs]


def _cells_of(row: Any) -> Any:
    return row.get("cells") if isinstance(row, dict) else row


def _filled_in(value: Any, numbers: dict[str, int]) -> Any:
    """With these numbers for their names in its expressions, which go on following variables."""
    if isinstance(value, dict):
        return {_filled_in(key, numbers): _filled_in(x, numbers) for key, x in value.items()}
    if isinstance(value, list):
        return [_filled_in(item, numbers) for item in value]
    if not isinstance(value, str):
        return value

    def expression(found: re.Match[str]) -> str:
        words = r"""'[^']*'|"[^"]*"|[\w.]+"""
        return re.sub(words, lambda word: str(numbers.get(word[0], word[0])), found[0])

    return re.sub(r"\$\{\{.*?\}\}", expression, value, flags=re.DOTALL)
