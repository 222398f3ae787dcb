# yaml-language-server: $schema=../schemas/recipe.schema.json
# Four scenes, fused into one landscape by a small trained GAN. It is built in, like pocket.
model: vista-128
seed: 6
grid:
  - [seashore, lakeside, valley, alp]
hacks:
  1:
    - fuse
output:
  size: [1024, 256]
