model: pocket
grid: [[{through: [alp, valley]}]]
hacks:
  -1: [upscale: 0.25]
animation: {frames: 6, loop: true}
output: {size: 32}
