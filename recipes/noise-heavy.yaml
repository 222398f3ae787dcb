# yaml-language-server: $schema=../schemas/recipe.schema.json
# A lot of noise dissolves the scene and keeps its materials.
seed: 4
grid: [[valley]]
hacks:
  4:
    - noise: 2.0
