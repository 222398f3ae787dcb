"""Where each value of a recipe stands in its text."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from ganrecipe.recipe import yaml_text

OFF = "#~ "  # starts each line of a value that has been switched off

_COLON = re.compile(r"[ \t]*:")
_ANCHOR = re.compile(r"&\S+\s+")
# Comments, as far as the last one that starts with the mark.
_SWITCHED_OFF = re.compile(rf"(?:\s*+(?:#(?!~ )[^\r\n]*+\s*+)*+{OFF}[^\r\n]*+)++")
_UP_TO_NEXT = re.compile(r"\s*(?=[,}])")


class Outline(NamedTuple):
    """A value's characters, from `start` up to `end`. An alias has no parts."""

    start: int
    end: int
    parts: "tuple[Outline, ...]" = ()  # a list's items, or a mapping's keys and values in turn
    key: str = ""  # that it would be, if it is a scalar
    is_block: bool = False  # whether it is a collection that has no brackets
    is_in_flow: bool = False  # whether it stands within brackets

    def entries(self) -> "dict[str, tuple[Outline, Outline]]":
        pairs = zip(self.parts[::2], self.parts[1::2], strict=False)
        return {key.key: (key, value) for key, value in pairs}


def outline(text: str) -> Outline:
    """Of a text that `yaml_text.parse` accepts, and that is not empty."""
    events: Iterator[Any] = iter(yaml.parse(yaml_text.cleaned(text), yaml.CBaseLoader))
    root = next(event for event in events if isinstance(event, yaml.NodeEvent))
    return _Outliner(text, events).read(root, is_in_flow=False)


class _Outliner:
    def __init__(self, text: str, events: Iterator[Any]) -> None:
        self.text, self.events = text, events
        self.lines = [0, *(found.end() for found in yaml_text.LINE_BREAK.finditer(text))]

    def read(self, event: Any, is_in_flow: bool) -> Outline:
        start, end = self._offset(event.start_mark), self._offset(event.end_mark)
        if isinstance(event, yaml.CollectionStartEvent):
            return self._collection(event, start, is_in_flow)
        if isinstance(event, yaml.AliasEvent) or start == end:
            return Outline(start, end, is_in_flow=is_in_flow)
        if anchor := _ANCHOR.match(self.text, start, end):
            start = anchor.end()
        end = start + len(self.text[start:end].rstrip())  # a block of text takes its last break
        return Outline(start, end, key=yaml_text.key_of(event.value), is_in_flow=is_in_flow)

    def _collection(self, opening: Any, start: int, is_in_flow: bool) -> Outline:
        parts = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            parts.append(self.read(event, bool(opening.flow_style)))
            is_value = isinstance(opening, yaml.MappingStartEvent) and len(parts) % 2 == 0
            if is_value and parts[-1].start == parts[-1].end:
                parts[-1] = self._after(parts[-2], parts[-1])
        is_block = self.text[self._offset(event.start_mark) : self._offset(event.end_mark)] == ""
        end = parts[-1].end if is_block else self._offset(event.end_mark)
        return Outline(start, end, tuple(parts), is_block=is_block, is_in_flow=is_in_flow)

    def _after(self, key: Outline, nothing: Outline) -> Outline:
        """A value that is left out starts at its colon's end, and has any lines switched off."""
        colon = _COLON.match(self.text, key.end)
        if not colon:
            return nothing._replace(start=key.end, end=key.end)
        lines = _SWITCHED_OFF.match(self.text, colon.end())
        if lines and nothing.is_in_flow:
            lines = _UP_TO_NEXT.match(self.text, lines.end())
        return nothing._replace(start=colon.end(), end=(lines or colon).end())

    def _offset(self, mark: Any) -> int:
        """YAML's columns do not count zero-width spaces."""
        if mark.line >= len(self.lines):
            return len(self.text)
        start, column = self.lines[mark.line], mark.column
        while (wanted := mark.column + self.text.count("\u200b", start, start + column)) > column:
            column = wanted
        return start + column
