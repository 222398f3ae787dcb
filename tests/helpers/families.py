"""The checks that every hack, tiling and output size must pass on any family."""

import random
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ganrecipe
from tests import reference
from tests.helpers.examples import EXAMPLES, FOUR, PAIR, load_plan
from tests.helpers.tiling import draw_in_pieces, random_recipe
from tests.reference import difference
from tests.reference.deep import Deep

SMALLER = {"upscale": {"by": [0.75, 0.5]}}  # which is quicker, and makes odd sizes

# For a family that is slow to test, half of the hacks are checked whole and half in tiles.
WHOLE, TILED = list(EXAMPLES)[::2], list(EXAMPLES)[1::2]

# The recipe's output; then the growth, the resampled size and the corner that it should lead to.
# Sizes are in 64ths of a cell, on a canvas of 128 by 64.
OUTPUTS = {
    "grown": ({"size": [256, 100], "fit": "stretch"}, 2, None, (0, 14)),
    "grown unevenly": ({"size": [75, 75], "fit": "stretch"}, 75 / 64, (150, 75), (37.5, 0)),
    "shrunk": ({"size": [46, 15]}, None, (46, 23), (0, 4)),
    "cropped": ({"size": [50, 24], "fit": "crop"}, None, None, (39, 20)),
}

# Canvases that are awkward for a layer's geometry or conditions.
CANVASES = {
    "unpacked": {},
    "packed first": {"hacks": {-1: [{"pack": {}}]}},
    "one position": {"hacks": {-1: [{"upscale": {"by": 0.25}}]}},
    "one position, wrapped": {"hacks": {-1: [{"upscale": {"by": 0.25}}]}, "wrap": "both"},
    "odd, wrapped": {
        "hacks": {1: [{"pack": {}}, {"upscale": {"by": [0.7, 0.55]}}]},
        "wrap": "both",
    },
}


class Standin(NamedTuple):
    path: Path
    net: Any
    has_classes: bool = True

    def suited(self, value):
        """A recipe, or part of one, whose cells this model can draw: classes become seeds."""
        if self.has_classes or not isinstance(value, dict | list):
            return value
        if isinstance(value, list):
            return [self.suited(item) for item in value]
        value = {key: self.suited(item) for key, item in value.items() if key != "class"}
        if "grid" in value:
            rows = value["grid"]
            value["grid"] = [[{"seed": c} if type(c) is int else c for c in row] for row in rows]
        return value

    def difference(self, recipe):
        recipe = self.suited(recipe)
        return difference(ganrecipe.render(recipe, self.path), reference.draw(self.net, recipe))

    def check_hack(self, name):
        """At the first layer, a middle one and the last, with its examples in turn."""
        examples = EXAMPLES[name]
        for turn, layer in enumerate([-1, 2, self.net.depth - 1]):
            hacks = {-1: [SMALLER]}
            hacks.setdefault(layer, []).append({name: examples[turn % len(examples)]})
            assert self.difference({"grid": PAIR, "seed": 3, "hacks": hacks}) <= 1, hacks

    def check_tiling(self, name):
        rng = random.Random(name)
        while True:
            recipe = self.suited(random_recipe(rng, name, range(-1, self.net.depth)))
            with suppress(ganrecipe.RecipeError):  # such as a crop of more than there is left
                if 2000 < load_plan(recipe, self.path).box.area < 25_000:
                    break
        picture, region = draw_in_pieces(recipe, self.path, rng)
        expected = reference.pixels(reference.draw(self.net, recipe))
        assert difference(picture[region], expected[region]) <= 1, recipe

    def check_canvas(self, name):
        assert self.difference({"grid": FOUR} | CANVASES[name]) <= 1

    def check_output(self, name, side, grows_at):
        output, growth, cover, corner = OUTPUTS[name]
        size, cover, (x, y) = (
            pair and [int(length * side / 64) for length in pair]
            for pair in (output["size"], cover, corner)
        )
        recipe = {"grid": PAIR, "hacks": {0: [{"pack": {}}]}, "output": output | {"size": size}}
        recipe = self.suited(recipe)
        expected = reference.draw(self.net, recipe, growth and (grows_at, growth))
        expected = reference.resample(expected, cover) if cover else expected
        expected = expected[..., y : y + size[1], x : x + size[0]]
        assert difference(ganrecipe.render(recipe, self.path), expected) <= 1


def agrees(standin, recipe):
    folder, model = standin
    return difference(ganrecipe.render(recipe, folder), reference.draw(Deep(model), recipe)) <= 1


def against_its_authors(image, family, name):
    """The difference from 32×32 of the pixels that the layout's authors' code drew."""
    step = image.height // 32
    with np.load(Path(__file__).parents[1] / "reference" / f"{family}.npz") as expected:
        return difference(np.asarray(image)[step - 1 :: step, ::step], expected[name])
