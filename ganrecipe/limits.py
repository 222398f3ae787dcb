"""How much a recipe may ask for. docs/recipes.md lists these for users."""

FILE_BYTES = 1 << 20
MASK_BYTES = 1 << 28
LATENT_BYTES = 1 << 28
FIT_BYTES = 1 << 24
MASK_PIXELS = 179_000_000
RECORD_BYTES = 1 << 27  # in the recipe that a picture carries, once it is decompressed
NESTING = 32
VALUES = 100_000  # once aliases are expanded
BASES = 8  # recipes that one extends, in a chain
EXPRESSIONS = 1000  # different ones
TEXT = 1000  # characters in an expression, or in its result
FRAMES = 100_000
VIDEO_SIDE = 8192  # pixels
VARIANTS = 400  # in a sweep
CELLS = 4096
HACKS = 200
SIDE = 250_000  # pixels along either side of the canvas, at any layer
PIXELS = 1 << 32  # in the canvas, at any layer
GLOBAL_ATTENTION = 256  # cells of area; its cost is the square of this
WHOLE_MAP = 1 << 26  # values in a map that a hack takes whole, which are 270 MB
PROBLEMS = 50  # shown at once
