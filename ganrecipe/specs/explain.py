"""Puts pydantic's findings into an artist's words, each with a remedy."""

import re
from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ganrecipe.errors import Invalid, Invalids, did_you_mean, quoted, spelt_like

Advice = Callable[[str], str]  # where an unknown key belongs, if that is known

_EXPECTED = {
    "float_type": ("a number", "Write a number, such as 0.5."),
    "finite_number": ("a finite number", "Write an ordinary number, such as 0.5."),
    "int_type": ("a whole number", "Write a whole number, such as 2."),
    "bool_type": ("true or false", "Write true or false."),
    "string_type": ("text", "Write a name, in quotes if it looks like a number."),
    "list_type": ("a list", "Write it in [brackets], or start each item with a dash."),
    "tuple_type": ("a list", "Write it in [brackets]."),
    "dict_type": ("a mapping", "Write it as `key: value`, with a space after the colon."),
}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


def explain(
    error: ValidationError, keys: list[str], advise: Advice = lambda key: ""
) -> list[Invalid]:
    """The faults in a mapping whose keys should be among `keys`."""
    findings = error.errors()
    unknown = [str(item["loc"][-1]) for item in findings if item["type"] == "extra_forbidden"]
    misspelt = {match for key in unknown for match in spelt_like(key, keys)}
    faults: list[Invalid] = []
    for finding in findings:
        if finding["type"] != "missing" or finding["loc"][-1] not in misspelt:
            key_path = (step for step in finding["loc"] if step != "[key]")
            faults += Invalids(_explain(finding, keys, advise)).under(*key_path)
    return faults


def _explain(finding: ErrorDetails, keys: list[str], advise: Advice) -> list[Invalid]:
    kind, value, context = finding["type"], finding["input"], finding.get("ctx", {})
    name = next((f"'{step}'" for step in finding["loc"][::-1] if step in keys), "This")
    cause = context.get("error")
    if isinstance(cause, Invalids):
        return cause.faults
    if kind == "extra_forbidden":
        key = str(finding["loc"][-1])
        remedy = "Put a space after the colon." if value is None and ":" in key else advise(key)
        return [
            Invalid(f"Unknown key {quoted(key)}", remedy or did_you_mean(key, keys), about_key=True)
        ]
    if kind == "missing":
        return [Invalid(f"{name} is missing", f"Add {name}; the keys here are {', '.join(keys)}.")]
    if kind == "model_type":
        return [Invalid(f"Expected keys, not {_shown(value)}", f"Use: {', '.join(keys)}.")]
    if kind == "literal_error":
        choices = re.findall(r"[\w-]+", context["expected"].replace(" or ", " "))
        return [Invalid(f"{name} cannot be {_shown(value)}", did_you_mean(value, choices))]
    if kind in _EXPECTED:
        expected, remedy = _EXPECTED[kind]
        message = f"{name} must be {expected}, not {_shown(value)}"
        is_quoted = isinstance(value, str) and re.fullmatch(r"[-+]?\d+\.?\d*", value)
        return [Invalid(message, "Write it without quotes." if is_quoted else remedy)]
    for bound in _BOUNDS.keys() & context.keys():
        limit = f"{_BOUNDS[bound]} {context[bound]:.12g}"
        return [Invalid(f"{name} cannot be {_shown(value)}", f"Make it {limit}.")]
    return [Invalid(f"{name} cannot be {_shown(value)}", f"{cause or finding['msg']}.")]


def _shown(value: object) -> str:
    if value is None:
        return "empty"
    return str(value).lower() if isinstance(value, bool) else quoted(value)
