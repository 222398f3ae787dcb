# yaml-language-server: $schema=../schemas/recipe.schema.json
# Another of the series.
extends: _series.yaml
vars: {place: schooner, wind: 0.12}
