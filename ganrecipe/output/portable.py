"""Makes a recipe fit to publish: complete in itself, and without its author's folders or notes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import PureWindowsPath
from typing import Any

import yaml

from ganrecipe import limits
from ganrecipe.errors import RecipeError
from ganrecipe.identity import Dependency, hash_json
from ganrecipe.loading.work import Work
from ganrecipe.models.registry import cell_specs, path_keys
from ganrecipe.plan.plan import Plan
from ganrecipe.recipe import overrides
from ganrecipe.recipe.document import Document, file_keys, is_absolute
from ganrecipe.recipe.fields import VERSION
from ganrecipe.recipe.templates import mentioned

Names = Mapping[str, str]  # for each absolute path, what is published in its place

_FOLDERS = re.compile(r"(?<![\w/\\.:*)}])(file://|~|[A-Za-z]:)?[/\\][^\s/\\][^\n]*[/\\](?=\S)")


def public_names(dependencies: Iterable[Dependency]) -> Names:
    """A path is cut down to its last name. Different files of one name get part of their hash."""
    files = {each for each in dependencies if each.kind not in ("recipe", "config")}
    counts = Counter(name for name, _ in {(_cut(each.name), each.sha256) for each in files})
    names = {}
    for _, name, sha256 in files:
        short = PureWindowsPath(_cut(name))
        if is_absolute(name):
            is_shared = counts[short.name] > 1
            names[name] = f"{short.stem}-{sha256[:8]}{short.suffix}" if is_shared else short.name
    return names


def _cut(name: str) -> str:
    return PureWindowsPath(name).name if is_absolute(name) else name


def frame_recipe(work: Work, plan: Plan, names: Names) -> dict[str, Any]:
    """The recipe of one picture, with its templates expanded."""
    values = plan.loaded.values | {"model": plan.model.reference}
    return {"version": VERSION} | documents_written_in(values, work.inputs.documents, names)


def whole_recipe(
    work: Work, names: Names, also_used: str = ""
) -> tuple[dict[str, Any], list[tuple[str, Any]]]:
    """The recipe with its templates, and any settings that cannot be written into those.

    Variables are left out unless the recipe or the text `also_used` mentions them.
    """
    document = _with_settings(work.document, work.frames)
    values = document.rebased(document.tree).plain()
    values.pop("series", None)  # this is one of it
    changes = [(".".join(path), value.plain()) for path, value in document.later]
    variables = _used(values.pop("vars", None) or {}, repr((values, changes)) + also_used)
    values = {"version": VERSION} | ({"vars": variables} if variables else {}) | values
    values = documents_written_in(values, work.inputs.documents, names)
    return without_folders(values, names), without_folders(changes, names)


def _with_settings(document: Document, frames: int) -> Document:
    """The document with its `--set` values written in, unless that would change a frame."""
    with suppress(RecipeError):
        merged = replace(
            document, tree=reduce(overrides.apply, document.later, document.tree), later=()
        )
        pairs = ((merged.at(n), document.at(n)) for n in range(frames if document.later else 0))
        if all(new.plain() == old.plain() and not problems for (new, problems), (old, _) in pairs):
            return merged
    return document


def _used(variables: dict[str, Any], text: str) -> dict[str, Any]:
    """The variables that `text` mentions, and those that they mention in turn."""
    pending, used = [text], set[str]()
    while pending:
        fresh = (variables.keys() & mentioned(pending.pop())) - used
        used |= fresh
        pending += [repr(variables[name]) for name in fresh]
    return {name: value for name, value in variables.items() if name in used}


def documents_written_in(
    values: dict[str, Any], documents: Mapping[str, Any], names: Names | None = None
) -> dict[str, Any]:
    """The recipe with its genomes and latents in it, and with `names` for its other files."""
    specs, keys, whole = cell_specs(), file_keys(), path_keys()

    def rewritten(value: Any, key: str) -> Any:
        for spec in specs:
            value = spec.inlined(value, key, documents)
        if isinstance(value, list):
            return [rewritten(item, key) for item in value]
        if isinstance(value, dict) and key not in whole:
            return {name: rewritten(item, name) for name, item in value.items()}
        is_path = isinstance(value, str) and key in keys and "${{" not in value
        return (names or {}).get(value, _cut(value)) if is_path else value

    return rewritten(values, "")


def documents_moved_out(recipe: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The recipe with its genomes and latents named and not written in, and those by name.

    Written in, a large grid of them would be past the limit on a recipe's values.
    """
    keys, documents = path_keys(), {}

    def moved(value: Any, key: str, depth: int) -> Any:
        if key in keys and isinstance(value, dict) and not _is_computed(value):
            name = f"{key}s/{hash_json(value)[:16]}.json"
            documents[name] = value
            return name
        if isinstance(value, dict) and depth <= limits.NESTING:
            return {name: moved(item, name, depth + 1) for name, item in value.items()}
        if isinstance(value, list) and depth <= limits.NESTING:
            return [moved(item, "", depth + 1) for item in value]
        return value

    return moved(recipe, "", 0), documents


def _is_computed(value: object) -> bool:
    return any(sign in repr(value) for sign in ("${{", "'keys'"))


def without_folders(value: Any, names: Names) -> Any:
    """`value` without the absolute paths that its variables and expressions may hold."""
    if isinstance(value, dict) and "numbers" in value:  # a latent, whose base64 has slashes
        return value
    if isinstance(value, dict):
        return {without_folders(k, names): without_folders(x, names) for k, x in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(without_folders(item, names) for item in value)
    if not isinstance(value, str) or not re.search(r"[/\\]", value):
        return value
    for path in sorted(names, key=len, reverse=True):
        value = value.replace(path, names[path])
    folders = {
        path[: slash.start()] for path in names for slash in re.finditer(r"(?<=.)[/\\]", path)
    }
    for folder in sorted(folders, key=len, reverse=True):
        value = re.sub(rf"(?<![^'\"=]){re.escape(folder)}(?![^/\\'\"])", ".", value)
    return value if "${{" in value else _cut(value)


def public_source(text: str, names: Names) -> str:
    """A recipe's text as it was typed, but for the folders of absolute paths."""
    parts, end = [], 0
    with suppress(yaml.YAMLError):  # text that only ganrecipe's own reader takes counts as comments
        tokens: Iterable[Any] = yaml.scan(text, yaml.BaseLoader)
        for token in tokens:
            if token.id == "<scalar>":
                start, stop = token.start_mark.index, token.end_mark.index
                public = without_folders(token.value, names)
                parts += [_FOLDERS.sub("", text[end:start])]
                parts += [text[start:stop] if public == token.value else _quoted(public)]
                end = stop
    return "".join(parts) + _FOLDERS.sub("", text[end:])


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
