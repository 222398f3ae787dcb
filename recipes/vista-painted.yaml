# yaml-language-server: $schema=../schemas/recipe.schema.json
# Scenes picked at random, with more of Van Gogh in each column. Try another seed.
model: vista-128
seed: 5
grid:
  rows: 1
  columns: 4
  cell:
    class: {random: 1, van gogh: "${{ col / 3 }}"}
hacks:
  1:
    - fuse
