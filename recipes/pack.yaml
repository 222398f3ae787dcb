# yaml-language-server: $schema=../schemas/recipe.schema.json
# Nine cells laid out as one map. Each region keeps its own class.
seed: 12
grid:
  - [balloon, balloon, balloon]
  - [seashore, seashore, {class: valley, seed: 4}]
  - [frog, stone wall, cliff dwelling]
hacks:
  2:
    - pack
