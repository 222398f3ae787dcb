"""The failures that users are told about. Anything else that is raised is a bug."""

from collections.abc import Iterable
from typing import NamedTuple

from ganrecipe import limits

# The way to a value in a recipe, such as ("hacks", 4, 0, "noise").
KeyPath = tuple[str | int, ...]


class GanrecipeError(Exception):
    """Something could not be done. The message says why, and what to do about it."""

    status = 1


class UsageError(GanrecipeError):
    """The call itself is wrong."""

    status = 2


class Invalids(ValueError):
    """Bad values, raised by code that does not know where in the recipe they stand."""

    def __init__(self, faults: list["Invalid"]) -> None:
        super().__init__(" ".join(f"{f.message}. {f.remedy}".strip() for f in faults[:3]))
        self.faults = faults

    def under(self, *key_path: str | int) -> list["Invalid"]:
        """The faults as seen from further out."""
        return [Invalid(f.message, f.remedy, (*key_path, *f.at), f.about_key) for f in self.faults]


class Invalid(Invalids):
    """One bad value. `at` leads from what was checked to the part at fault, which may be a key."""

    def __init__(
        self, message: str, remedy: str = "", at: KeyPath = (), about_key: bool = False
    ) -> None:
        self.message, self.remedy, self.at, self.about_key = message, remedy, at, about_key
        super().__init__([self])


class Place(NamedTuple):
    """A spot in a file. Lines and columns count from 1; line 0 means that there is no text."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""

    def excerpt(self, width: int = 100) -> list[str]:
        """The line, or the stretch of a long line about the column, with a caret under it."""
        start = max(0, self.column - width + 20) if len(self.text) > width else 0
        shown = printable(self.text[start : start + width])
        return [shown, " " * (self.column - 1 - start) + "^"] if shown.strip() else []


class Problem(NamedTuple):
    place: Place
    message: str
    remedy: str = ""

    def __str__(self) -> str:
        file, line, column, _ = self.place
        heading = printable(f"{file}:{line}:{column}" if line else file)
        lines = [f"{heading}: {printable(self.message)}"]
        lines += [f"    {row}" for row in self.place.excerpt()]
        lines += [f"  {printable(row)}" for row in self.remedy.splitlines()]
        return "\n".join(lines)


class RecipeError(UsageError):
    """Everything that is wrong with a recipe."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = sorted(set(problems))

    def __str__(self) -> str:
        shown = [str(problem) for problem in self.problems[: limits.PROBLEMS]]
        hidden = len(self.problems) - len(shown)
        return "\n\n".join(shown + [f"... and {hidden} more."] * (hidden > 0))


def printable(text: str) -> str:
    """`text` without the control characters by which a stranger's file could drive a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def quoted(value: object, width: int = 60) -> str:
    text = repr(value)
    return text if len(text) <= width else text[:width] + "..."


def spelt_like(word: object, choices: Iterable[str], most: int = 1) -> list[str]:
    """The choices that `word` could be a slip of the fingers for, nearest first."""
    from rapidfuzz import distance, process

    alike = distance.OSA.normalized_similarity  # which counts swapped letters as one slip
    found = process.extract(
        str(word)[:80].lower(), list(choices), scorer=alike, limit=most, score_cutoff=0.7
    )
    return [choice for choice, _, _ in found]


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """The remedy for a word that is none of `choices`."""
    names = list(choices)
    close = spelt_like(word, names)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."


def ran_out_of_memory(error: Exception) -> bool:
    """torch raises a plain `RuntimeError` for this on the processor and on Apple's GPU."""
    signs = "out of memory", "allocate memory", "not enough memory", "Invalid buffer size"
    return isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
