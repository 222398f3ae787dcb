# yaml-language-server: $schema=../schemas/recipe.schema.json
# A little noise moves the details and keeps the scene.
seed: 4
grid: [[valley]]
hacks:
  4:
    - noise: 0.25
