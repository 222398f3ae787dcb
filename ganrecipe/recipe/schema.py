"""The JSON Schema by which editors complete and check recipes."""

import functools
import json
import operator
from collections import ChainMap
from typing import Any

from pydantic import ConfigDict, Field, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from ganrecipe.identity import hash_json
from ganrecipe.models.registry import cell_specs, named_models
from ganrecipe.recipe.animation import Animation, Keyframes
from ganrecipe.recipe.fields import Recipe
from ganrecipe.recipe.templates import GridSize

_COMPUTED = {"$ref": "#/$defs/Computed"}
_COMPUTED_LATER = {"computed": True}  # pydantic would refuse a reference that it did not make
_PLAIN = "integer", "number", "boolean", "array"  # text may hold an expression as it is


def _written() -> type[Recipe]:
    """A recipe before it is expanded, with the cells of all the families that are installed."""
    cell: Any = functools.reduce(operator.or_, cell_specs())
    generated = create_model(
        "GeneratedGrid",
        __base__=GridSize,
        __doc__="A grid of one cell, written in terms of `row` and `col`, which count from 0.",
        cell=(cell, Field(description="The cell that each place holds.")),
    )
    row: Any = create_model(
        "Row",
        __config__=ConfigDict(extra="allow"),
        __doc__="A row's cells, and the keys that each of them takes, such as `band`.",
        cells=(list[cell], ...),
    )
    rows = "Rows of cells, all of one length; or rows, columns and one cell."
    series = "For a variable or a field, the values that each make a picture, as in {n: 1..12}."
    model = Recipe.model_fields["model"].description
    return create_model(
        "Written",
        __base__=Recipe,
        __doc__=Recipe.__doc__,
        model=(
            str | None,
            Field(None, description=model, examples=[m.name for m in named_models()]),
        ),
        grid=(list[list[cell] | row] | generated | None, Field(None, description=rows)),
        extends=(str | None, Field(None, description="A recipe to start from, by its path.")),
        vars=(dict[str, Keyframes | Any] | None, Field(None, description="Values for ${{ }}.")),
        series=(dict[str, str | list[Any]] | None, Field(None, description=series)),
        animation=(Animation | None, None),
    )


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        """A mapping, or one of its shorthands."""
        mapping, main = super().model_schema(schema), getattr(schema["cls"], "main", None)
        del mapping["title"]
        forms = [mapping]
        if main:
            alone = {"allOf": [mapping["properties"][main]], "not": {"type": "object"}}
            forms += [alone, _COMPUTED_LATER]
        if "required" not in mapping:
            forms.append({"type": "null"})
        return {"description": mapping.pop("description", ""), "anyOf": forms}


def schema_text() -> str:
    schema = _written().model_json_schema(schema_generator=_Generator)
    cells = [schema["$defs"][spec.__name__]["anyOf"][0]["properties"] for spec in cell_specs()]
    schema = _with_cell_keys(schema, dict(ChainMap(*cells)))
    keyframes = schema["$defs"].pop("Keyframes")
    [recipe, _] = schema.pop("anyOf")
    schema = _widened(schema | recipe)
    expression = {"type": "string", "pattern": r"\$\{\{"}
    schema["$defs"] |= {"Keyframes": keyframes}
    schema["$defs"] |= {"Computed": {"anyOf": [expression, {"$ref": "#/$defs/Keyframes"}]}}
    heading = {"$schema": _Generator.schema_dialect, "title": "ganrecipe recipe"}
    needs = {"anyOf": [{"required": ["grid"]}, {"required": ["extends"]}]}
    schema = heading | needs | schema
    return json.dumps(schema | {"$comment": hash_json(schema)}, indent=1) + "\n"


def is_unchanged_schema(data: bytes) -> bool:
    """Whether a file is a schema that ganrecipe wrote. Its comment is the hash of the rest."""
    try:
        schema = json.loads(data)
        return schema.pop("$comment") == hash_json(schema)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


def _with_cell_keys(schema: Any, keys: dict[str, Any]) -> Any:
    """A hack that allows unknown keys, as `condition` does, takes those of a cell."""
    if isinstance(schema, list):
        return [_with_cell_keys(part, keys) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if "properties" in schema and schema.get("additionalProperties") is True:
        return schema | {"properties": keys | schema["properties"], "additionalProperties": False}
    return {name: _with_cell_keys(part, keys) for name, part in schema.items()}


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
