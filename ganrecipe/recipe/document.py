"""A recipe as it is written: its file, those that it extends, and changes made from outside."""

import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from ganrecipe import limits
from ganrecipe.audio.sound import Heard, Sound
from ganrecipe.errors import Invalid, Invalids, Place, Problem, RecipeError, quoted
from ganrecipe.inputs import Inputs
from ganrecipe.models.latents.spec import is_picture
from ganrecipe.models.registry import named_model, path_keys, path_mappings
from ganrecipe.recipe import overrides, yaml_text
from ganrecipe.recipe.animation import Animation
from ganrecipe.recipe.fields import Recipe
from ganrecipe.recipe.overrides import Changes, Override
from ganrecipe.recipe.templates import BUILT_IN, Expander
from ganrecipe.recipe.tree import Item, SizeLimit, from_python
from ganrecipe.specs.cells import CELL_KEYS

RecipeLike = str | os.PathLike[str] | Mapping[Any, Any]

SUFFIXES = ".yaml", ".yml"


@dataclass(frozen=True)
class Document:
    tree: Item
    folder: Path  # from which its paths start
    texts: dict[Path, str]  # its own first
    path: Path | None = None  # of its own file
    problems: tuple[Problem, ...] = ()
    later: tuple[Override, ...] = ()  # changes to make once templates are expanded
    # For each base, by its file, the way from `folder` to the folder that its paths start from.
    bases: dict[str, str] = field(default_factory=dict)
    is_carried: bool = False  # by the picture at `path`
    inputs: Inputs = field(default_factory=Inputs)  # through which its sound is read

    @staticmethod
    def open(recipe: RecipeLike, paths: set[Path], text: str | None = None) -> "Document":
        """Every file that is looked for is added to `paths`, even if this fails.

        Any `text` stands in for what the recipe's own file says.
        """
        if isinstance(recipe, Mapping):
            tree = from_python(recipe, Place("recipe"), SizeLimit())
            return Document(tree, Path(), {})._extended(paths, "")
        return Document._read(Path(recipe), {}, paths, "", text)

    @staticmethod
    def carried(values: Mapping[str, Any], picture: Path, folder: Path) -> "Document":
        tree = from_python(values, Place(str(picture)), SizeLimit())
        return Document(tree, folder, {}, picture, is_carried=True)

    @staticmethod
    def _read(
        path: Path, texts: dict[Path, str], paths: set[Path], way: str, text: str | None = None
    ) -> "Document":
        paths.add(path)
        text = yaml_text.read_text(path) if text is None else text
        tree, problems = yaml_text.parse(text, str(path))
        texts = texts | {path.resolve(): text}
        return Document(tree, path.parent, texts, path, tuple(problems))._extended(paths, way)

    def _extended(self, paths: set[Path], way: str) -> "Document":
        link = self.tree.child("extends")
        if link is None:
            return self
        try:
            path = self._base_path(link.value, paths)
        except Invalid as fault:
            raise RecipeError(*self.problems, link.locate(fault)) from None
        # Only the folders that were typed may reach a picture's record. An absolute path is cut
        # down to its last name there, so that is used wherever the typed ones do not lead.
        typed = posixpath.normpath(posixpath.dirname(link.value.replace("\\", "/")))
        leads_there = (self.folder / typed).resolve() == path.parent
        way = _joined(way, typed if leads_there else path.parent.as_posix())
        base = Document._read(path, self.texts, paths, way)
        own = {key: item for key, item in self.tree.value.items() if key != "extends"}
        return replace(
            self,
            tree=_merged(base.tree, self.tree._replace(value=own)),
            texts=base.texts,
            problems=self.problems + base.problems,
            bases=base.bases | {str(path): way},
        )

    def _base_path(self, name: object, paths: set[Path]) -> Path:
        if not isinstance(name, str) or not name.lower().endswith(SUFFIXES):
            raise Invalid(f"{quoted(name)} is not a recipe", "Name a .yaml file.")
        path = Inputs(self.folder, paths=paths).file(name, limits.FILE_BYTES)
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
            if self.is_carried and not Recipe.is_settable(override.path[0]):
                raise override.refuse(
                    f"{self.path} has no {quoted(override.path[0])} to set, because a picture"
                    " carries its recipe with the variables worked out",
                    "Render the recipe's own file with this setting, or set a field such as seed.",
                )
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

    @property
    def animation(self) -> Animation | None:
        """Its length is known, even if that comes from a sound."""
        return self._film[0]

    @property
    def sound(self) -> Sound | None:
        return self._film[1]

    @cached_property
    def _film(self) -> tuple[Animation | None, Sound | None]:
        item = self.tree.child("animation")
        if item is None or item.value is None:
            return None, None
        expander = Expander(self.variables, {}, False, self._seed)
        item = self.rebased(expander.expand(item, ("animation",), {}))
        try:
            animation = Animation.read(item.plain())
            if animation.audio and "audio" in self.variables:
                remedy = "Expressions know the sound by that name, so give the variable another."
                raise Invalid("There is a variable called audio", remedy, ("audio",))
            sound = animation.sound(self.inputs)
        except Invalids as error:
            raise RecipeError(*(expander.problems or map(item.locate, error.faults))) from None
        return animation.model_copy(update={"frames": sound.frames}) if sound else animation, sound

    @property
    def _seed(self) -> Item | None:
        changed = [value for path, value in self.later if path == ("seed",)]
        return changed[-1] if changed else self.tree.child("seed")

    def at(self, frame: int) -> tuple[Item, list[Problem]]:
        """The plain recipe of one frame, or of a still."""
        if not isinstance(self.tree.value, dict):
            return self.tree, list(self.problems)
        film = self.animation or Animation.read({"frames": 1})
        moment: dict[str, object] = {"t": film.time(frame), "frame": frame, "frames": film.length}
        if self.sound:
            moment["audio"] = Heard(self.sound, frame)
        expander = Expander(self.variables, moment, film.loop, self._seed)
        fields = {
            key: expander.grid(item) if key == "grid" else expander.expand(item, (key,), {})
            for key, item in self.tree.value.items()
            if key not in ("vars", "animation", "series")
        }
        tree = self.tree._replace(value=fields)
        for path, value in self.later:
            value = expander.grid(value) if path == ("grid",) else expander.expand(value, path, {})
            tree = overrides.apply(tree, Override(path, value))
        tree = _timed(tree, film.time(frame), film.loop)
        return self.rebased(tree), [*self.problems, *expander.problems]

    def rebased(self, tree: Item) -> Item:
        """`tree` with the paths that were written in a base as seen from this recipe's folder."""
        keys, mappings = file_keys(), path_mappings()

        def rebase_key(name: str, item: Item) -> str:
            way = self.bases.get((item.key_place or item.place).file)
            return _joined(way, name) if way and "." in name and "${{" not in name else name

        def rebase(item: Item, key: str) -> Item:
            if key in mappings and isinstance(item.value, dict):
                return item._replace(value={rebase_key(k, x): x for k, x in item.value.items()})
            way = self.bases.get(item.place.file)
            is_path = key in keys and isinstance(item.value, str)
            if key in (*CELL_KEYS, "palette"):  # under which other text is a class or a colour
                is_path = is_picture(item.value)
            if not (way and is_path) or re.fullmatch(r"\$\{\{.*\}\}", item.value):
                return item
            if key == "model" and named_model(item.value):
                return item
            return item._replace(value=_joined(way, item.value))

        return tree.mapped(rebase) if self.bases else tree


def file_keys() -> set[str]:
    """The keys whose values, if they are text, may name files."""
    return {"model", "image", "mask", "palette", "profile", "audio", *path_keys()}


def is_absolute(name: str) -> bool:
    return bool(PureWindowsPath(name).anchor) or name.startswith("~")  # it knows both slashes


def _joined(way: str, name: str) -> str:
    if is_absolute(name) or way in ("", "."):
        return name
    return way if name == "." else f"{way.rstrip('/')}/{name.removeprefix('./')}"


def _timed(tree: Item, t: float, loops: bool) -> Item:
    """`tree` with the frame's time in each travelling cell that has none of its own."""

    def add_time(item: Item, key: str) -> Item:
        if not (isinstance(item.value, dict) and "through" in item.value):
            return item
        defaults = {"at": Item(t, item.place), "loop": Item(loops, item.place)}
        return item._replace(value=defaults | item.value)

    return tree.mapped(add_time)


def _is_about_generating(path: tuple[str, ...]) -> bool:
    return path[:2] in (("grid", "rows"), ("grid", "columns"), ("grid", "cell"))


def _merged(base: Item, own: Item) -> Item:
    """Mappings are merged key by key. Anything else is replaced."""
    if not (isinstance(base.value, dict) and isinstance(own.value, dict)):
        return own
    changed = {k: _merged(base.value[k], x) if k in base.value else x for k, x in own.value.items()}
    return own._replace(value=base.value | changed)
