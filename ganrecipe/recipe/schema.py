"""The JSON Schema by which editors complete and check recipes."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from ganrecipe.recipe.fields import Recipe


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        """A mapping, or one of its shorthands."""
        mapping, main = super().model_schema(schema), schema["cls"].main
        forms = [mapping]
        if main:
            forms.append({"allOf": [mapping["properties"][main]], "not": {"type": "object"}})
        if "required" not in mapping:
            forms.append({"type": "null"})
        return {"description": mapping.pop("description", ""), "anyOf": forms}


def schema_text() -> str:
    schema = Recipe.model_json_schema(schema_generator=_Generator)
    schema = {"$schema": _Generator.schema_dialect, "title": "ganrecipe recipe", **schema}
    return json.dumps(schema, indent=1) + "\n"
