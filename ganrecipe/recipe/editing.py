"""Edits a recipe's text in place, leaving its comments, spacing and other values as typed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ganrecipe.recipe import yaml_text
from ganrecipe.recipe.outline import OFF, Outline, outline

_NEEDS_NO_QUOTES = re.compile(
    r"(?!(true|false|null)$)[a-z_][\w./-]*( [\w./-]+)*|-?[0-9]+\.\.-?[0-9]+", re.IGNORECASE
)


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


def values_of(text: str) -> Any:
    return yaml_text.parse(text, "")[0].plain()


def rewritten(text: str, values: dict[str, Any]) -> str:
    """`text` with only those parts changed that differ from `values`.

    A mapping's keys are matched by their order, so another key in the same place is a renaming.
    Where a value with an anchor changes, its aliases follow it.
    """
    pieces, end = [], 0
    for splice in _Editor(text).changes(outline(text), values_of(text), values):
        pieces += [text[end : splice.start], splice.text]
        end = splice.end
    return "".join(pieces) + text[end:]


def switched(text: str, layer: str, is_on: bool) -> str:
    """With the chain under this key of `hacks` commented out, or brought back.

    The key stays, so that a base's chain at that layer does not take its place.
    """
    chain = _chains(text)[layer]
    before, lines, after = text[: chain.start], text[chain.start : chain.end], text[chain.end :]
    if is_on:
        return before + re.sub(rf"(?<![^\r\n])([ \t]*){OFF}", r"\1", lines).rstrip() + after
    editor = _Editor(text)
    depth = len(editor.indent(chain.start))
    lines = re.sub(rf"(?<![^\r\n])([ \t]{{0,{depth}}}+)(?=[ \t]*\S)", rf"\1{OFF}", lines)
    if chain.is_in_flow:  # the comment must not swallow what follows
        lines += editor.newline + "  "
    return before + " " * (not before[-1].isspace()) + lines + after


def switched_off(text: str) -> list[str]:
    """The keys of `hacks` whose chains `switched` can bring back."""
    if OFF not in text:
        return []
    written = values_of(text).get("hacks")
    chains = _chains(text).items() if isinstance(written, dict) else []
    return [k for k, at in chains if written.get(k) is None and OFF in text[at.start : at.end]]


def is_spelt_out(text: str, layer: str) -> bool:
    """Whether this key of `hacks` is in the text, and does not come from a base or an alias."""
    return layer in _chains(text)


def _chains(text: str) -> dict[str, Outline]:
    hacks = outline(text).entries().get("hacks")
    return {layer: chain for layer, (_, chain) in hacks[1].entries().items()} if hacks else {}


class _Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = (yaml_text.LINE_BREAK.search(text) or "\n")[0]

    def indent(self, offset: int) -> str:
        """As many spaces as there are characters before `offset` in its line."""
        return " " * (offset - 1 - max(self.text.rfind(end, 0, offset) for end in "\r\n"))

    def changes(
        self, at: Outline, old: Any, new: Any, key: Outline | None = None
    ) -> Iterator[_Splice]:
        """In the order of the text. `key` is the one that the value stands under."""
        if json.dumps(old) == json.dumps(new):  # which tells the order of keys too
            return
        if isinstance(old, dict) and isinstance(new, dict) and _has_room(at, old, new):
            yield from self._mapping(at, old, new)
        elif isinstance(old, list) and isinstance(new, list) and len(at.parts) == len(new) > 0:
            for item in zip(at.parts, old, new, strict=True):
                yield from self.changes(*item)
        elif old != new or isinstance(old, dict | list):  # 1.0 may stay for 1
            yield self._with_comments(self._replacement(at, new, key), at, key)

    def _mapping(self, at: Outline, old: dict[str, Any], new: dict[str, Any]) -> Iterator[_Splice]:
        entries, names = at.entries(), dict(zip(old, new, strict=False))
        for name, (key, value) in entries.items():
            if name in names:
                if names[name] != name:
                    spell = _quoted if self.text[key.start] == '"' else _key  # as JSON needs
                    yield _Splice(key.start, key.end, spell(names[name]))
                yield from self.changes(value, old[name], new[names[name]], key)
        merged = [name for name in old if name not in entries and old[name] != new[name]]
        indent, end = self.indent(at.parts[0].start), at.parts[-1].end
        if at.is_block:  # after any comment on its last line
            found = yaml_text.LINE_BREAK.search(self.text, end)
            end = found.start() if found else len(self.text)
        for name in [*merged, *list(new)[len(old) :]]:
            if at.is_block:
                added = f"{self.newline}{indent}{_key(name)}:{self._under(new[name], indent)}"
            else:
                added = f", {_key(name)}: {_flow(new[name])}"
            yield _Splice(end, end, added)

    def _replacement(self, at: Outline, new: Any, key: Outline | None) -> _Splice:
        if key and at.is_in_flow and at.start == at.end:
            return _Splice(key.end, at.end, f": {_flow(new)}")
        if key and not at.is_in_flow and (at.is_block or not at.key):
            return _Splice(key.end, at.end, ":" + self._under(new, self.indent(key.start)))
        is_step = isinstance(new, dict) and len(new) == 1 and not (key or at.is_in_flow)
        gap = " " * (at.start > 0 and self.text[at.start - 1] in ":-")
        return _Splice(at.start, at.end, gap + (_flow(new)[1:-1] if is_step else _flow(new)))

    def _with_comments(self, splice: _Splice, at: Outline, key: Outline | None) -> _Splice:
        """The comments among what is replaced go on lines of their own, before the new value."""
        edges = [splice.start, *_scalar_edges(at), splice.end]
        gaps = (self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        comments = [found for gap in gaps for found in re.findall(r"(?<!\S)#[^\r\n]*", gap)]
        if not comments:
            return splice
        line = self.newline + (self.indent(key.start) + "  " if key else self.indent(at.start))
        colon = ":" * splice.text.startswith(":")
        parts = [*comments, splice.text.removeprefix(":").lstrip()]
        return splice._replace(text=colon + "".join(line + part for part in parts))

    def _under(self, value: Any, indent: str) -> str:
        """What follows the colon of a key in a block. Rows and chains get a line each."""
        start = f"{self.newline}{indent}  "
        if value and isinstance(value, list) and all(isinstance(row, list) for row in value):
            return "".join(f"{start}- {_flow(row)}" for row in value)
        if value and isinstance(value, dict) and all(isinstance(x, list) for x in value.values()):
            return "".join(f"{start}{_key(name)}: {_flow(x)}" for name, x in value.items())
        return f" {_flow(value)}"


def _scalar_edges(at: Outline) -> list[int]:
    """The start and the end of each scalar, within which a # is not a comment."""
    return [edge for part in at.parts for edge in _scalar_edges(part)] or [at.start, at.end]


def _has_room(at: Outline, old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether one mapping can become the other by changing and adding entries."""
    entries = at.entries()
    is_lone_pair = at.is_block and at.is_in_flow  # as in [noise: 0.2]
    if not entries or len(new) < len(old) or (is_lone_pair and len(new) > 1):
        return False
    return all(was in entries or was == now for was, now in zip(old, new, strict=False))


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)}: {_flow(x)}" for key, x in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    is_plain = isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value)
    return value if is_plain else _quoted(value)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch("0|-?[1-9][0-9]*", name) else _flow(name)
