# A comment, which pictures of this format carry.
extends: _base.yaml
vars: {amount: 0.2}
grid: [["00000000000000000001", {class: {alp: 1, valley: 0.5}}]]
hacks:
  1: [pack]
  4:
    - noise: {amount: "${{ amount }}", mask: strokes.png}
    - condition: {class: volcano, mask: {image: strokes.png, feather: 0.1}}
