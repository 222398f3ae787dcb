"""The JSON Schema by which editors complete and check recipes."""

import json
from typing import Any

from pydantic import Field
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from ganrecipe.recipe.animation import Animation, Keyframes
from ganrecipe.recipe.fields import Recipe
from ganrecipe.recipe.templates import GeneratedGrid
from ganrecipe.specs.cells import CellSpec

_COMPUTED = {"$ref": "#/$defs/Computed"}
_COMPUTED_LATER = {"computed": True}  # pydantic would refuse a reference that it did not make
_PLAIN = "integer", "number", "boolean", "array"  # text may hold an expression as it is


class _Written(Recipe):
    """A picture made by bending a GAN."""

    grid: list[list[CellSpec]] | GeneratedGrid | None = Field(  # type: ignore[assignment]
        None, description="Rows of cells, all of one length; or rows, columns and one cell."
    )
    extends: str | None = Field(None, description="A recipe to start from, by its path.")
    vars: dict[str, Keyframes | Any] | None = Field(None, description="Values for ${{ }} to use.")
    animation: Animation | None = None


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        """A mapping, or one of its shorthands."""
        mapping, main = super().model_schema(schema), schema["cls"].main
        del mapping["title"]
        forms = [mapping]
        if main:
            alone = {"allOf": [mapping["properties"][main]], "not": {"type": "object"}}
            forms += [alone, _COMPUTED_LATER]
        if "required" not in mapping:
            forms.append({"type": "null"})
        return {"description": mapping.pop("description", ""), "anyOf": forms}


def schema_text() -> str:
    schema = _Written.model_json_schema(schema_generator=_Generator)
    keyframes = schema["$defs"].pop("Keyframes")
    [recipe, _] = schema.pop("anyOf")
    schema = _widened(schema | recipe)
    expression = {"type": "string", "pattern": r"\$\{\{"}
    schema["$defs"] |= {"Keyframes": keyframes}
    schema["$defs"] |= {"Computed": {"anyOf": [expression, {"$ref": "#/$defs/Keyframes"}]}}
    heading = {"$schema": _Generator.schema_dialect, "title": "ganrecipe recipe"}
    needs = {"anyOf": [{"required": ["grid"]}, {"required": ["extends"]}]}
    return json.dumps(heading | needs | schema, indent=1) + "\n"


def _widened(schema: Any) -> Any:
    """Lets an expression or keyframes stand for any value."""
    if isinstance(schema, list):
        return [_widened(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if schema == _COMPUTED_LATER:
        return _COMPUTED
    schema = {key: _widened(part) for key, part in schema.items()}
    if schema.get("type") in _PLAIN or "enum" in schema:
        notes = {key: schema.pop(key) for key in ("description", "default") if key in schema}
        return notes | {"anyOf": [schema, _COMPUTED]}
    return schema
