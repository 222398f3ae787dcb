model: pocket        # built in; biggan-deep-512 draws photographs, and downloads on first use
seed: 0              # another seed, another picture
grid:                # rows of cells; `ganrecipe classes WORD` finds names
  - [seashore, valley, alp]
hacks:               # layer: the hacks to run on its output; `ganrecipe hacks` lists them
  1:                 # early layers fuse the cells, and late ones leave a collage
    - pack
output:
  size: [1536, 512]  # or a print, such as 600x200mm
