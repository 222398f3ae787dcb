# yaml-language-server: $schema=../schemas/recipe.schema.json
# A pattern that repeats in both directions.
model: pocket
seed: 3
wrap: both
grid:
  - [jellyfish, goldfish]
  - [goldfish, jellyfish]
hacks:
  3:
    - pack
  5:
    - warp: 0.04
