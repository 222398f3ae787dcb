# yaml-language-server: $schema=../schemas/recipe.schema.json
# Three places, one after another, for ever. `-o loop.gif` makes a GIF instead.
model: pocket
seed: 7
grid:
  - - through: [lakeside, volcano, alp]
hacks:
  4:
    - warp: {amount: 0.03, phase: "${{ t }}"}
animation:
  duration: 6
  rate: 15
  loop: true
