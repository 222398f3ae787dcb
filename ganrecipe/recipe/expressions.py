"""Evaluates what stands in ${{ }}: arithmetic and look-ups, in jinja2's sandbox.

The sandbox keeps Python's objects out of reach, but sets no bound on time or memory. So only some
of its syntax is allowed, and every operation that can make something large is ours.
"""

import math
import operator
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ganrecipe import limits
from ganrecipe.audio.sound import Heard
from ganrecipe.errors import Invalid, did_you_mean, quoted
from ganrecipe.recipe.chance import CHANCES

_LARGEST = 1e100
_DRAWS, _MEASURE = "_draws", "_measure"
_SYNTAX = """Const Name List Tuple Dict Pair Add Sub Mul Div FloorDiv Mod Pow And Or Neg Pos Not
    Compare Operand CondExpr Getitem Getattr Slice Concat Call Filter Keyword"""
_OPERATORS = {"+": operator.add, "*": operator.mul, "%": operator.mod, "**": operator.pow}


def _measure(audio: object, name: str, /, *hertz: float, **times: float) -> float:
    if not isinstance(audio, Heard):
        raise TypeError("audio is a variable here, and not a sound")
    return audio.value(name, *hertz, **times)


def _range(*bounds: int) -> list[int]:
    if len(range(*bounds)) > limits.CELLS:
        raise ValueError(f"a range holds at most {limits.CELLS} numbers")
    return list(range(*bounds))


def _round(number: float, digits: int | None = None) -> float:
    return round(float(number), digits)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "atan2", "hypot", "radians")},
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "floor", "ceil")},
    **{"abs": abs, "min": min, "max": max, "int": int, "float": float, "length": len},
    **{"round": _round, "range": _range},
}


class Expression(NamedTuple):
    names: list[str]  # of the variables that it reads, once for each mention
    ranges: int  # that it makes
    chances: int  # calls of random and its like
    function: Callable[..., Any]

    def evaluate(self, values: Mapping[str, object], draws: list[float]) -> Any:
        from jinja2 import TemplateError

        try:
            return _plain(
                self.function(
                    FUNCTIONS | CHANCES | dict(values) | {_DRAWS: draws, _MEASURE: _measure}
                )
            )
        except Invalid:
            raise
        except OverflowError:
            raise Invalid("This expression's result is too large", "Keep it under 1e100.") from None
        except (TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            remedy = "docs/templates.md lists what an expression can do."
            raise Invalid(f"This expression fails: {str(error)[:200]}", remedy) from None


@lru_cache(maxsize=limits.EXPRESSIONS)
def compile_expression(text: str) -> Expression:
    from jinja2 import TemplateError, nodes

    if len(text) > limits.TEXT:
        raise Invalid(f"This expression is over {limits.TEXT} characters", "Name parts in `vars`.")
    try:
        tree = next(_sandbox().parse("{{ " + text + " }}").find_all(nodes.Output))
        parts: list[Any] = list(tree.find_all(nodes.Node))
        curves = list(filter(_is_a_curve, parts))
        for part in parts:
            if all(part is not curve for curve in curves):
                _vet(part)
        for call in curves:  # audio.band(a, b) becomes _measure(audio, 'band', a, b)
            call.args[:0] = call.node.node, nodes.Const(call.node.attr)
            call.node = nodes.Name(_MEASURE, "load")
        function, chances = _compiled(tree, parts)
    except (TemplateError, RecursionError, SyntaxError) as error:
        remedy = "Check its brackets and operators."
        raise Invalid(f"This expression cannot be read: {str(error)[:200]}", remedy) from None
    called = [part.node for part in parts if isinstance(part, nodes.Call)]
    names = [p.name for p in parts if isinstance(p, nodes.Name) and all(p is not c for c in called)]
    return Expression(names, text.count("range"), chances, function)


def _compiled(tree: Any, parts: list[Any]) -> tuple[Callable[..., Any], int]:
    """Each call of chance is given a draw of its own, whichever of the others are reached."""
    from jinja2 import TemplateError, nodes
    from jinja2.environment import TemplateExpression

    if len(tree.nodes) != 1:
        raise TemplateError("it is closed too early")
    calls = [p for p in parts if isinstance(p, nodes.Call) and p.node.name in CHANCES]  # type: ignore[attr-defined]
    for number, call in enumerate(calls):
        call.args.insert(0, nodes.Getitem(nodes.Name(_DRAWS, "load"), nodes.Const(number), "load"))
    template = nodes.Template([nodes.Assign(nodes.Name("result", "store"), tree.nodes[0])])
    template.set_environment(_sandbox()).set_lineno(1)
    return TemplateExpression(_sandbox().from_string(template), False), len(calls)


def _is_a_curve(node: Any) -> bool:
    """Whether it is a call of `audio.something`, which is the only method that there is."""
    is_method = type(node).__name__ == "Call" and type(node.node).__name__ == "Getattr"
    return is_method and getattr(node.node.node, "name", "") == "audio"


def _vet(node: Any) -> None:
    kind = type(node).__name__
    if kind not in _SYNTAX.split() or getattr(node, "attr", "").startswith("_"):
        raise Invalid("This is not allowed in an expression", "Use arithmetic, lists and `if`.")
    if kind == "Const" and node.value == math.inf:
        raise Invalid("This number is too large", "Keep it under 1e100.")
    if kind in ("Call", "Filter"):
        name = node.name if kind == "Filter" else getattr(node.node, "name", "")
        if node.kwargs:
            raise Invalid(
                "This is not allowed in an expression", "Leave out the names of arguments."
            )
        if name in CHANCES and kind == "Filter":
            raise Invalid(f"{name} cannot follow a |", f"Write {name}(...).")
        if name not in FUNCTIONS | CHANCES:
            what = f"There is no function {quoted(name)}" if name else "Methods cannot be called"
            raise Invalid(what, did_you_mean(name, FUNCTIONS | CHANCES))


@cache
def _sandbox() -> Any:
    from jinja2 import StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    class Sandbox(ImmutableSandboxedEnvironment):
        intercepted_binops = frozenset(_OPERATORS)

        def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
            return _operate(operator, _plain(left), _plain(right))

        def getitem(self, obj: Any, argument: Any) -> Any:
            """Only items: never an attribute, which is what jinja2 would try next."""
            try:
                return obj[argument]
            except (LookupError, TypeError):
                raise LookupError(f"there is no item {quoted(argument)} in that") from None

        getattr = getitem  # type: ignore[assignment]

    sandbox = Sandbox(undefined=StrictUndefined, optimized=False)
    sandbox.globals, sandbox.filters = {}, dict(FUNCTIONS)
    return sandbox


def _operate(sign: str, left: Any, right: Any) -> Any:
    if isinstance(left, Heard) or isinstance(right, Heard):
        raise TypeError("audio is not a number, but audio.level is")
    if isinstance(left, int | float) and isinstance(right, int | float):
        if sign == "**":
            _plain(math.pow(left, right))  # which overflows at once, where integers would grind on
    elif sign != "+":
        raise TypeError(f"'{sign}' works on numbers; a grid of repeated cells can be generated")
    return _plain(_OPERATORS[sign](left, right))


def _plain(value: Any) -> Any:
    """`value`, unless it is too large or undefined."""
    from jinja2 import Undefined

    if isinstance(value, Undefined):
        raise ValueError("an `if` needs an `else`")
    if isinstance(value, int | float) and not abs(value) <= _LARGEST:
        raise OverflowError
    if isinstance(value, str) and len(value) > limits.TEXT:
        raise ValueError(f"text is limited to {limits.TEXT} characters")
    return value
