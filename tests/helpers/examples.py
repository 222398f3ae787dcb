"""Ways to use every hack, for the tests that all hacks share. Grids have at least two cells."""

from pathlib import Path

import numpy as np

from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import Work

ROOT = Path(__file__).parents[2]
SHIPPED = sorted((ROOT / "recipes").glob("*.yaml"))
KEY = "0123456789abcdef0123"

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
    "fuse": [{}, {"overlap": 0.3, "wander": 0}, {"overlap": 2, "wander": 0.5, "seed": 4}],
    "pack": [{}, {"feather": 0}, {"feather": 1.5}],
    "pack_mixed": [{"cell": 1}, {"cell": 0, "seed": 3, "feather": 0.2}],
    "condition": [
        {"cell": 1},
        {"class": 975, "seed": 7, "truncation": 0.8},
        {"cell": 0, "mask": {"ellipse": [0.1, 0.1, 0.5, 0.3]}, "strength": 0.8},
    ],
    "translate": [{"by": [0.3, -0.11]}, {"by": [-0.2, 0.07], "edge": "zero"}],
    "rotate": [{"angle": 30}, {"angle": -100, "centre": [0.2, 0.3], "edge": "repeat"}],
    "zoom": [{"by": 1.7}, {"by": [0.6, 0.8], "edge": "stretch", "centre": [0.4, 0.2]}],
    "flip": [{}, {"axis": "y"}, {"axis": "both"}],
    "warp": [{"amount": 0.1}, {"amount": 0.2, "scale": 0.4, "edge": "repeat", "seed": 2}],
    "mirror": [{}, {"by": [1, 3]}],
    "pad": [{"by": 0.2}, {"by": [0.3, 0], "edge": "zero"}, {"by": 0.25, "edge": "repeat"}],
    "crop": [{"to": [0.13, 0, 0.3, 0.4]}],
    "erode": [{"radius": 0.04}, {"radius": 0.125}],
    "dilate": [{"radius": 0.07}],
    "blur": [{"radius": 0.03}, {"radius": 0.4}],
    "edges": [{}, {"radius": 0.15}],
    "add": [{"amount": 0.4}],
    "ablate": [{"channels": 0.3}],
    "invert": [{}],
    "threshold": [{}, {"level": 0.5, "softness": 0.3}],
    "clamp": [{"limit": 0.8}],
    "quantize": [{"step": 1}],
    "dropout": [{"amount": 0.3}],
    "shuffle": [{}, {"channels": [0, 2, 3, 7]}],
    "blend": [{"cell": 1}, {"cell": 0, "strength": 1}],
}

# For the hacks that keep the map's shape.
CONFINEMENTS = [
    {"strength": 0.6, "mask": {"rectangle": [-0.1, 0.1, 0.4, 0.3]}},
    {"mask": {"ellipse": [0.1, 0.05, 0.6, 0.3], "feather": 0.2, "invert": True}},
    {"mask": {"gradient": [0, 0, 0.7, 0.4]}, "cells": [1]},
    {"mask": {"noise": 0.3}, "channels": 0.5},
    {"cells": [0], "channels": [1, 4, 5]},
]

# Truncations are on the grid of stored statistics, where the package picks the right row.
PAIR = [[979, {"class": {970: 0.7, 32: -0.4}, "seed": 5, "truncation": 0.3}]]
FOUR = [*PAIR, [{"class": 417, "truncation": 1.0}, 825]]


def load_plan(recipe, model=None):
    return Work.open(recipe, model, inputs=Inputs(may_fetch=False)).plan()


def genome(length=128, era="latest"):
    rng = np.random.default_rng(length)
    latent, classes = (rng.normal(size=length) * 0.8).tolist(), [[3, -0.7], [417, 2], [979, 1.25]]
    label = [dict(classes).get(index, 0) for index in range(1000)]
    return {
        "latest": {"truncation": 0.8, "classes": classes, "latent": latent},
        "2019": {"vector": latent, "label": label, "truncation": 0.8},
        "2018": {"vector": latent, "label": label},
    }[era]
