"""The hacks by name, and how a recipe names one."""

from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import GetJsonSchemaHandler, PlainValidator
from pydantic.json_schema import JsonSchemaValue

from ganrecipe.errors import Invalid, UsageError, did_you_mean, quoted
from ganrecipe.hacks.base import Hack

Declared = TypeVar("Declared", bound=type[Hack])

_HACKS: dict[str, type[Hack]] = {}


def register(hack: Declared) -> Declared:
    """Make a hack available to recipes, under its class's name in snake_case."""
    if hack.name() in _HACKS and is_built_in(_HACKS[hack.name()]):
        raise UsageError(f"'{hack.name()}' is a built-in hack. Give your class another name.")
    _HACKS[hack.name()] = hack
    return hack


def is_built_in(hack: type[Hack]) -> bool:
    return hack.__module__.startswith("ganrecipe.")


def plugged_in() -> list[type[Hack]]:
    """The users' own hacks that are loaded so far."""
    return [hack for hack in _HACKS.values() if not is_built_in(hack)]


def all_hacks() -> dict[str, type[Hack]]:
    _load_plug_ins()
    return dict(sorted(_HACKS.items()))


def find_hack(name: str) -> type[Hack]:
    if name not in _HACKS and name not in all_hacks():
        remedy = "Put a space after the colon." if ":" in name else did_you_mean(name, all_hacks())
        remedy = "\n".join([remedy, *_load_plug_ins()])
        raise Invalid(f"There is no hack {quoted(name)}", remedy, (name,), about_key=True)
    return _HACKS[name]


@cache
def _load_plug_ins() -> list[str]:
    """Import what installed packages offer as `ganrecipe.hacks`, and say which of them failed."""
    from importlib.metadata import entry_points

    failures = []
    for entry in entry_points(group="ganrecipe.hacks"):
        try:
            entry.load()
        except Exception as error:  # which must not stop recipes that do not use it
            failures.append(f"The plug-in '{entry.name}' did not load: {error!r}")
    return failures


def _step(written: object) -> Hack:
    """From `name`, `name: main value` or `name: {parameters}`."""
    if isinstance(written, Hack):
        return written
    if isinstance(written, str):
        written = {written: None}
    if not isinstance(written, dict) or len(written) != 1:
        raise Invalid(
            "Each dash takes exactly one hack",
            "With more than its main value, name them all: `- noise: {amount: 0.2, mask: x.png}`."
            "\nParameters on lines of their own are indented further than the hack's name.",
        )
    [(name, parameters)] = written.items()
    return find_hack(name).read(parameters, at=(name,))


class _StepSchema:
    """Lists the hacks when the schema is asked for, by when they are all registered."""

    def __get_pydantic_json_schema__(
        self, _: Any, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        hacks = all_hacks()
        for hack in hacks.values():
            hack.model_rebuild()
        named = {name: handler(hack.__pydantic_core_schema__) for name, hack in hacks.items()}
        bare = [name for name, hack in hacks.items() if not hack.required()]
        mapping = {"type": "object", "properties": named, "additionalProperties": False}
        return {"anyOf": [{"enum": bare}, mapping | {"minProperties": 1, "maxProperties": 1}]}


Step = Annotated[Hack, PlainValidator(_step), _StepSchema()]
