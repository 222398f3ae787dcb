"""Ways to use every hack, for the tests that all hacks share. Grids have at least two cells."""

EXAMPLES = {
    "tile": [{"by": 2}, {"by": [1, 3]}],
    "upscale": [
        {"by": 2},
        {"by": [1.3, 0.7]},
        {"by": [1.5, 1], "mode": "nearest"},
        {"by": [0.8, 1.25], "mode": "bicubic"},
    ],
    "tile_upscale": [{"by": [2, 1]}, {"by": [1, 2], "blend": "max"}, {"by": 2, "blend": "mean"}],
    "noise": [{"amount": 0.5}, {"amount": 2, "seed": 9}],
    "multiply": [{"by": 1.5}, {"by": -0.5}],
    "pack": [{}, {"feather": 0}, {"feather": 1.5}],
    "pack_mixed": [{"cell": 1}, {"cell": 0, "seed": 3, "feather": 0.2}],
    "condition": [{"cell": 1}, {"class": 975, "seed": 7, "truncation": 0.8}],
}

# Truncations are on the grid of stored statistics, where the package picks the right row.
PAIR = [[979, {"class": {970: 0.7, 32: -0.4}, "seed": 5, "truncation": 0.3}]]
FOUR = [*PAIR, [{"class": 417, "truncation": 1.0}, 825]]
