"""`--set name=value`: changing one variable or field of a recipe from outside."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ganrecipe.errors import Place, Problem, RecipeError, UsageError, quoted
from ganrecipe.hacks.registry import all_hacks
from ganrecipe.models.registry import text_keys
from ganrecipe.recipe import yaml_text
from ganrecipe.recipe.tree import Item, SizeLimit, from_python
from ganrecipe.specs.cells import SHORTHAND

Changes = Iterable[str] | Mapping[str, object]


class Override(NamedTuple):
    path: tuple[str, ...]
    value: Item

    def refuse(self, message: str, remedy: str) -> RecipeError:
        return RecipeError(Problem(self.value.place, message, remedy))


def read_overrides(changes: Changes) -> list[Override]:
    """From texts of the form name=value, whose values are YAML, or from a mapping."""
    if not isinstance(changes, Mapping):
        return [_parse(text) for text in changes]
    return [_override(name, value, f"set {name}") for name, value in changes.items()]


def _parse(text: str) -> Override:
    name, sign, value = text.partition("=")
    if not sign or not name.strip():
        raise UsageError(f"{quoted(text)} sets nothing. Write name=value, as in --set seed=3.")
    is_text = name.rpartition(".")[2] in text_keys()
    parsed = value if is_text else yaml_text.parse(value, f"--set {name}")[0].plain()
    return _override(name.strip(), parsed, f"--set {text}")


def _override(name: str, value: object, origin: str) -> Override:
    path = tuple(re.split(r"\.(?!(?:npy|npz|pt|json)(?:\.|$))", name))  # a key may name a file
    return Override(path, from_python(value, Place(origin), SizeLimit(), depth=len(path)))


def apply(tree: Item, override: Override) -> Item:
    match override.path:
        case ("layer",):
            return _move_chain(tree, None, override)
        case ("hacks", key, "layer"):
            return _move_chain(tree, key, override)
    return _set(tree, 0, override)


def _set(item: Item, depth: int, override: Override) -> Item:
    path, new = override
    main = _main_key(path[:depth], item)
    if depth == len(path):
        # A main value leaves a hack's other parameters as they are.
        if path[0] == "hacks" and main and isinstance(item.value, dict) and _is_bare(new):
            return item._replace(value=item.value | {main: new})
        return new
    step = path[depth]
    if isinstance(item.value, list) and not (main and step.isidentifier()):
        return _set_in_list(item, depth, override)
    if path[0] == "hacks" and depth == 3 and isinstance(item.value, str):
        item = item._replace(value={item.value: Item(None, item.place)})  # as in `- pack`
    if _is_bare(item):
        item = item._replace(value={main: item} if main and item.value is not None else {})
    child = item.value.get(step, Item([] if path[:depth] == ("hacks",) else None, new.place))
    return item._replace(value=item.value | {step: _set(child, depth + 1, override)})


def _set_in_list(item: Item, depth: int, override: Override) -> Item:
    """A list's items go by their index, and those of a chain by their hack's name too."""
    path, items = override.path, list(item.value)
    step = path[depth]
    if path[0] == "hacks" and depth == 2 and not step.isdecimal():
        names = [x.value if isinstance(x.value, str) else _only_key(x) for x in items]
        if step not in names:
            items, names = [*items, Item({}, override.value.place)], [*names, step]
        override = override._replace(path=(*path[:2], str(names.index(step)), *path[2:]))
        step = override.path[2]
    if not re.fullmatch("[0-9]{1,9}", step) or int(step) >= len(items):
        remedy = f"'{'.'.join(path[:depth])}' is a list of {len(items)}, counted from 0."
        raise override.refuse(f"There is no item {quoted(step)} to set", remedy)
    items[int(step)] = _set(items[int(step)], depth + 1, override)
    return item._replace(value=items)


def _main_key(path: tuple[str, ...], item: Item) -> str | None:
    """The key that a shorthand at this path stands for."""
    match path:
        case ("grid", "cell") | ("grid", _, _) | (*_, "through", _):
            return SHORTHAND
        case ("hacks", _, _, name) if name in all_hacks():
            return all_hacks()[name].main
        case ("output", "palette"):
            return "image" if isinstance(item.value, str) else "colours"
        case ("output", "panels"):
            return "columns"
        case (*_, "mask"):
            return "image"
    return None


def _move_chain(tree: Item, key: str | None, override: Override) -> Item:
    """To another layer, where it runs before that layer's own chain if it comes from earlier."""
    hacks, layer = tree.child("hacks"), override.value.value
    chains = dict(hacks.value) if hacks and isinstance(hacks.value, dict) else {}
    key = key or next(iter(chains), None)
    if hacks is None or key is None or key not in chains:
        raise override.refuse("There is no such chain to move", "Add one under `hacks`.")
    if type(layer) is not int:
        raise override.refuse(f"{quoted(layer)} is not a layer", "Write a whole number.")
    chain = chains.pop(key)
    both = [chain, chains.get(str(layer), Item([], chain.place))]
    if re.fullmatch("-?[0-9]{1,9}", key) and int(key) > layer:
        both.reverse()
    steps = [step for part in both if isinstance(part.value, list) for step in part.value]
    chains[str(layer)] = Item(steps, chain.place, override.value.place)
    return tree._replace(value=tree.value | {"hacks": hacks._replace(value=chains)})


def _is_bare(item: Item) -> bool:
    return not isinstance(item.value, dict)


def _only_key(item: Item) -> str | None:
    return next(iter(item.value), None) if isinstance(item.value, dict) else None
