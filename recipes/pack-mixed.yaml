# yaml-language-server: $schema=../schemas/recipe.schema.json
# The same nine, mixed with cell 3 stretched over them all, and then drawn as that cell.
seed: 12
grid:
  - [balloon, balloon, balloon]
  - [seashore, seashore, {class: valley, seed: 4}]
  - [frog, stone wall, cliff dwelling]
hacks:
  0:
    - pack_mixed: {cell: 3}
    - condition: {cell: 3}
