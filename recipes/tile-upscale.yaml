# yaml-language-server: $schema=../schemas/recipe.schema.json
# The lesser of the tiled and the upscaled features: a wide valley made of small ones, 1024×512.
seed: 4
grid: [[valley]]
hacks:
  1:
    - tile_upscale: [2, 1]
