"""A recipe as it is written: its file, those that it extends, and changes made from outside."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ganrecipe import files, limits
from ganrecipe.errors import Invalid, Invalids, Place, Problem, RecipeError, quoted
from ganrecipe.models.model import NAMES
from ganrecipe.recipe import overrides, yaml_text
from ganrecipe.recipe.animation import Animation
from ganrecipe.recipe.overrides import Changes, Override
from ganrecipe.recipe.templates import BUILT_IN, Expander
from ganrecipe.recipe.tree import Item, SizeLimit, from_python

RecipeLike = str | os.PathLike[str] | Mapping[Any, Any]

SUFFIXES = ".yaml", ".yml"
PATH_KEYS = "model", "genome", "image", "mask"  # whose values, if text, may name files


@dataclass(frozen=True)
class Document:
    tree: Item
    folder: Path  # from which its paths start
    texts: dict[Path, str]  # its own first
    path: Path | None = None  # of its own file
    problems: tuple[Problem, ...] = ()
    later: tuple[Override, ...] = ()  # changes to make once templates are expanded

    @staticmethod
    def open(recipe: RecipeLike) -> "Document":
        if isinstance(recipe, Mapping):
            tree = from_python(recipe, Place("recipe"), SizeLimit())
            return Document(tree, Path(), {})._extended(Path())
        return Document._read(Path(recipe), {})

    @staticmethod
    def carried(values: Mapping[str, Any], picture: Path, folder: Path) -> "Document":
        tree = from_python(values, Place(str(picture)), SizeLimit())
        return Document(tree, folder, {}, picture)

    @staticmethod
    def _read(path: Path, texts: dict[Path, str]) -> "Document":
        text = yaml_text.read_text(path)
        tree, problems = yaml_text.parse(text, str(path))
        document = Document(
            tree, path.parent, texts | {path.resolve(): text}, path, tuple(problems)
        )
        return document._extended(path.parent)

    def _extended(self, folder: Path) -> "Document":
        link = self.tree.child("extends")
        if link is None:
            return self
        try:
            base = Document._read(self._base_path(link.value, folder), self.texts)
        except Invalid as fault:
            raise RecipeError(*self.problems, link.locate(fault)) from None
        own = {key: item for key, item in self.tree.value.items() if key != "extends"}
        tree = _merged(base.tree, self.tree._replace(value=own))
        return Document(tree, self.folder, base.texts, self.path, self.problems + base.problems)

    def _base_path(self, name: object, folder: Path) -> Path:
        if not isinstance(name, str) or not name.lower().endswith(SUFFIXES):
            raise Invalid(f"{quoted(name)} is not a recipe", "Name a .yaml file.")
        path = files.resolve(name, folder)
        if not path.is_file():
            raise Invalid(
                f"There is no file {quoted(name)}", "Paths start from this recipe's folder."
            )
        if path in self.texts or len(self.texts) > limits.BASES:
            remedy = f"A chain of bases has no circle, and at most {limits.BASES} links."
            raise Invalid(f"{quoted(name)} leads round in a circle, or too far", remedy)
        return path

    def changed(self, changes: Changes) -> "Document":
        """With these variables and fields set."""
        tree, later = self.tree, list(self.later)
        for override in overrides.read_overrides(changes):
            if override.path[0] in self.variables:
                override = override._replace(path=("vars", *override.path))
            if override.path[0] in ("vars", "animation") or _is_about_generating(override.path):
                tree = overrides.apply(tree, override)
            else:
                later.append(override)
        return replace(self, tree=tree, later=tuple(later))

    @cached_property
    def variables(self) -> dict[str, Item]:
        item = self.tree.child("vars")
        if item is None or item.value is None:
            return {}
        if not isinstance(item.value, dict):
            raise RecipeError(item.locate(Invalid("'vars' is a mapping", "Write `name: value`.")))
        for name in item.value:
            if name in BUILT_IN or not name.isidentifier():
                remedy = f"Use letters, digits and _, and none of {', '.join(BUILT_IN)}."
                fault = Invalid(
                    f"{quoted(name)} cannot be a variable's name", remedy, (name,), True
                )
                raise RecipeError(item.locate(fault))
        return item.value

    @cached_property
    def animation(self) -> Animation | None:
        item = self.tree.child("animation")
        if item is None or item.value is None:
            return None
        expander = Expander(self.variables, {}, loops=False)
        item = expander.expand(item, {})
        try:
            return Animation.read(item.plain())
        except Invalids as error:
            raise RecipeError(*(expander.problems or map(item.locate, error.faults))) from None

    def at(self, frame: int) -> tuple[Item, list[Problem]]:
        """The plain recipe of one frame, or of a still."""
        if not isinstance(self.tree.value, dict):
            return self.tree, list(self.problems)
        film = self.animation or Animation.read({"frames": 1})
        moment: dict[str, object] = {"t": film.time(frame), "frame": frame, "frames": film.length}
        expander = Expander(self.variables, moment, film.loop)
        fields = {
            key: expander.grid(item) if key == "grid" else expander.expand(item, {})
            for key, item in self.tree.value.items()
            if key not in ("vars", "animation")
        }
        tree = self.tree._replace(value=fields)
        for path, value in self.later:
            value = expander.grid(value) if path == ("grid",) else expander.expand(value, {})
            tree = overrides.apply(tree, Override(path, value))
        tree = self._rebased(tree, "") if len(self.texts) > bool(self.path) else tree
        return tree, [*self.problems, *expander.problems]

    def _rebased(self, item: Item, key: str) -> Item:
        """Paths that were written in a base recipe, as seen from this one's folder."""
        if isinstance(item.value, dict):
            return item._replace(value={k: self._rebased(x, k) for k, x in item.value.items()})
        if isinstance(item.value, list):
            return item._replace(value=[self._rebased(x, "") for x in item.value])
        is_path = key in PATH_KEYS and isinstance(item.value, str) and item.place.line > 0
        if not is_path or item.value.lower() in NAMES or item.value.startswith("~"):
            return item
        way = os.path.relpath(Path(item.place.file).parent.resolve(), self.folder.resolve())
        return item._replace(value=Path(way, item.value).as_posix())


def _is_about_generating(path: tuple[str, ...]) -> bool:
    return path[:2] in (("grid", "rows"), ("grid", "columns"), ("grid", "cell"))


def _merged(base: Item, own: Item) -> Item:
    """Mappings are merged key by key. Anything else is replaced."""
    if not (isinstance(base.value, dict) and isinstance(own.value, dict)):
        return own
    changed = {k: _merged(base.value[k], x) if k in base.value else x for k, x in own.value.items()}
    return own._replace(value=base.value | changed)
