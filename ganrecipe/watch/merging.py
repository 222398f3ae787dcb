"""Joins two sets of edits to one text, line by line."""

import re
from difflib import SequenceMatcher

_LINE_ENDING = r"\r\n?|\n"


def merged(base: str, ours: str, theirs: str) -> str | None:
    """None if they change the same line in different ways, or add lines at the same place."""
    if base in (ours, theirs):
        return theirs if base == ours else ours
    lines = base.splitlines(keepends=True)
    result: list[str] = []
    last = -1, 0
    for start, end, new in sorted({*_edits(lines, ours), *_edits(lines, theirs)}):
        if start < last[1] or (start, end) == last:
            return None
        result += [*lines[last[1] : start], *new]
        last = start, end
    return "".join(result + lines[last[1] :])


def _edits(lines: list[str], text: str) -> list[tuple[int, int, tuple[str, ...]]]:
    """Each is the lines from one number up to another, and those that take their place."""
    new = text.splitlines(keepends=True)
    opcodes = SequenceMatcher(None, lines, new).get_opcodes()
    return [(a, b, tuple(new[c:d])) for tag, a, b, c, d in opcodes if tag != "equal"]


def with_line_endings(text: str, like: str) -> str:
    """Editors change them all at once, which is no edit of any line."""
    own, wanted = (re.search(_LINE_ENDING, each) for each in (text, like))
    return re.sub(_LINE_ENDING, wanted[0], text) if own and wanted and own[0] != wanted[0] else text
