# yaml-language-server: $schema=../schemas/recipe.schema.json
# A day's walk, whose right end leads on to its left.
model: pocket
seed: 5
wrap: x
grid:
  - [lakeside, alp, alp, volcano, lakeside]
hacks:
  2:
    - pack
