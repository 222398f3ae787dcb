"""What a recipe should draw: the whole canvas at once, in plain torch, with no regard for speed.

It shares with the product only the random fields, which nothing else could reproduce.
"""

import math
from collections import Counter

import numpy as np
import torch
from PIL import Image

from ganrecipe.maps.randomness import derive_seed
from tests.reference.hacks import HACKS, stretch
from tests.reference.state import State, lay_out


def draw(net, recipe, grow=None):
    """Pixels for a recipe whose classes are indices and whose hacks are {name: {parameters}}."""
    state = State(recipe, _cells(recipe))
    blends = any("blend" in step for chain in recipe.get("hacks", {}).values() for step in chain)
    state.z = net.start(state)
    for layer in range(-1, net.depth):
        if layer >= 0:
            for branch in [state, state.apart] if state.apart and blends else [state]:
                branch.side *= net.advance(branch, layer)
        seen = Counter()
        for step in recipe.get("hacks", {}).get(layer, []):
            [(name, given)] = step.items()
            given = dict(given)
            state.seed = given.pop("seed", None) if name != "condition" else None
            if state.seed is None:
                state.seed = derive_seed(recipe.get("seed", 0), layer, name, seen[name])
            seen[name] += 1
            HACKS[name](state, **given)
        if grow and grow[0] == layer:
            size = [math.ceil(side * grow[1]) for side in state.z.shape[2:]]
            state.move(lambda z, size=size: stretch(state, z, size))
    colours = net.finish(state)
    return colours if state.packed else lay_out(colours, state.rows, state.columns)


def pixels(colours):
    return ((colours[0].permute(1, 2, 0) + 1) * 128).clamp(0, 255).to(torch.uint8).numpy()


def resample(colours, size):
    planes = [Image.fromarray(plane.numpy()).resize(size, Image.LANCZOS) for plane in colours[0]]
    return torch.from_numpy(np.stack(planes))[None]


def difference(image, expected):
    """In grey levels, at the worst pixel."""
    image = np.asarray(image)
    expected = pixels(expected) if torch.is_tensor(expected) else np.asarray(expected)
    assert image.shape == expected.shape
    assert expected.std() > 2, "a flat picture proves nothing"
    return np.abs(image.astype(int) - expected).max()


def _cells(recipe):
    seed, cells = recipe.get("seed", 0), []
    for row, specs in enumerate(recipe["grid"]):
        for column, spec in enumerate(specs):
            own = spec if isinstance(spec, dict) else {"class": spec}
            inherited = derive_seed(seed, row, column) if row or column else seed
            cells.append({"seed": inherited, "truncation": recipe.get("truncation", 0.5)} | own)
    return cells
