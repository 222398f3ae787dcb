"""A recipe's keys, and what each may hold."""

import re
from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ganrecipe import limits
from ganrecipe.errors import Invalid, did_you_mean, quoted
from ganrecipe.hacks.registry import Step, all_hacks
from ganrecipe.recipe.output import Output
from ganrecipe.specs.cells import Truncation
from ganrecipe.specs.settings import Flag, Number, Seed, Settings, Whole

VERSION = 1

_LAYERS = re.compile(r"(-?[0-9]{1,6})(?: *(?:\.\.|-) *(-?[0-9]{1,6}))?")


def _version(version: int) -> int:
    if version != VERSION:
        remedy = "Upgrade ganrecipe." if version > VERSION else f"Write version: {VERSION}."
        raise Invalid(f"This ganrecipe reads recipes of version {VERSION}, not {version}", remedy)
    return version


def _rows(grid: object) -> object:
    if not isinstance(grid, list) or not grid or not all(isinstance(r, list) and r for r in grid):
        raise Invalid(
            "A grid is a list of rows, and each row is a list of one or more cells",
            "Write grid: [[valley]] for one cell, or a line like `- [valley, alp]` for each row.",
        )
    if sum(map(len, grid)) > limits.CELLS:
        raise Invalid(f"The grid has more than {limits.CELLS} cells", "Use fewer, and upscale.")
    return grid


def layer_range(key: str) -> range:
    """From `4`, or `2..5`, which includes 5."""
    match = _LAYERS.fullmatch(key)
    if not match or int(match[2] or match[1]) < int(match[1]):
        remedy = "Hacks go under a layer's number, as in `2: [pack]`, or a range such as 2..5."
        raise Invalid(f"{quoted(key)} is not a layer", remedy, about_key=True)
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _layer_key(key: str) -> str:
    layer_range(key)
    return key


def _chain(chain: object) -> object:
    if isinstance(chain, list) and len(chain) > limits.HACKS:
        raise Invalid(f"This chain has more than {limits.HACKS} hacks", "Use fewer.")
    if isinstance(chain, dict | str):
        raise Invalid("A layer's hacks must be a list", "Start each with a dash: `- noise: 0.2`.")
    return [] if chain is None else chain  # as when its lines are commented out


def _or_empty(hacks: object) -> object:
    if isinstance(hacks, list):
        raise Invalid("Hacks need a layer", "Put them under its number, as in `2: [pack]`.")
    return {} if hacks is None else hacks


class AttentionWindow(Settings):
    """Attention within overlapping windows, which costs in proportion to the area."""

    window: Number = Field(ge=0.25, le=16, description="The width of a window, in cells.")


def _attention(value: object) -> object:
    if isinstance(value, dict):
        return AttentionWindow.read(value)
    if value not in ("auto", "global"):
        remedy = did_you_mean(value, ["auto", "global", "{window: 2}"])
        raise Invalid(f"'attention' cannot be {quoted(value)}", remedy)
    return value


Chain = Annotated[list[Step], BeforeValidator(_chain, json_schema_input_type=list[Step] | None)]
Chains = dict[Annotated[str, AfterValidator(_layer_key)], Chain]


class Recipe(Settings):
    """A picture made by bending a GAN."""

    version: Annotated[Whole, AfterValidator(_version)] = Field(
        VERSION, description="The version of the recipe format."
    )
    model: str | None = Field(
        None,
        description="A name that `ganrecipe models` lists, or a path from the recipe's folder.",
    )
    seed: Seed = Field(0, description="Decides every cell and hack that has no seed of its own.")
    truncation: Truncation = Field(0.5, description="Low is typical of the class; high is varied.")
    # Only the model's family can check a cell, so that waits until the model is known.
    grid: Annotated[list[list[Any]], BeforeValidator(_rows)] = Field(
        description="Rows of cells, all of one length."
    )
    hacks: Annotated[Chains, BeforeValidator(_or_empty, json_schema_input_type=Chains | None)] = (
        Field({}, description="For each layer, the chain that runs on its output, in order.")
    )
    attention: Annotated[
        Literal["auto", "global"] | AttentionWindow, BeforeValidator(_attention)
    ] = Field("auto", description="auto is global up to an area of 16 cells, and windowed beyond.")
    wrap: Literal["none", "x", "y", "both", "half-drop"] = Field(
        "none", description="The directions in which the picture joins up with itself."
    )
    insist: Flag = Field(False, description="Draw genomes on a model they were not bred on.")
    output: Output = Field(default_factory=Output)

    @classmethod
    def advise(cls, key: str) -> str:
        if key in Output.model_fields:
            return f"It goes under `output`; with --set, it is output.{key}."
        if key in all_hacks():
            return f"It goes under `hacks` and a layer; with --set, it is hacks.4.{key}."
        return did_you_mean(key, [*cls.key_names(), "animation", "extends", "series", "vars"])

    @classmethod
    def is_settable(cls, name: str) -> bool:
        """Whether `--set` takes this path, in a recipe that has no variables."""
        return name.partition(".")[0] in (*cls.key_names(), "animation", "layer", "vars")

    @property
    def wraps(self) -> tuple[bool, bool]:
        """Down, and across."""
        return self.wrap in ("y", "both", "half-drop"), self.wrap in ("x", "both", "half-drop")


def ragged_rows(grid: list[list[Any]]) -> list[Invalid]:
    usual = Counter(map(len, grid)).most_common(1)[0][0]
    return [
        Invalid(
            f"This row has {len(row)} cell{'s' * (len(row) > 1)}, where another has {usual}",
            "Give every row the same number of cells.",
            at=("grid", number),
        )
        for number, row in enumerate(grid)
        if len(row) != usual
    ]
