"""In a row of the grid, `1..4` and `{class: alp, seed: 1..4}` each stand for four cells."""

import itertools
import re
from collections.abc import Iterator

from ganrecipe import limits
from ganrecipe.recipe.rows import with_row_keys
from ganrecipe.recipe.tree import Item

_RANGE = re.compile(r"([0-9]{1,10}) *\.\. *([0-9]{1,10})")


def with_ranges_expanded(grid: Item) -> Item:
    """It stops just past the limit on cells, which is then reported like any other."""
    if not isinstance(grid.value, list):
        return grid
    rows, room = [], limits.CELLS + 1
    for whole in grid.value:
        row = whole.child("cells") or whole
        written = [row] if isinstance(row.value, str) and _seeds(row) else row.value
        if isinstance(written, list) and any(map(_seeds, written)):
            cells = itertools.chain.from_iterable(map(_cells, written))
            row = row._replace(value=list(itertools.islice(cells, max(1, room))))
            room -= len(row.value)
        rows.append(with_row_keys(whole, row))
    return grid._replace(value=rows)


def _seeds(cell: Item) -> range | None:
    written = (cell.child("seed") or cell).value
    match = isinstance(written, str) and _RANGE.fullmatch(written)
    if not match:
        return None
    first, last = int(match[1]), int(match[2])
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def _cells(cell: Item) -> Iterator[Item]:
    seeds = _seeds(cell)
    if seeds is None:
        return iter([cell])
    others = cell.value if isinstance(cell.value, dict) else {}
    return (cell._replace(value=others | {"seed": Item(seed, cell.place)}) for seed in seeds)
