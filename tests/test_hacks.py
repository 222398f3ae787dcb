"""Masks, channels, wrap-around and users' own hacks. test_parity.py has each hack's own maths."""

import random
import subprocess
import sys

import numpy as np
import pytest
import torch.nn.functional as F

import ganrecipe
from ganrecipe.hacks import registry
from ganrecipe.hacks.describe import parameters
from tests import reference
from tests.helpers.examples import CONFINEMENTS, FOUR, PAIR, load_plan
from tests.helpers.families import agrees
from tests.helpers.tiling import draw_in_pieces
from tests.reference import difference
from tests.reference.deep import Deep


@pytest.mark.parametrize("layer", [0, 3], ids=["separate", "packed"])
@pytest.mark.parametrize("confinement", CONFINEMENTS)
def test_confinements(deep, confinement, layer):
    place = {key: value for key, value in confinement.items() if key != "channels"}
    chain = [{"invert": confinement}, {"condition": {"class": 975} | place}]
    hacks = {layer: chain, 1: [{"pack": {}}], 5: [{"flip": {}}]}
    recipe = {"grid": PAIR, "hacks": hacks}
    if layer == 0 and "cells" in place:  # the reference cannot pack a mask that differs by cell
        del hacks[1]
    assert agrees(deep(), recipe)


def test_a_larger_fraction_keeps_the_smaller_ones_channels():
    def chosen(fraction, **more):
        hacks = {9: [{"ablate": {"channels": fraction, **more}}]}
        return set(load_plan({"grid": PAIR, "hacks": hacks}).steps[11].stage.channels)

    assert [len(chosen(fraction)) for fraction in (0.0, 0.25, 1.0)] == [0, 128, 512]
    assert chosen(0.1) < chosen(0.25) < chosen(0.6)
    assert chosen(0.25) != chosen(0.25, seed=1)
    assert chosen(["0..2", 7]) == {0, 1, 2, 7}


def test_a_range_of_layers_is_the_chain_at_each():
    ranged = load_plan({"grid": PAIR, "hacks": {"-1..1": [{"noise": 1}]}})
    listed = load_plan({"grid": PAIR, "hacks": {layer: [{"noise": 1}] for layer in (-1, 0, 1)}})
    assert ranged.key == listed.key


def test_the_output_size_leaves_distances_alone():
    hacks = {9: [{"translate": [0.25, 0]}, {"multiply": {"by": 2, "mask": {"noise": 0.3}}}]}
    recipe = {"model": "pocket", "grid": [["lakeside"]], "hacks": hacks}
    small = np.asarray(ganrecipe.render(recipe), float)
    large = ganrecipe.render(recipe | {"output": {"size": 1024}}).reduce(2)
    assert np.abs(small - large).mean() < 4


@pytest.mark.parametrize(
    ("wrap", "by"), [("x", [0.25, 0]), ("y", [0, 0.5]), ("both", [0.75, 0.25])]
)
def test_rolling_the_input_rolls_the_picture(deep, wrap, by):
    hacks = {0: ["pack"], 2: [{"upscale": 0.5}], 4: [{"blur": 0.05}], 9: [{"dilate": 0.03}]}
    recipe = {"grid": FOUR, "wrap": wrap, "hacks": hacks}
    plain = ganrecipe.render(recipe, deep()[0])
    rolled = ganrecipe.render(recipe, deep()[0], set={"hacks.0.translate": by})
    pixels = [round(cells * 0.5 * 128) for cells in by]
    assert difference(rolled, np.roll(plain, pixels, axis=(1, 0))) <= 1


def test_a_wrapped_picture_has_no_seam_at_any_size():
    hacks = {1: ["pack", {"warp": 0.1}], 4: [{"noise": {"amount": 0.2, "mask": {"noise": 0.4}}}]}
    recipe = {"model": "pocket", "grid": [["alp", "valley"]], "wrap": "x", "hacks": hacks}
    picture = np.asarray(ganrecipe.render(recipe | {"output": {"size": [1111, 400]}}), float)
    steps = np.abs(picture - np.roll(picture, 1, axis=1)).mean(axis=(0, 2))
    assert steps[0] < 1.5 * max(steps[1:4].max(), steps[-3:].max())


@pytest.fixture
def own_hacks(monkeypatch):
    monkeypatch.setattr(registry.HACKS, "loaded", dict(registry.HACKS.loaded))


def test_a_hack_of_ones_own_has_validation_help_and_tiling(own_hacks, deep, monkeypatch):
    @ganrecipe.register
    class BoxBlur(ganrecipe.Filter):
        """Average each feature with its neighbours."""

        main = "radius"
        radius: ganrecipe.Number

        def reach(self):
            return self.radius

        def apply(self, z, at):
            return F.avg_pool2d(z, [2 * margin + 1 for margin in at.margin], 1, at.margin)

    def box_blur(state, radius):
        state.z = F.avg_pool2d(state.padded(state.z, 2, 2), 5, 1)

    monkeypatch.setitem(reference.HACKS, "box_blur", box_blur)
    recipe = {"grid": PAIR, "hacks": {9: [{"box_blur": {"radius": 2 / 64}}]}}
    picture, region = draw_in_pieces(recipe, deep()[0], random.Random(3))
    expected = reference.pixels(reference.draw(Deep(deep()[1]), recipe))
    assert difference(picture[region], expected[region]) <= 1
    assert [parameter.name for parameter in parameters(BoxBlur)][:2] == ["radius", "channels"]
    with pytest.raises(ganrecipe.RecipeError, match="Did you mean 'radius'"):
        load_plan({"grid": PAIR, "hacks": {9: [{"box_blur": {"radus": 1}}]}})


def test_a_built_in_hack_cannot_be_replaced(own_hacks):
    with pytest.raises(ganrecipe.GanrecipeError, match="built-in"):
        ganrecipe.register(type("Noise", (ganrecipe.Filter,), {"__module__": __name__}))


def test_an_entry_point_adds_a_hack_and_a_broken_one_is_named(write):
    write("mine.py", "import ganrecipe\n@ganrecipe.register\nclass Rectify(ganrecipe.Filter): ...")
    write("mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    write("mine-1.dist-info/entry_points.txt", "[ganrecipe.hacks]\nmine = mine\nbad = not_there\n")
    write("r.yaml", "grid: [[alp]]\nhacks: {1: [rectify, other]}")
    command = [sys.executable, "-m", "ganrecipe", "check", "r.yaml"]
    message = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert message.count("There is no hack") == 1
    assert "The plug-in 'bad' did not load" in message
