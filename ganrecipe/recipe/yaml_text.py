"""Reads YAML into a tree.

Only true, false, null and decimal numbers are given types, so `no`, `010` and `16:9` hold none of
YAML 1.1's surprises.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ganrecipe import limits
from ganrecipe.errors import Place, Problem, RecipeError, quoted
from ganrecipe.models.registry import text_keys
from ganrecipe.recipe import typos
from ganrecipe.recipe.tree import Item, SizeLimit

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_WHOLE = re.compile(r"[-+]?[0-9]{1,19}")
NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?$")
_KEY = re.compile(r"[0-9a-fA-F]{20,40}")
_NOT_FINITE = re.compile(r"[-+]?\.(nan|inf)", re.IGNORECASE)
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|II[*+]\0|MM\0[*+]|\0\0\0.ftyp", re.DOTALL)
LINE_BREAK = re.compile("\r\n|[\n\r]")

# Pasted text brings these unseen. YAML would take them for letters or line ends, or refuse them.
_UNSEEN = dict.fromkeys([0x0C, *range(0x7F, 0xA1), 0x2028, 0x2029], " ") | {0x200B: ""}
_UNSEEN |= dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")  # bytes kept by "surrogateescape"
_TABS_ALONE = re.compile(r"(?<![^\r\n])[ \t]+(?=[\r\n]|\Z)")

_CLOSE_THE_QUOTE = "Close the quote that opens here."
_QUOTE_IT = (
    'Put the expression in quotes, as in ["${{ x }}"]: it needs them inside [ ] or { }, or if it'
    " contains ': '."
)


def read_text(path: Path) -> str:
    """Bytes that are not Unicode become U+FFFD: harmless in a comment, an error in a name."""
    data = read_bytes(path)
    return data.decode(json.detect_encoding(data), errors="replace")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        message = f"Cannot read this file: {error.strerror}"
        raise RecipeError(Problem(Place(str(path)), message, "Check the path.")) from None
    if _PICTURE.match(data):
        remedy = "Name a .yaml file. `ganrecipe extract` prints the recipe that a picture carries."
        raise RecipeError(Problem(Place(str(path)), "This is a picture, not a recipe", remedy))
    if len(data) > limits.FILE_BYTES:
        message = f"This file is larger than {limits.FILE_BYTES:,} bytes"
        raise RecipeError(Problem(Place(str(path)), message, "Is it a recipe?"))
    return data


def cleaned(text: str) -> str:
    """What YAML is given. It has the same lines, and lacks only blanks and zero-width spaces."""
    return _TABS_ALONE.sub("", text.translate(_UNSEEN))


def parse(text: str, file: str) -> tuple[Item, list[Problem]]:
    """The tree, and the problems that did not prevent it from being built."""
    text = cleaned(text)
    reader = _Reader(text, file)
    try:
        reader.survey()
        node = next(yaml.compose_all(text, yaml.CBaseLoader), None)
    except yaml.MarkedYAMLError as error:
        raise RecipeError(reader.syntax_problem(error)) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n")
        message = "This file has control characters, so it is not plain text"
        raise RecipeError(Problem(reader.at(line, 0), message, "Save it as UTF-8 text.")) from None
    tree = reader.build(node, 0) if node else Item(None, reader.at(0, 0))
    return tree, reader.problems


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file, self.lines = text, file, LINE_BREAK.split(text)
        self.size_limit, self.text_keys = SizeLimit(), text_keys()
        self.problems: list[Problem] = []

    def at(self, line: int, column: int) -> Place:
        line = min(line, len(self.lines) - 1)
        return Place(self.file, line + 1, column + 1, self.lines[line])

    def place(self, mark: Any) -> Place:
        return self.at(mark.line, mark.column)

    def survey(self) -> None:
        """Refuse what composing would hide, or would overflow the stack on."""
        size_limit, depth, documents = SizeLimit(), 0, 0
        for event in yaml.parse(self.text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            documents += isinstance(event, yaml.DocumentStartEvent)
            if not isinstance(event, yaml.NodeEvent):
                continue
            place = self.place(event.start_mark)
            size_limit.spend(depth, place)
            if documents > 1 and getattr(event, "value", None) != "":
                remedy = "Keep one recipe in each file, and remove the '---' above."
                raise RecipeError(Problem(place, "A second document starts here", remedy))
            if getattr(event, "tag", None):
                remedy = "Remove it; quotes make a value text."
                raise RecipeError(Problem(place, "Recipes do not use YAML's !tags", remedy))

    def syntax_problem(self, error: yaml.MarkedYAMLError) -> Problem:
        place = self.place(error.problem_mark)
        cause = typos.suspect(place.text) or _QUOTE_IT * ("${{" in place.text)
        if slip := self._earlier_slip(error):
            place, cause = slip[0], typos.suspect(slip[0].text) or slip[1]
        if not cause and error.context_mark and "flow" in str(error.context):
            place, cause = self.place(error.context_mark), "Close the bracket that opens here."
            # The parser may not see that until the end, if a colour's # has made it a comment.
            lines = enumerate(self.text.splitlines()[: place.line], start=1)
            for number, line in (each for each in lines if typos.suspect(each[1]) == typos.COLOUR):
                place, cause = Place(place.file, number, line.index("#") + 1, line), typos.COLOUR
        cause = cause or "Check the indentation, and that every bracket and quote so far is closed."
        return Problem(place, f"This is not valid YAML: {error.problem}", cause)

    def _earlier_slip(self, error: yaml.MarkedYAMLError) -> tuple[Place, str] | None:
        """YAML lets text run on over lines, so it notices these only where that stops working."""
        with suppress(yaml.YAMLError):
            tokens: Iterable[Any] = yaml.scan(self.text, yaml.CBaseLoader)
            for token in (each for each in tokens if getattr(each, "style", "") in ("'", '"')):
                if token.start_mark.line != token.end_mark.line:
                    return self.place(token.start_mark), _CLOSE_THE_QUOTE
        if "quoted scalar" in str(error.context) and "escape" not in str(error.problem):
            return self.place(error.context_mark), _CLOSE_THE_QUOTE
        if "simple key" in str(error.context):
            return self.place(error.context_mark), typos.NO_COLON
        if re.search("mapping values|document start|expected key", str(error.problem)):
            return self._line_without_a_colon(self.place(error.problem_mark).line - 1)
        return None

    def _line_without_a_colon(self, before: int) -> tuple[Place, str] | None:
        """The nearest line above this one that has any text, if it has no key."""
        for line in reversed(range(before)):
            code = self.lines[line].partition("#")[0]
            if code.strip():
                start = len(code) - len(code.lstrip(" -"))
                has_key = re.search(r":(\s|$)", code) or code.strip()[0] in "-[]{}"
                return None if has_key else (self.at(line, start), typos.NO_COLON)
        return None

    def build(self, node: yaml.Node, depth: int) -> Item:
        place = self.place(node.start_mark)
        self.size_limit.spend(depth, place, node.value)
        if isinstance(node, yaml.SequenceNode):
            self._check_commas(node)
            return Item([self.build(child, depth + 1) for child in node.value], place)
        if isinstance(node, yaml.MappingNode):
            return Item(self._mapping(node, depth + 1), place)
        return Item(_scalar(node), place)

    def _check_commas(self, node: yaml.SequenceNode) -> None:
        """[0, 0,5] is three numbers to YAML. Its spaces say that two may have been meant."""
        ends = [self.place(child.end_mark) for child in node.value[:-1] if node.flow_style]
        gaps = {end: end.text[max(0, end.column - 2) : end.column + 1] for end in ends}
        tight = [end for end, gap in gaps.items() if re.fullmatch("[0-9],[0-9]", gap)]
        if tight and any(gap.endswith(", ") for gap in gaps.values()):
            remedy = f"{typos.DECIMAL_COMMA} If not, put a space after it."
            raise RecipeError(Problem(tight[0], "This could be one number or two", remedy))

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Item]:
        own: dict[str, Item] = {}
        merged: dict[str, Item] = {}
        for key_node, value_node in node.value:
            place, item = self.place(key_node.start_mark), self.build(value_node, depth)
            if not isinstance(key_node, yaml.ScalarNode):
                remedy = 'For an expression write "${{ x }}", with the $ and the quotes.'
                raise RecipeError(Problem(place, "A key must be a word or a number", remedy))
            key = key_of(key_node.value)
            if key in self.text_keys and isinstance(item.value, int | float):
                item = item._replace(value=value_node.value)
            if key == "<<":
                merged = _merge(item) | merged
            elif key in own:
                first = (own[key].key_place or place).line
                remedy = f"It is on line {first} too. Join the two, or remove one."
                self.problems.append(Problem(place, f"Duplicate key {quoted(key)}", remedy))
            else:
                own[key] = item._replace(key_place=place)
        return merged | own


def key_of(written: str) -> str:
    return str(int(written)) if _WHOLE.fullmatch(written) else written


def _merge(item: Item) -> dict[str, Item]:
    """The keys that `<<` brings. Earlier mappings win."""
    merged: dict[str, Item] = {}
    for source in item.value if isinstance(item.value, list) else [item]:
        if not isinstance(source.value, dict):
            raise RecipeError(
                Problem(source.place, "'<<' merges only mappings", "Write <<: *name.")
            )
        merged = source.value | merged
    return merged


def _scalar(node: Any) -> object:
    text: str = node.value
    if node.style or _KEY.fullmatch(text):  # quoted, a block of text, or a long key
        return text
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _WHOLE.fullmatch(text):
        return int(text)
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    return float(text) if NUMBER.fullmatch(text) else text
