# yaml-language-server: $schema=../schemas/recipe.schema.json
# Three landscapes, fused into one. pocket is built in, so this needs no download.
model: pocket
seed: 7
grid:
  - [seashore, valley, alp]
hacks:
  2:
    - fuse
