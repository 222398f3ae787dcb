"""The options that confine a hack to some of the map: strength, cells, mask and channels."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, PlainValidator

from ganrecipe.errors import Invalid
from ganrecipe.hacks.base import Context, Hack, Loader, Seeded, check_cell
from ganrecipe.maps import randomness
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.regions import Regions
from ganrecipe.maps.selection import Confined, Selection
from ganrecipe.specs.masks import MaskSpec
from ganrecipe.specs.settings import Number, Ranges, read_ranges

Strength = Annotated[
    Number, Field(ge=-10, le=10, description="0 changes nothing, 1 is the whole effect.")
]


def _channels(value: object) -> float | tuple[range, ...]:
    if isinstance(value, float) and 0 <= value <= 1:
        return value
    if isinstance(value, int | float):
        remedy = "Write a fraction from 0.0 to 1.0, a list such as [5], or a range such as 0..63."
        raise Invalid(f"It is not clear which channels {value} means", remedy)
    return read_ranges(value)


Channels = Annotated[
    float | tuple[range, ...],
    PlainValidator(_channels, json_schema_input_type=float | str | list[int | str]),
]


class Local(Hack):
    """A hack that can be weakened, or confined to a place."""

    strength: Strength = 1
    cells: Ranges | None = Field(None, description="Only these cells: a list, or a range as 0..2.")
    mask: MaskSpec | None = Field(None, description="Only within this shape or image.")

    def load(self, loader: Loader) -> None:
        if self.mask:
            self.mask.load(loader.inputs)

    def selection(self, canvas: Canvas, context: Context) -> Selection | None:
        """None if the hack acts fully everywhere."""
        factors: list[tuple[Regions, tuple[int, ...]]] = []
        if self.cells:
            check_cell(max(cells[-1] for cells in self.cells), canvas, "cells")
            factors.append((canvas.places, tuple(sorted(set().union(*set(self.cells))))))
        if self.mask:
            mask = self.mask.resolve(canvas, context.recipe_seed, context.paper)
            factors.append((mask, (0,)))
        return Selection(self.strength, tuple(factors)) if factors or self.strength != 1 else None


class Selective(Local, Seeded):
    """A hack that keeps the map's shape, so that its result can be mixed with what was there."""

    channels: Channels | None = Field(
        None, description="Only these channels: a list, a range as 0..63, or a fraction as 0.25."
    )

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        """The canvas with all of it changed."""
        raise NotImplementedError

    def bend(self, canvas: Canvas, context: Context) -> Canvas:
        selection, channels = self.selection(canvas, context), self.chosen(canvas, context)
        changed = self.change(canvas, context)
        if selection is None and channels is None:
            return changed
        # Part of a map moves without the classes that it is drawn as.
        selection, skip = selection or Selection(1, ()), canvas.skip
        if skip and changed.skip and changed.skip is not skip and channels is None:
            skip = Confined(skip, changed.skip, selection)
        features = Confined(canvas.features, changed.features, selection, channels)
        return replace(canvas, features=features, skip=skip)

    def chosen(self, canvas: Canvas, context: Context) -> tuple[int, ...] | None:
        """The channels that it acts on, if not all of them."""
        count = canvas.features.shape.channels
        if isinstance(self.channels, float):
            order = np.argsort(randomness.hashed(context.seed, np.arange(count)), kind="stable")
            return tuple(sorted(order[: round(self.channels * count)].tolist()))
        if self.channels is None:
            return None
        if (last := max(channels[-1] for channels in self.channels)) >= count:
            remedy = f"This layer's run from 0 to {count - 1}."
            raise Invalid(f"There is no channel {last} here", remedy, at=("channels",))
        return tuple(sorted(set().union(*set(self.channels))))
