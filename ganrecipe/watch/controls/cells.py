"""Rerolling a cell, pinning its seed, and giving it another class."""

import random
import re
from collections import Counter
from collections.abc import Collection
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
        if not 0 <= number < len(self.plan.cells):
            raise UsageError("The recipe no longer has that cell.")
        row, column = divmod(number, self.columns)
        written, drawn = self.rows[row][column], self.plan.loaded.values["grid"][row][column]
        if isinstance(written, dict):
            return written
        cell = drawn if isinstance(drawn, dict) else self.spec.expand(drawn)
        assert isinstance(cell, dict)
        # Chance depends on where an expression stands, so under a key it would pick another.
        is_movable = not isinstance(drawn, dict) and not _CHANCE.search(str(written))
        return dict.fromkeys(cell, written) if is_movable else cell

    def takes_seed(self, number: int) -> bool:
        """Whether no file or genome gives its latent."""
        return self.cell(number).keys().isdisjoint(self.spec.path_keys + self.spec.text_keys)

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
            if "seed" in self.cell(number) or not changes:
                cells[number] = self.cell(number) | {"seed": random.randrange(_SEEDS)}
        return self.recipe.edited(changes | self.with_cells(cells))

    def pinned(self, number: int) -> str:
        """With the seed that it has now written into it."""
        return self._edited(number, self._pinned(number))

    def reclassed(self, number: int, name: str) -> str:
        return self._edited(number, {"class": int(name) if name.isdecimal() else name})

    def with_cells(self, cells: dict[int, Values]) -> Values:
        """The change to the recipe. Rows that stay the same stay as they were written."""
        written, changed = self.recipe.values["grid"], dict[int, list[Any]]()
        for number, cell in cells.items():
            if cell != self.cell(number):
                row, column = divmod(number, self.columns)
                is_short = list(cell) == [self.spec.main]
                is_short = is_short and not isinstance(self.rows[row][column], dict)
                short = next(iter(cell.values()))
                changed.setdefault(row, list(self.rows[row]))[column] = (
                    short if is_short and not isinstance(short, dict) else cell
                )
        rows = written if isinstance(written, list) else self.rows
        return {"grid": [changed.get(n, row) for n, row in enumerate(rows)]} if changed else {}

    def _pinned(self, number: int) -> Values:
        cell, seed = self.cell(number), self.plan.loaded.recipe.seed
        if "seed" in cell or not self.takes_seed(number):
            return cell
        return cell | {"seed": derive_seed(seed, *divmod(number, self.columns)) if number else seed}

    def _edited(self, number: int, keys: Values) -> str:
        return self.recipe.edited(self.with_cells({number: self.cell(number) | keys}))


def class_list(architecture: Architecture) -> list[tuple[str, str]]:
    """What to write for each class, and its label. A name that two share gives way to a number."""
    rows = [(str(row[0]), str(row[-1])) for row in architecture.search_classes("")]
    names = [label.split(",")[0] for _, label in rows]
    counts = Counter(name.lower() for name in names)
    return [
        (name if counts[name.lower()] == 1 else number, label)
        for name, (number, label) in zip(names, rows, strict=True)
    ]


def _rows(grid: Any, plan: Plan) -> list[list[Any]]:
    """With a generated grid or a range of seeds spelt out, one cell for each."""
    size = plan.loaded.grid
    if isinstance(grid, dict) and "cell" in grid:
        sides = {"rows": size.rows, "columns": size.columns}
        return [
            [_filled_in(grid["cell"], sides | {"row": y, "col": x}) for x in range(size.columns)]
            for y in range(size.rows)
        ]
    rows = with_ranges_expanded(from_python(grid, Place(""), SizeLimit())).plain()
    lengths = [isinstance(row, list) and len(row) for row in rows] if isinstance(rows, list) else []
    if lengths != [size.columns] * size.rows:
        raise UsageError("An expression or --set makes these rows, so change them there.")
    return rows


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
