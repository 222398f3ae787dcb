# yaml-language-server: $schema=../schemas/recipe.schema.json
# One valley, repeated 2×2. The layers after the hack heal the joins.
seed: 4
grid: [[valley]]
hacks:
  1:
    - tile: 2
