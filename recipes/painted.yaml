# yaml-language-server: $schema=../schemas/recipe.schema.json
# Where the mask is white, the lake becomes a volcano. Paint your own in any program.
model: pocket
seed: 2
grid: [[lakeside]]
hacks:
  -1:
    - condition: {class: volcano, mask: {image: masks/brush.png, feather: 0.1}}
