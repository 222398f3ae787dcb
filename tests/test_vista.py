"""The trained model, and the defaults that were chosen by looking at it."""

import random

import numpy as np
import pytest
from PIL import Image
from pytorch_pretrained_biggan import BigGAN, BigGANConfig
from safetensors.torch import load_file

import ganrecipe
from bench import seams
from ganrecipe.files import DATA
from ganrecipe.identity import hash_file
from tests import reference
from tests.helpers.tiling import draw_in_pieces
from tests.reference import difference
from tests.reference.deep import Deep

FOLDER = DATA / "vista-128"
ROW = {"model": "vista-128", "seed": 6, "grid": [[975, 970]], "hacks": {1: [{"fuse": {}}]}}


def test_its_weights_never_change():
    assert (
        hash_file(FOLDER / "model.safetensors")
        == "60b7b1d64a0f1e64b1f9a7beab6786514bb525b8acd47459d5d5e93652f34f10"
    )


@pytest.mark.parametrize("wrap", ["none", "both"])
def test_a_fusion_is_what_the_packages_modules_draw(wrap):
    model = BigGAN(BigGANConfig.from_json_file(FOLDER / "config.json")).eval()
    model.load_state_dict(load_file(FOLDER / "model.safetensors"))
    painted = {"condition": {"cell": 3, "mask": {"ellipse": [0.5, 0.2, 0.5, 0.8]}}}
    hacks = {0: [painted], 1: [{"fuse": {}}]}
    recipe = ROW | {"grid": [[975, 970], [984, 980]], "wrap": wrap, "hacks": hacks}
    assert difference(ganrecipe.render(recipe), reference.draw(Deep(model), recipe)) <= 1


def test_fusing_hides_the_seams_that_packing_leaves():
    packed, fused = ([seams.grid(hack, seed) for seed in range(4)] for hack in ("pack", "fuse"))
    assert (np.mean([seams.seams(picture) for picture in packed], 0) > [1.4, 2]).all()
    assert (np.mean([seams.seams(picture) for picture in fused], 0) < [1.15, 1.3]).all()
    assert (np.mean([seams.detail(picture) for picture in fused], 0) > 0.8).all()


def test_a_wrapped_fusion_has_no_step_at_its_joins():
    picture = np.asarray(ganrecipe.render(ROW | {"wrap": "both", "grid": [[975, 970]] * 2}), float)
    for step in seams.steps(np.roll(picture, (8, 8), axis=(0, 1))):
        assert step[7] < 1.3 * step[:15].mean()


@pytest.mark.parametrize("side", [140, 256, 700])
def test_a_grown_picture_keeps_its_shapes_and_gains_detail(side):
    small, size = ganrecipe.render(ROW), {"output.size": [2 * side, side]}
    grown = ganrecipe.render(ROW, set=size)
    assert np.abs(np.asarray(grown.resize(small.size, Image.LANCZOS), int) - small).mean() < 3
    resized = ganrecipe.render(ROW, set=size | {"output.fit": "resize"})
    fine = [seams.steps(np.asarray(each, float))[0].mean() for each in (grown, resized)]
    assert side < 256 or fine[0] > 1.1 * fine[1]


@pytest.mark.parametrize("seed", range(4))
def test_growing_does_not_depend_on_tiling(seed):
    late = [{}, {7: ["flip", {"crop": [0, 0, 2, 0.5]}]}, {8: [{"tile": [1, 2]}]}, {1: []}][seed]
    size = [[333, 150], [600, 150], [300, 300], [500, 250]][seed]
    recipe = ROW | {"hacks": ROW["hacks"] | late, "output": {"size": size}}
    recipe |= {"wrap": "both"} if seed > 1 else {}
    picture, region = draw_in_pieces(recipe, None, random.Random(seed))
    assert difference(picture[region], np.asarray(ganrecipe.render(recipe))[region]) <= 1
