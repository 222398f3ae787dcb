# yaml-language-server: $schema=../schemas/recipe.schema.json
# The same valley at twice the size, with detail that is generated and not stretched.
seed: 4
grid: [[valley]]
hacks:
  1:
    - upscale: 2
