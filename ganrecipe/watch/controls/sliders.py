"""The variables and hacks' parameters that can be set from the page."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from pydantic import PydanticUserError

from ganrecipe.errors import KeyPath, UsageError
from ganrecipe.hacks.base import Hack
from ganrecipe.hacks.registry import all_hacks
from ganrecipe.watch.controls.chains import WrittenChain, chains_of, parts_of
from ganrecipe.watch.controls.written import Values, WrittenRecipe

_VARIABLES = 100  # that get sliders
_MOST = 8  # sliders for one variable or parameter that is a list or has keyframes


class Slider(NamedTuple):
    """One plain value within a variable or a parameter."""

    label: str
    value: Any
    schema: Values  # JSON Schema, which is empty for a variable
    home: KeyPath  # of the variable, or of the hack's step in its chain
    spelt_out: Any  # what stands at `home`, with any default that `inner` leads through
    inner: KeyPath


def variable_sliders(recipe: WrittenRecipe) -> dict[str, Slider]:
    return {
        _dotted("vars", name, *inner): Slider(
            _label(name, inner), value, {}, ("vars", name), written, inner
        )
        for name, written in itertools.islice(recipe.section("vars").items(), _VARIABLES)
        for inner, value in itertools.islice(_leaves(written), _MOST)
    }


def chain_sliders(name: str, chain: WrittenChain) -> dict[str, Slider]:
    sliders = (
        slider
        for index, step in enumerate(chain.steps)
        for slider in _hack_sliders(step, ("hacks", chain.key, index))
    )
    return {_dotted(name, each.home[-1], each.label): each for each in sliders}


def slid(recipe: WrittenRecipe, name: str, value: object) -> str:
    sliders = variable_sliders(recipe)
    for chain_name, chain in chains_of(recipe).items():
        sliders |= chain_sliders(chain_name, chain) if chain.is_on else {}
    if name not in sliders:
        raise UsageError("The recipe no longer has that value.")
    slider = sliders[name]
    if value == slider.value:
        return recipe.text
    changed = with_value(slider.spelt_out, slider.inner, value)
    return recipe.edited(with_value(recipe.values, slider.home, changed))


def with_value(whole: Any, path: KeyPath, value: object) -> Any:
    if not path:
        return value
    whole = whole.copy()
    whole[path[0]] = with_value(whole[path[0]], path[1:], value)
    return whole


def _hack_sliders(step: object, home: KeyPath) -> Iterator[Slider]:
    """For its main value, written or not, and for the other parameters that are written."""
    name, given = parts_of(step)
    if not (kind := all_hacks().get(name)):
        return
    schemas, main = _schemas(kind), kind.main or ""
    is_long = isinstance(given, dict) and "keys" not in given
    written = given if is_long else {} if given is None else {main: given}
    default = {main: schemas[main].get("default")} if main in schemas else {}
    for key, value in (default | written).items():
        spelt_out = {name: written | {key: value} if is_long else value}
        for inner, leaf in itertools.islice(_leaves(value), _MOST if key in schemas else 0):
            path = (name, key, *inner) if is_long else (name, *inner)
            label = _label(name if key == main else f"{name} {key}", inner)
            yield Slider(label, leaf, schemas[key] | {"title": key}, home, spelt_out, path)


@cache
def _schemas(kind: type[Hack]) -> dict[str, Values]:
    """For each parameter that is made of numbers or choices, the schema of one of those."""
    schemas, properties = {}, {}
    with suppress(PydanticUserError):  # a plug-in's own types need not have a schema
        properties = kind.model_json_schema().get("properties", {})
    for key, schema in properties.items():
        one = schema
        while options := one.get("anyOf") or one.get("prefixItems"):
            one = options[0]
        is_plain = "enum" in one or one.get("type") in ("number", "integer", "boolean")
        if is_plain and key != "channels":
            schemas[key] = one | {"default": schema.get("default")}
    return schemas


def _leaves(value: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*path, step)) if step != "ease" else ()
    elif value is not None:
        yield path, value


def _label(name: str, inner: KeyPath) -> str:
    """Items are counted from 1, since these are not paths for `--set`."""
    steps = (step + 1 if isinstance(step, int) else step for step in inner)
    return " ".join([name, *("key" if step == "keys" else str(step) for step in steps)])


def _dotted(*steps: object) -> str:
    return ".".join(map(str, steps))
