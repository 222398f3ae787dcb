# yaml-language-server: $schema=../schemas/recipe.schema.json
# A grid need not be square: skies over coasts.
seed: 7
grid:
  - [balloon, alp, alp, volcano]
  - [seashore, sandbar, lakeside, cliff]
hacks:
  2:
    - pack: 0.25
