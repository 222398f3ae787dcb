"""The 1000 ImageNet classes, by index, WordNet id or any synonym."""

import difflib
import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from ganrecipe.errors import Invalid, quoted
from ganrecipe.files import DATA

_ALIASES = {"frog": 32}  # not a label, but what the article's "frog" resolved to


class ImageClass(NamedTuple):
    number: int
    wordnet_id: str
    synonyms: list[str]


@cache
def all_classes() -> list[ImageClass]:
    lines = (DATA / "imagenet.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return [ImageClass(n, wnid, names.split(", ")) for n, (wnid, names) in enumerate(rows)]


def class_name(number: int) -> str:
    return all_classes()[number].synonyms[0]


def find_class(name: object) -> int:
    """The index of the one class that `name` means."""
    if isinstance(name, bool) or not isinstance(name, int | str):
        raise Invalid(
            f"{quoted(name)} is not a class", "Write a name, such as valley, or an index."
        )
    if re.fullmatch(r"\s*-?[0-9]{1,18}\s*", str(name)):
        if not 0 <= int(name) < len(all_classes()):
            raise Invalid(f"There is no class {name}", "Classes are numbered from 0 to 999.")
        return int(name)
    matches = _by_name().get(_plain(str(name)), [])
    if len(matches) > 1:
        raise Invalid(f"{quoted(name)} fits several classes", _offer("Write one of:", matches))
    if not matches:
        raise Invalid(f"No class is called {quoted(name)}", _suggest(str(name)[:80]))
    return matches[0]


def search_classes(text: str) -> list[int]:
    """Classes with `text` in a name, whole words first; failing that, those spelt like it."""
    plain = _plain(text)
    word = re.compile(rf"\b{re.escape(text.strip())}\b", re.IGNORECASE)
    found = [entry.number for entry in all_classes() if any(map(word.search, entry.synonyms))]
    found += [number for name, numbers in _by_name().items() if plain in name for number in numbers]
    if not found:
        close = difflib.get_close_matches(plain, _by_name(), n=3, cutoff=0.7)
        found = [number for name in close for number in _by_name()[name]]
    return list(dict.fromkeys(found))


@lru_cache(maxsize=256)
def _suggest(name: str) -> str:
    # Comparing spellings is slow, and a file full of wrong names must still be refused quickly.
    found = search_classes(name) if _suggest.cache_info().currsize < 256 else []
    return (
        _offer("Did you mean:", found[:6]) if found else "`ganrecipe classes WORD` searches them."
    )


def _offer(lead: str, numbers: list[int]) -> str:
    rows = (f"  {n}  {', '.join(all_classes()[n].synonyms)}" for n in numbers)
    return "\n".join([lead, *rows])


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold().replace("\u2019", "'")


@cache
def _by_name() -> dict[str, list[int]]:
    numbers = defaultdict(list, {name: [number] for name, number in _ALIASES.items()})
    for entry in all_classes():
        for name in dict.fromkeys(map(_plain, [entry.wordnet_id, *entry.synonyms])):
            numbers[name].append(entry.number)
    return dict(numbers)
