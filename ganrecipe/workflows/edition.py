"""The works that one command stands for, if its recipe has a `series` or `--set` has a range."""

import itertools
import math
import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import NamedTuple

from ganrecipe import limits
from ganrecipe.errors import RecipeError, UsageError, printable
from ganrecipe.loading.work import Work
from ganrecipe.recipe.overrides import Changes
from ganrecipe.recipe.series import series_of, several

_FIELD = re.compile(r"\{([a-zA-Z_][\w.]*)(?::0([1-9])d?)?\}")  # {n}, or {n:02} for two digits


class Choice(NamedTuple):
    """One value of one setting."""

    name: str
    text: str
    changes: Changes
    is_numbering: bool = True  # whether it tells the members apart, and so belongs in their names

    @property
    def label(self) -> str:
        """Fit for a file's name, in which no folder may be named or reached."""
        is_path = re.search(r"[/\\].*\D", self.text)
        text = PureWindowsPath(self.text).stem if is_path else self.text
        return re.sub(r"[^\w.+-]+", "_", text).strip("._")[:60]


class Member(NamedTuple):
    work: Work
    choices: tuple[Choice, ...]

    @property
    def settings(self) -> list[str]:
        return [f"{choice.name}={choice.text}" for choice in self.choices]

    @property
    def numbering(self) -> list[str]:
        """The settings that say which of the edition it is."""
        return [printable(f"{c.name}={c.text}") for c in self.choices if c.is_numbering]


def edition_of(work: Work, changes: Changes) -> list[Member]:
    """One member, unless a setting has several values. Then there is one for each combination."""
    if isinstance(changes, Mapping):
        given = [[Choice(name, str(x), {name: x})] for name, x in changes.items()]
    else:
        given = [_choices(text) for text in changes]
    series = series_of(work.document)
    axes = [
        [Choice(name, str(value), {name: value}) for value in values]
        for name, values in series.items()
        if all(axis[0].name not in (name, f"vars.{name}") for axis in given)
    ]
    plain = _changed(work, tuple(axis[0] for axis in given if len(axis) == 1))
    axes += [_meant(axis, plain) for axis in given]
    if math.prod(map(len, axes)) > limits.VARIANTS:
        raise UsageError(f"An edition has at most {limits.VARIANTS} pictures. Draw it in parts.")
    axes = [
        [c._replace(is_numbering=len(axis) > 1 or c.name in series) for c in axis] for axis in axes
    ]
    return [Member(_changed(work, choices), choices) for choices in itertools.product(*axes)]


def _choices(setting: str) -> list[Choice]:
    """The setting as it was typed, followed by its values if it could stand for several."""
    name, _, text = setting.partition("=")
    values = parts if all(parts := several(text)) else []
    split = [Choice(name.strip(), value, [f"{name}={value}"]) for value in values]
    return [Choice(name.strip(), text, [setting]), *(split if values != [text.strip()] else [])]


def _meant(axis: list[Choice], work: Work) -> list[Choice]:
    """`channels=0..63` and a title with a comma are single values, since the recipe takes them."""
    whole, *values = axis
    variable = work.document.variables.get(whole.name)
    if not values or (variable and " " not in whole.text and ".." not in str(variable.value)):
        return values or [whole]
    if _loads(work, whole):
        return [whole]
    listed = whole._replace(changes=[f"{whole.name}=[{whole.text}]"])  # as in region=0,0,50,50
    return [listed] if not _loads(work, values[0]) and _loads(work, listed) else values


def _loads(work: Work, choice: Choice) -> bool:
    try:
        return bool(work.changed(choice.changes).plan())
    except RecipeError:
        return False


def _changed(work: Work, choices: tuple[Choice, ...]) -> Work:
    for choice in choices:
        work = work.changed(choice.changes)
    return work


def member_output(output: str | None, member: Member) -> tuple[str | None, str]:
    """`-o` with its {names} filled in, and what is still to be added to the file's name."""
    labels = {choice.name: choice.label for choice in member.choices}
    named = {name for name, _ in _FIELD.findall(output or "")}
    if unknown := named - labels.keys():
        remedy = f"Give it values, as in --set {min(unknown)}=1..12."
        if labels:
            remedy = f"It can have {', '.join(f'{{{name}}}' for name in labels)}."
        raise UsageError(f"Nothing fills in the {{{min(unknown)}}} of {output}. {remedy}")
    output = output and _FIELD.sub(lambda m: labels[m[1]].zfill(int(m[2] or 0)), output)
    left = (c.label for c in member.choices if c.is_numbering and c.name not in named)
    return output, "".join(f"-{label}" for label in left)
