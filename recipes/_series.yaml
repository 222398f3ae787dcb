# yaml-language-server: $schema=../schemas/recipe.schema.json
# The base of a series. A folder's render passes over names that start with _.
model: pocket
vars:
  place: lakeside
  wind: 0
grid: [["${{ place }}"]]
hacks:
  5:
    - warp: ${{ wind }}
output:
  size: [600, 800]
