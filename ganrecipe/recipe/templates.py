"""Replaces a tree's expressions, keyframes and generated grid by plain values, in their places."""

import math
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from ganrecipe import limits
from ganrecipe.audio.sound import Heard
from ganrecipe.errors import Invalid, Invalids, KeyPath, Problem, RecipeError, did_you_mean, quoted
from ganrecipe.recipe.animation import Keyframes
from ganrecipe.recipe.chance import draws
from ganrecipe.recipe.expressions import compile_expression
from ganrecipe.recipe.seed_ranges import with_ranges_expanded
from ganrecipe.recipe.tree import Item, SizeLimit, from_python
from ganrecipe.specs.settings import Settings, whole

Scope = dict[str, object]
Result = TypeVar("Result")

BUILT_IN = "t", "frame", "frames", "row", "col", "rows", "columns", "pi"

_MARKER = re.compile(r"\$\{\{(.*?\}*)\}\}", re.DOTALL)
# A short expression can read a long list for each of 4096 cells, so the limits on size alone would
# let a stranger's recipe run for hours. Work is counted, not timed, to give one answer everywhere.
_WORK = 20_000_000  # values that expressions may look through, which takes under a second
_COMPILING, _SPELLING = 500, 20  # in those units: for a character, and for a value made into text
_DRAWING = 50  # and for a random number
_SEED = "the seed"  # among the variables that are being worked out


def mentioned(text: str) -> set[str]:
    """The words within the expressions of a text, among which are the variables that it reads."""
    return set(re.findall(r"\w+", " ".join(_MARKER.findall(text))))


class GridSize(Settings):
    rows: Annotated[int, *whole(1, limits.CELLS)] = 1
    columns: Annotated[int, *whole(1, limits.CELLS)] = 1


class Unevaluated:
    """Stands for a value whose expression failed, so that it is not blamed a second time."""


class Expander:
    """For one moment of one recipe. Failed expressions are noted in `problems`."""

    def __init__(
        self, variables: dict[str, Item], moment: Scope, loops: bool, seed: Item | None
    ) -> None:
        self.variables, self.loops, self.seed = variables, loops, seed
        self.moment = {"pi": math.pi} | moment
        self.problems: list[Problem] = []
        self._values: dict[str, tuple[Any, int]] = {}  # each with how many values it holds
        self._pending: list[str] = []
        self._expressions: set[str] = set()
        self._size_limit, self._work = SizeLimit(), 0

    def expand(self, item: Item, at: KeyPath, scope: Scope, depth: int = 0) -> Item:
        self._size_limit.spend(depth, item.place, item.value)
        if isinstance(item.value, str) and "${{" in item.value:
            value = self._noting(item, lambda: self._text(item.value, at, scope))
            return self._placed(value, item, depth)
        if isinstance(item.value, list):
            items = (self.expand(x, (*at, n), scope, depth + 1) for n, x in enumerate(item.value))
            return item._replace(value=list(items))
        if not isinstance(item.value, dict):
            return item
        item = item._replace(value=self._mapping(item.value, at, scope, depth + 1))
        t = self.moment.get("t", 0)
        assert isinstance(t, int | float)
        if "keys" in item.value:
            value = self._noting(item, lambda: Keyframes.read(item.plain()).at(t, self.loops))
            return self._placed(value, item, depth)
        return item

    def grid(self, item: Item) -> Item:
        if not (isinstance(item.value, dict) and "cell" in item.value):
            return with_ranges_expanded(self.expand(item, ("grid",), {}))
        sides = {key: side for key, side in item.value.items() if key != "cell"}
        size = self.expand(item._replace(value=sides), ("grid",), {})
        try:
            rows, columns = dict(GridSize.read(size.plain())).values()
            if rows * columns > limits.CELLS:
                raise Invalid(f"The grid has more than {limits.CELLS} cells", "Use fewer.")
        except Invalids as error:
            raise RecipeError(*(self.problems or map(size.locate, error.faults))) from None

        def cell(row: int, col: int) -> Item:
            scope: Scope = {"row": row, "col": col, "rows": rows, "columns": columns}
            return self.expand(item.value["cell"], ("grid", row, col), scope, depth=3)

        cells = [Item([cell(r, c) for c in range(columns)], item.place) for r in range(rows)]
        return item._replace(value=cells)

    def _mapping(
        self, items: dict[str, Item], at: KeyPath, scope: Scope, depth: int
    ) -> dict[str, Item]:
        expanded = {}
        for key, item in items.items():
            name = self.expand(
                Item(key, item.key_place or item.place), (*at, key, "key"), scope, depth
            ).value
            name = int(name) if isinstance(name, float) and name.is_integer() else name
            if str(name) in expanded:
                remedy = "Two keys come out the same. Join them, or change one."
                place = item.key_place or item.place
                self.problems.append(Problem(place, f"Duplicate key {quoted(name)}", remedy))
            elif not isinstance(name, Unevaluated):
                expanded[str(name)] = self.expand(item, (*at, key), scope, depth)
        return expanded

    def _placed(self, value: object, item: Item, depth: int) -> Item:
        if isinstance(value, Unevaluated):
            return item._replace(value=value)
        return item._replace(value=from_python(value, item.place, self._size_limit, depth).value)

    def _noting(self, item: Item, evaluate: Callable[[], Result]) -> Result | Unevaluated:
        try:
            return evaluate()
        except Invalids as error:
            self.problems += map(item.locate, error.faults)
            return Unevaluated()

    def _text(self, text: str, at: KeyPath, scope: Scope) -> object:
        """An expression alone keeps its type. Among other text, it becomes text."""
        parts = _MARKER.split(text.strip()) if len(text) <= 2 * limits.TEXT else [text]
        if "${{" in "".join(parts[::2]):
            raise Invalid("This expression is not closed, or is too long", "End it with }}.")
        values = [self._evaluate(x.strip(), (*at, n), scope) for n, x in enumerate(parts[1::2])]
        if any(isinstance(value, Heard) for value in values):
            raise Invalid("audio is not a number", "Pick one of its curves, such as audio.level.")
        if parts[::2] == ["", ""]:
            return values[0]
        if any(isinstance(value, list | tuple | dict) for value in values):
            raise Invalid("A list or mapping cannot be part of a text", "Pick one of its items.")
        parts[1::2] = map(str, values)
        if len(text := "".join(parts)) > limits.TEXT:
            raise Invalid(f"This makes more than {limits.TEXT} characters", "Make it shorter.")
        return text

    def _evaluate(self, text: str, at: KeyPath, scope: Scope) -> object:
        self._spend(len(text) * (1 if text in self._expressions else _COMPILING))
        self._expressions.add(text)
        expression = compile_expression(text)
        found = [self._look_up(name, scope) for name in expression.names]
        read = sum(size for _, size in found) + limits.CELLS * expression.ranges
        self._spend(read * (_SPELLING if "~" in text else 1))
        values = dict(zip(expression.names, (value for value, _ in found), strict=True))
        if not expression.chances:
            return expression.evaluate(values, [])
        self._spend(_DRAWING * expression.chances)
        return expression.evaluate(values, draws(self._seed(at), at, expression.chances))

    def _seed(self, at: KeyPath) -> int:
        if at[0] == "seed" or _SEED in self._pending:
            raise Invalid(
                "The seed cannot be left to chance", "It decides chance, so give a number."
            )
        self._pending.append(_SEED)
        seed = self.expand(self.seed, ("seed",), {}).value if self.seed else 0
        self._pending.pop()
        return int(seed) if isinstance(seed, int | float) else 0  # any other is reported elsewhere

    def _spend(self, work: int) -> None:
        self._work += work
        if len(self._expressions) > limits.EXPRESSIONS or self._work > _WORK:
            remedy = "Use fewer different expressions, and shorter lists."
            raise RecipeError(
                Problem(self._size_limit.latest, "This is too much to work out", remedy)
            )

    def _look_up(self, name: str, scope: Scope) -> tuple[Any, int]:
        if name in scope or name in self.moment:
            return scope.get(name, self.moment.get(name)), 1
        if name not in self.variables:
            remedy = did_you_mean(name, [*self.variables, *scope, *self.moment])
            remedy += "\nText in an expression goes in quotes, as in 'alp'."
            if name in ("row", "col", "rows", "columns"):
                remedy = "It exists only in the `cell` of a generated grid."
            elif name == "seed":
                remedy = "It is a field. Make a variable n, and write `seed: ${{ n }}`."
            elif name == "audio":
                remedy = "It needs a sound, as in `animation: {audio: song.mp3}`."
            raise Invalid(f"{quoted(name)} is not defined", remedy)
        if name in self._pending or len(self._pending) > limits.NESTING:
            key_path = " -> ".join([*self._pending, name])
            raise Invalid(f"These variables go round in a circle: {key_path}", "Give one a value.")
        if name not in self._values:
            self._pending.append(name)
            left, known = self._size_limit.left, len(self.problems)
            value = self.expand(
                self.variables[name], ("vars", name), {}, depth=len(self._pending)
            ).plain()
            self._pending.pop()
            has_failed = len(self.problems) > known
            self._values[name] = (
                Unevaluated() if has_failed else value,
                left - self._size_limit.left,
            )
        if isinstance(self._values[name][0], Unevaluated):
            raise Invalids([])  # the variable has been blamed
        return self._values[name]
