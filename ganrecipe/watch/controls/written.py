"""A recipe's values as they are written, through which every control edits its text."""

import json
from functools import cached_property
from typing import Any

from ganrecipe.errors import UsageError
from ganrecipe.recipe import editing
from ganrecipe.watch.recipe_file import RecipeFile

Values = dict[str, Any]


class WrittenRecipe:
    """`values` have the bases merged in and the templates unexpanded, and may be invalid."""

    def __init__(self, file: RecipeFile, text: str) -> None:
        self.file, self.text = file, text
        self.values = self._merged(text)
        if not isinstance(self.values, dict):
            raise UsageError("The recipe has nothing to change yet. Put it right in your editor.")

    @cached_property
    def own(self) -> Values:
        """What the file itself says."""
        return editing.values_of(self.text)

    def section(self, key: str) -> Values:
        found = self.values.get(key)
        return found if isinstance(found, dict) else {}

    def edited(self, changes: Values) -> str:
        """The text with these top-level values. What a base gives is overridden, not edited."""
        link = {key: value for key, value in self.own.items() if key == "extends"}
        inherited = self._merged(json.dumps(link, ensure_ascii=False))
        values = _own_part(link | self.values | changes, inherited, self.own)
        text = editing.rewritten(self.text, values)
        # An alias follows its anchor, but a cell must not follow another. So that is undone.
        return editing.rewritten(text, values) if "grid" in changes else text

    def _merged(self, text: str) -> Values:
        document = self.file.document(text, set())
        return document.rebased(document.tree).plain()


def is_computed(value: object) -> bool:
    """Whether it has an expression or keyframes anywhere in it."""
    return any(sign in repr(value) for sign in ("${{", "'keys':"))


def _own_part(values: Any, inherited: Any, own: Any) -> Any:
    """What a file that says `own` has to say for the result to be `values`, in its own order."""
    if not (isinstance(values, dict) and isinstance(inherited, dict)):
        return values
    own = own if isinstance(own, dict) else {}
    values = values | {key: [] for key in inherited if key not in values}  # a chain that has moved
    added = [k for k, x in values.items() if k not in own and (k, x) not in inherited.items()]
    keys = [key if key in values else added.pop(0) for key in own if key in values or added]
    return {key: _own_part(values[key], inherited.get(key), own.get(key)) for key in keys + added}
