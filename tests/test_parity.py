"""The product against the plain reference: within one grey level at every pixel."""

import random

import pytest
import torch
from pytorch_pretrained_biggan import convert_to_images

import ganrecipe
from ganrecipe.hacks.registry import all_hacks
from ganrecipe.kernels import convolution, onednn
from ganrecipe.kernels.winograd import Winograd
from tests import reference
from tests.helpers.examples import EXAMPLES, FOUR, PAIR, load_plan
from tests.helpers.families import agrees
from tests.helpers.tiling import draw_in_pieces
from tests.reference import difference
from tests.reference.deep import Deep, class_vector, latent


@pytest.mark.parametrize(("size", "width"), [(128, 8), (256, 8), (512, 8), (512, 128)])
def test_an_unbent_cell_is_what_the_package_draws(deep, size, width):
    folder, model = deep(size, width)
    cell = {"class": 979, "seed": 4, "truncation": 0.4}
    [expected] = convert_to_images(model(latent(cell), class_vector(cell), 0.4))
    assert difference(ganrecipe.render({"grid": [[cell]]}, folder), expected) <= 1


def test_every_hack_has_examples():
    assert set(EXAMPLES) == set(all_hacks())


DEPTHS = [(-1, 2, 8), (2, 7, 10)]  # the first layer and the last, and either side of attention


@pytest.mark.parametrize(
    ("name", "layer"), [(name, at) for n, name in enumerate(EXAMPLES) for at in DEPTHS[n % 2]]
)
def test_each_hack_at_three_depths(deep, name, layer):
    examples = EXAMPLES[name]
    for example in examples if layer == 2 else [examples[layer % len(examples)]]:
        hacks = {-1: [{"upscale": {"by": [0.75, 0.5]}}]}  # which is quicker
        hacks.setdefault(layer, []).append({name: example})
        assert agrees(deep(), {"grid": PAIR, "seed": 3, "hacks": hacks})


@pytest.mark.parametrize(("size", "width", "late"), [(256, 8, 11), (512, 8, 13), (128, 128, 9)])
def test_all_of_the_articles_hacks_on_the_other_layouts(deep, size, width, late):
    hacks = {
        0: [{"multiply": {"by": 1.2}}, {"upscale": {"by": [0.5, 0.75]}}],
        1: [{"pack_mixed": {"cell": 1}}],
        8: [{"tile_upscale": {"by": [1, 2]}}, {"noise": {"amount": 0.3}}],
        late: [{"tile": {"by": [2, 1]}}, {"condition": {"cell": 1}}],
    }
    assert agrees(deep(size, width), {"grid": PAIR, "hacks": hacks})


@pytest.mark.parametrize(
    "hacks",
    [
        {},
        {1: [{"pack": {}}]},
        {0: [{"pack": {}}], 3: [{"tile": {"by": [2, 1]}}]},
        {0: [{"condition": {"cell": 3}}], 2: [{"pack": {}}]},
        {-1: [{"upscale": {"by": 0.25}}]},
        {7: [{"pack": {}}, {"upscale": {"by": [0.51, 0.39]}}]},
    ],
    ids=["unpacked", "packed", "tiled", "conditioned first", "one position", "odd attention"],
)
def test_cells_keep_their_own_conditions(deep, hacks):
    assert agrees(deep(), {"grid": FOUR, "hacks": hacks})


@pytest.mark.parametrize("attention", ["global", {"window": 1}, {"window": 0.3}, {"window": 9}])
def test_attention(deep, attention):
    hacks = {1: [{"pack": {}}], 7: [{"upscale": {"by": [1.13, 0.9]}}]}
    assert agrees(deep(), {"grid": FOUR, "hacks": hacks, "attention": attention})


@pytest.mark.parametrize(("by", "attention"), [([4, 4], "global"), ([4.25, 4], {"window": 1})])
def test_attention_is_windowed_beyond_sixteen_cells(by, attention):
    recipe = {"grid": [[979]], "hacks": {0: [{"upscale": by}]}}
    assert load_plan(recipe).key == load_plan(recipe | {"attention": attention}).key
    assert load_plan(recipe).key != load_plan(recipe | {"attention": {"window": 2}}).key


def test_the_portable_convolutions_agree(deep, monkeypatch):
    monkeypatch.setattr(onednn, "suits", lambda weight: False)
    assert agrees(deep(128, 16), {"grid": FOUR, "hacks": {1: [{"pack": {}}]}})


@pytest.mark.parametrize("doubles", [False, True])
@pytest.mark.parametrize("size", [(1, 3, 3), (1, 6, 10), (1, 14, 5), (1, 19, 8), (3, 7, 9)])
def test_winograds_method_is_a_convolution(size, doubles):
    torch.manual_seed(0)
    weight, bias, tile = torch.randn(5, 7, 3, 3), torch.randn(5), torch.randn(*size, 7)
    image = torch.nn.functional.interpolate(tile.movedim(3, 1), scale_factor=1 + doubles)
    found = Winograd(weight, bias, convolution.Conv, doubles)(tile)
    expected = torch.conv2d(image, weight, bias).movedim(1, 3)
    torch.testing.assert_close(found, expected, rtol=0, atol=2e-4)


def test_the_kernels_for_wide_layers_agree(deep, monkeypatch):
    monkeypatch.setattr(convolution, "_WINOGRAD", (1, 384))
    monkeypatch.setattr(convolution, "_DOUBLING_WINOGRAD", (1, 24))
    monkeypatch.setattr(convolution, "_HEAVY", 9 * 24 * 24)
    assert agrees(deep(128, 12), {"grid": PAIR, "hacks": {3: [{"pack": {}}]}})


def test_statistics_are_interpolated_linearly(deep):
    # The package swaps the two rows' weights, so it mirrors the truncation within its interval.
    folder, model = deep()
    cell = {"class": 979, "seed": 1, "truncation": 0.505}
    expected = model(latent(cell), class_vector(cell), 0.515)
    assert difference(ganrecipe.render({"grid": [[cell]]}, folder), expected) <= 1


@pytest.mark.parametrize(
    ("output", "grow", "cover", "corner"),
    [
        ({"size": [512, 200], "fit": "stretch"}, (2, 2), None, (0, 28)),
        ({"size": [150, 150], "grow_at": 0}, (0, 150 / 128), (300, 150), (75, 0)),
        ({"size": [90, 31]}, None, (90, 45), (0, 7)),
        ({"size": [300, 100], "fit": "resize"}, None, (300, 150), (0, 25)),
        ({"size": [101, 50], "fit": "crop"}, None, None, (77, 39)),
        ({"size": [256, 128], "fit": "exact"}, None, None, (0, 0)),
    ],
)
def test_output_size(deep, output, grow, cover, corner):
    folder, model = deep()
    recipe = {"grid": PAIR, "hacks": {1: [{"pack": {}}]}, "output": output}
    expected = reference.draw(Deep(model), recipe, grow)
    expected = reference.resample(expected, cover) if cover else expected
    (x, y), (width, height) = corner, output["size"]
    expected = expected[..., y : y + height, x : x + width]
    assert difference(ganrecipe.render(recipe, folder), expected) <= 1


@pytest.mark.parametrize("join", ["pack", "fuse"])
def test_a_tile_of_a_large_grid_has_only_the_cells_near_it(deep, monkeypatch, join):
    monkeypatch.setattr("ganrecipe.maps.conditions._FEW", 1)
    recipe = {
        "grid": [PAIR[0] * 2, FOUR[1] * 2],
        "hacks": {-1: [{"upscale": {"by": 0.5}}], 1: [{join: {}}]},
    }
    picture, region = draw_in_pieces(recipe, deep()[0], random.Random(4))
    expected = reference.pixels(reference.draw(Deep(deep()[1]), recipe))
    assert difference(picture[region], expected[region]) <= 1
