"""A model's classes, by index, WordNet id or any of their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from ganrecipe.errors import Invalid, quoted, spelt_like
from ganrecipe.files import DATA

# "frog" is what the article wrote. The others tell apart classes whose labels start alike.
_EXTRA_NAMES = {32: "frog", 134: "crane bird", 517: "crane machine", 638: "maillot tights"}
# Label files put an index or a WordNet id before the names, as in "933) cheeseburger".
_NUMBERED = re.compile(r"""(n[0-9]{8}|[0-9]{1,4})[\s_:,.)-]+['"]?(.+?)['",]*""")
_FEW = 40  # classes, up to which an error lists them all


class ImageClass(NamedTuple):
    number: int
    wordnet_id: str
    names: list[str]

    @property
    def label(self) -> str:
        return ", ".join(self.names + self.extra_names)

    @property
    def extra_names(self) -> list[str]:
        return (
            [_EXTRA_NAMES[self.number]] if self.wordnet_id and self.number in _EXTRA_NAMES else []
        )


class Classes:
    def __init__(self, entries: Iterable[ImageClass]) -> None:
        self.entries = {entry.number: entry for entry in entries}

    def name(self, number: int) -> str:
        return self.entries[number].names[0] if number in self.entries else f"class {number}"

    def find(self, text: str) -> int:
        """The index of the one class that `text` means."""
        matches = self.matches(text)
        if len(matches) > 1:
            remedy = self._offer("Write the number or the last name of one:", matches)
            raise Invalid(f"{quoted(text)} fits several classes", remedy)
        if matches:
            return matches[0]
        if len(self.entries) <= _FEW:
            known = ", ".join(entry.names[0] for entry in self.entries.values())
            raise Invalid(f"This model has no class {quoted(text)}", f"It knows: {known}.")
        if text.strip().lstrip("-").isdecimal():
            remedy = f"Classes are numbered from {min(self.entries)} to {max(self.entries)}."
            raise Invalid(f"There is no class {text[:20]}", remedy)
        found = self.search(text[:80], most=6)
        remedy = self._offer("Did you mean:", found) if found else ""
        raise Invalid(
            f"No class is called {quoted(text)}",
            remedy or "`ganrecipe classes WORD` searches them.",
        )

    def matches(self, text: str) -> list[int]:
        """The classes that `text` could mean. A first name counts for more than a later one."""
        text = text.strip()
        numbers = self._by_name.get(_plain(text))
        if numbers is None:
            # Every part of a label has to agree, so a list that counts from 1 is refused.
            numbered = _NUMBERED.fullmatch(text)
            parts = numbered.groups() if numbered else text.split(",")
            found = [set(self._by_name.get(_plain(part), [])) for part in parts]
            return sorted(set.intersection(*found))
        for is_meant in (lambda name: name == text, lambda name: _plain(name) == _plain(text)):
            if len(numbers) > 1 and (firsts := [n for n in numbers if is_meant(self.name(n))]):
                return firsts
        return numbers

    def label_starting(self, words: list[str]) -> str | None:
        """The whole label of several names that these words start with, if there is one."""
        for number in self.matches(words[0]):
            names = self.entries[number].names
            is_first = _plain(words[0]).endswith(_plain(names[0]))
            if is_first and len(names) > 1 and words[1 : len(names)] == names[1:]:
                return ", ".join(names)
        return None

    def search(self, text: str, most: int | None = None) -> list[int]:
        """Classes with `text` in a name, whole words first; failing that, those spelt like it."""
        plain = _plain(text)
        names = (
            [name for name in self._by_name if plain in name] if plain in self._all_names else []
        )
        numbers = [
            n for name in names or spelt_like(plain, self._by_name, 3) for n in self._by_name[name]
        ]
        if names:
            word = re.compile(rf"\b{re.escape(text.strip())}\b", re.IGNORECASE)
            numbers.sort(key=lambda number: not word.search(self.entries[number].label))
        return list(dict.fromkeys(numbers))[:most]

    def _offer(self, lead: str, numbers: list[int]) -> str:
        return "\n".join([lead, *(f"  {n}  {self.entries[n].label}" for n in numbers)])

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for entry in self.entries.values():
            names = [*entry.names, *entry.extra_names, "".join(entry.names), entry.wordnet_id]
            for name in dict.fromkeys(map(_plain, filter(None, [*names, str(entry.number)]))):
                numbers[name].append(entry.number)
        return dict(numbers)

    @cached_property
    def _all_names(self) -> str:
        return "\n".join(self._by_name)


@cache
def imagenet() -> Classes:
    lines = (DATA / "imagenet.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return Classes(ImageClass(n, wnid, names.split(", ")) for n, (wnid, names) in enumerate(rows))


def own_classes(numbers: Mapping[str, int]) -> Classes:
    """A class that has the name and number of one of ImageNet's has its other names too."""
    return Classes(
        imagenet().entries[n] if n in imagenet().matches(name) else ImageClass(n, "", [name])
        for name, n in numbers.items()
    )


@lru_cache(maxsize=256)  # a large grid says the same few names many times
def _plain(name: str) -> str:
    """A name without what people vary in it: case, spaces and punctuation. 007 becomes 7."""
    if re.fullmatch(r"\s*-?[0-9]{1,18}\s*", name):
        return str(int(name))
    return re.sub(r"[\s_,()-]", "", name).casefold().replace("\u2019", "'")
