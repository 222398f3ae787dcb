# yaml-language-server: $schema=../schemas/recipe.schema.json
# Hacks run in order: each cell is exaggerated, the four are mixed, and the whole is enlarged.
seed: 3
grid:
  - [alp, volcano]
  - [lakeside, valley]
hacks:
  1:
    - multiply: 2
    - pack_mixed: {cell: 0}
    - upscale: 1.5
