"""Help for a hack, derived from its declaration."""

import json
from typing import Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from ganrecipe.hacks.base import Hack


class Parameter(NamedTuple):
    name: str
    default: str
    meaning: str


def summary(hack: type[Hack]) -> str:
    return hack.help().partition("\n")[0]


def usage(hack: type[Hack]) -> str:
    if hack.main is None:
        return hack.name()
    value = f": {hack.main.upper()}"
    return hack.name() + (value if hack.main in hack.required() else f"[{value}]")


def parameters(hack: type[Hack]) -> list[Parameter]:
    """Its own first, and then those that it inherits."""
    declared = [name for base in hack.__mro__ for name in vars(base).get("__annotations__", {})]
    fields = {name: hack.model_fields[name] for name in declared if name in hack.model_fields}
    return [_parameter(field.alias or name, field) for name, field in fields.items()]


def _parameter(name: str, field: FieldInfo) -> Parameter:
    meaning = field.description or ""
    if get_origin(field.annotation) is Literal:
        meaning += f" One of {', '.join(get_args(field.annotation))}."
    if field.is_required():
        return Parameter(name, "required", meaning)
    default = "" if field.default is None else json.dumps(field.default).strip('"')
    return Parameter(name, default.removesuffix(".0"), meaning)
