model: pocket        # built in, as is the trained vista-128; `ganrecipe models` lists the others
seed: 7              # another seed, another picture
grid:                # rows of cells; `ganrecipe classes WORD` finds names
  - [seashore, valley, alp]
hacks:               # layer: the hacks to run on its output; `ganrecipe hacks` lists them
  2:                 # early layers change the shapes, and late ones the surface
    - fuse           # join the cells into one picture
output:
  size: [1536, 512]  # or a print, such as 600x200mm
