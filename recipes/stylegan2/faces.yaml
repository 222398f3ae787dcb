# yaml-language-server: $schema=../../schemas/recipe.schema.json
# A landscape of faces. Cells are seeds. Bring your own weights:
#   make render RECIPE=recipes/stylegan2/faces.yaml MODEL=path/to/ffhq.pkl
model: ffhq.pkl
truncation: 0.7
grid:
  - [85, 265, 297]
  - [849, 600, 605]
hacks:
  1:
    - pack
