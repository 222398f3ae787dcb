# yaml-language-server: $schema=../schemas/recipe.schema.json
# One of a series: only what differs from the base.
extends: _series.yaml
vars: {place: schooner, wind: 0.01}
