"""Moving a chain of hacks to another layer, and switching it off."""

from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from ganrecipe.errors import Invalid, RecipeError, UsageError
from ganrecipe.recipe import editing
from ganrecipe.recipe.fields import layer_range
from ganrecipe.watch.controls.written import Values, WrittenRecipe
from ganrecipe.workflows.variation import shifted


class WrittenChain(NamedTuple):
    key: str
    steps: list[Any]
    is_on: bool

    @property
    def layers(self) -> range | None:
        """None if an expression decides them."""
        with suppress(Invalid):
            return layer_range(self.key)
        return None


def chains_of(recipe: WrittenRecipe) -> dict[str, WrittenChain]:
    """By the names of their hacks, which stay the same while a chain is moved from key to key."""
    chains, off, seen = {}, editing.switched_off(recipe.text), Counter[str]()
    for key, steps in recipe.section("hacks").items():
        if key in off:
            with suppress(RecipeError):
                steps = editing.values_of(editing.switched(recipe.text, key, True))["hacks"][key]
        if steps and isinstance(steps, list):
            name = " ".join(parts_of(step)[0] for step in steps)
            seen[name] += 1
            chains[f"{name} {seen[name]}"] = WrittenChain(key, steps, key not in off)
    return chains


def parts_of(step: object) -> tuple[str, Any]:
    """A hack's name, and what is written after it."""
    return next(iter(step.items())) if step and isinstance(step, dict) else (str(step), None)


def moved(recipe: WrittenRecipe, name: str, layer: int) -> str:
    chain, hacks = _find(recipe, name), recipe.section("hacks")
    if not chain.layers:
        raise UsageError("An expression decides this chain's layer. Change its variable instead.")
    return recipe.edited({"hacks": with_chain_moved(hacks, chain.key, layer - chain.layers[0])})


def with_chain_moved(hacks: Values, key: str, by: int) -> Values:
    """A layer that has a chain already is written as a range, so that the two stay apart."""
    if by == 0:
        return hacks
    usual = shifted(key, by)
    layers = layer_range(usual)
    free = [each for each in (usual, f"{layers[0]}..{layers[-1]}") if each not in hacks]
    if not free:
        raise UsageError(f"Other chains stand at layer {usual}. Join them in your editor.")
    return {free[0] if each == key else each: steps for each, steps in hacks.items()}


def switched(recipe: WrittenRecipe, name: str, is_on: bool) -> str:
    chain, text = _find(recipe, name), recipe.text
    if chain.is_on == is_on:
        return text
    if not is_on:  # a base's chain is first copied into this file
        own = recipe.own.get("hacks") or {}
        text = editing.rewritten(text, recipe.own | {"hacks": own | {chain.key: chain.steps}})
    if not editing.is_spelt_out(text, chain.key):
        raise UsageError("This chain comes from an alias. Switch it off in your editor.")
    text = editing.switched(text, chain.key, is_on)
    try:
        editing.values_of(text)
    except RecipeError:
        raise UsageError("An alias needs this chain's anchor. Change it in your editor.") from None
    return text


def _find(recipe: WrittenRecipe, name: str) -> WrittenChain:
    if chain := chains_of(recipe).get(name):
        return chain
    raise UsageError("The recipe no longer has that chain.")
