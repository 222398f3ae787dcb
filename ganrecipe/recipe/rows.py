"""A row of the grid may be a mapping: its `cells`, and keys that each of them takes."""

from ganrecipe.recipe.tree import Item
from ganrecipe.specs.cells import SHORTHAND


def with_row_keys(row: Item, cells: Item) -> Item:
    """`cells`, which are those of `row`. A cell's own keys come first."""
    if not (row.child("cells") and isinstance(cells.value, list)):
        return cells
    shared = {key: item for key, item in row.value.items() if key != "cells"}
    own = ((c, c.value if isinstance(c.value, dict) else {SHORTHAND: c}) for c in cells.value)
    return cells._replace(value=[cell._replace(value=shared | keys) for cell, keys in own])
