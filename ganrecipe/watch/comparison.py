"""What changed from one version to another, as JSON values."""

import itertools
from collections.abc import Iterator
from difflib import SequenceMatcher

from ganrecipe.errors import quoted
from ganrecipe.recipe.yaml_text import LINE_BREAK
from ganrecipe.watch.facts import Json
from ganrecipe.watch.version import Version

_MOST = 12  # changes that are spelt out
_ALIKE = 0.5  # of its characters, that a line keeps if it counts as changed
_FILES = {
    "weights": "model",
    "config": "model",
    "fit": "picture",
    "audio": "sound",
    "plug-in": "code of",
}


def comparison(old: Version, new: Version) -> Json:
    before = {each["name"]: each["text"] for each in old.facts["recipes"]}
    after = {each["name"]: each["text"] for each in new.facts["recipes"]}
    changes = list(itertools.islice(_changes(old, new), _MOST + 1))
    return {
        "changes": changes[:_MOST] + ["And more."] * (len(changes) > _MOST),
        "recipes": [
            {"name": name, "lines": list(_marked(before.get(name), after.get(name)))}
            for name in after | before
        ],
    }


def _changes(old: Version, new: Version) -> Iterator[str]:
    hashes = {(kind, name): sha256 for kind, name, sha256 in old.dependencies}
    yield from dict.fromkeys(
        f"The {_FILES.get(kind, kind)} {name} changed."
        for kind, name, sha256 in new.dependencies
        if hashes.get((kind, name), sha256) != sha256
    )
    if old.values == new.values and old.dependencies == new.dependencies:
        yield from ["A file that later frames read was saved."] * (old.meaning != new.meaning)
    yield from _settings(old.values, new.values, ())


def _settings(old: object, new: object, path: tuple[object, ...]) -> Iterator[str]:
    """By their paths, as `--set` would name them."""
    name = ".".join(map(str, path))
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        renamed = zip(old, new, strict=False) if path == ("hacks",) else []
        moves = {a: b for a, b in renamed if a not in new and b not in old and old[a] == new[b]}
        yield from (f"hacks.{was} moved to {now}." for was, now in moves.items())
        for key in (key for key in old | new if key not in [*moves, *moves.values()]):
            yield from _settings(old.get(key), new.get(key), (*path, key))
    elif old is None or new is None:
        yield from [f"{name} was {'added' if old is None else 'removed'}."] * (old != new)
    elif old != new:
        is_plain = not isinstance(old, dict | list) and not isinstance(new, dict | list)
        yield (
            f"{name} went from {quoted(old)} to {quoted(new)}." if is_plain else f"{name} changed."
        )


def _marked(old: str | None, new: str | None) -> Iterator[tuple[str, str]]:
    """Each line with its mark. A changed line comes twice: as it `was`, and as it is `now`."""
    before, after = (LINE_BREAK.split(text.rstrip()) if text else [] for text in (old, new))
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        for was, now in itertools.zip_longest(before[start:end], after[new_start:new_end]):
            if tag == "equal":
                yield "same", now
            elif was and now and SequenceMatcher(None, was, now).quick_ratio() >= _ALIKE:
                yield from (("was", was), ("now", now))
            else:
                yield from [("removed", was)] * (was is not None)
                yield from [("added", now)] * (now is not None)
