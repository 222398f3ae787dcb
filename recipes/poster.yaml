# yaml-language-server: $schema=../schemas/recipe.schema.json
# An A2 print at 300 dpi. The detail is generated at that size, so the edges stay sharp.
model: pocket
seed: 6
grid: [[alp]]
output:
  size: A2
  format: tiff
