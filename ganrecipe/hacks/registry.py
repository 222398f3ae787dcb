"""The hacks by name, and how a recipe names one."""

from typing import Annotated, Any, TypeVar

from pydantic import GetJsonSchemaHandler, PlainValidator
from pydantic.json_schema import JsonSchemaValue

from ganrecipe.errors import Invalid, did_you_mean, quoted, spelt_like
from ganrecipe.hacks.base import Hack
from ganrecipe.plugins import Registry, blaming

Declared = TypeVar("Declared", bound=type[Hack])

HACKS: Registry[Hack] = Registry("hack", "ganrecipe.hacks")

# Terence Broad's network-bending has other names for these.
_NETWORK_BENDING = {
    "scale": "zoom: 1.5",
    "resize": "upscale: [2, 1]",
    "flip-h": "flip: x",
    "flip-v": "flip: y",
    "binary-thresh": "threshold: 0.5",
    "scalar-multiply": "multiply: 2",
}


def register(hack: Declared) -> Declared:
    """Make a hack available to recipes, under its class's name in snake case."""
    HACKS.add(hack.name(), hack)
    return hack


def all_hacks() -> dict[str, type[Hack]]:
    return HACKS.all()


def find_hack(name: str) -> type[Hack]:
    # Stored recipes may spell RGBShift as r_g_b_shift.
    hack = HACKS.get(name) or next((h for h in HACKS.each() if h.seed_name() == name), None)
    if hack is None:
        remedy = "Put a space after the colon." if ":" in name else did_you_mean(name, all_hacks())
        if not spelt_like(name, all_hacks()):
            remedy += "\nIf it is a hack of your own, name its file with --hacks."
        if ours := _NETWORK_BENDING.get(name.replace("_", "-")):
            remedy = f"Here, network-bending's {name} is written `{ours}`."
        remedy = "\n".join([remedy, *HACKS.failures])
        raise Invalid(f"There is no hack {quoted(name)}", remedy, (name,), about_key=True)
    return hack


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
    hack = find_hack(name)
    with blaming(hack):
        return hack.read(parameters, at=(name,))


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
