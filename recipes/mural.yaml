# yaml-language-server: $schema=../schemas/recipe.schema.json
# A wall of 8×3 cells, generated from one. Try a proof first: --region 1600,500,800,600
model: pocket
vars:
  bands: [[balloon, alp], [lakeside, valley], [seashore, promontory]]
grid:
  rows: 3
  columns: 8
  cell: ${{ bands[row][(col // 2 + row) % 2] }}
hacks:
  2:
    - pack
