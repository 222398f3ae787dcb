"""Bands, palettes and half-drop repeats."""

import random

import numpy as np
import pytest
import torch
from PIL import Image

import ganrecipe
from ganrecipe.engine.execute import whole_map
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.points import Points
from tests.helpers.examples import load_plan
from tests.helpers.tiling import draw_in_pieces
from tests.reference import difference

VISTA = {"model": "vista-128"}
LANDSCAPE = VISTA | {
    "grid": [
        {"band": [0, 0.4], "cells": ["seashore", "volcano"]},
        {"band": [0.3, 0.7], "cells": ["alp", {"class": "valley", "height": 0.7}]},
        {"band": [0.6, 1], "height": 0.5, "cells": ["hay", "rapeseed"]},
    ]
}


def drawn(recipe, **changes):
    return np.asarray(ganrecipe.render(recipe, set=changes), int)


def test_bands_are_cut_from_their_cells_pictures():
    cells = [{"class": name, "seed": 1} for name in ("alp", "hay", "cliff", "barn")]
    bands = [0, 0.25], [0, 0.5], [0.5, 1], [0.75, 1]
    alp, hay, cliff, barn = (drawn(VISTA | {"grid": [[cell]]}) for cell in cells)
    banded = [cell | {"band": band} for cell, band in zip(cells, bands, strict=True)]
    expected = np.hstack([np.vstack([alp[:32], cliff[64:]]), np.vstack([hay[:64], barn[96:]])])
    assert difference(drawn(VISTA | {"grid": [banded[:2], banded[2:]]}), expected) <= 1


@pytest.mark.parametrize("join", ["fuse", "pack"])
def test_bands_of_one_cell_fuse_back_into_it(join):
    cell = {"class": "alp", "seed": 1}
    rows = [{"band": band, "cells": [cell]} for band in ([0, 0.3], [0.3, 0.55], [0.55, 1])]
    whole = drawn(VISTA | {"grid": rows, "hacks": {1: [join]}})
    assert difference(whole, drawn(VISTA | {"grid": [[cell]]})) <= 1


@pytest.mark.parametrize("wrap", ["none", "both"])
def test_each_band_is_drawn_as_its_own_class(wrap):
    stage = load_plan(LANDSCAPE | {"wrap": wrap, "hacks": {1: ["fuse"]}}).steps[5].stage
    points = Points.of(stage.shape.box, stage.shape, Backend.choose("cpu", False, False))
    cells, weights = torch.broadcast_tensors(*stage.conditions.regions.shares(points))
    shares = torch.zeros(*weights.shape[:-1], 6).scatter_add(-1, cells.long(), weights)[0]
    assert torch.allclose(shares.sum(-1), torch.tensor(1.0), atol=1e-5)
    assert shares.min() > -1e-6
    assert shares.argmax(-1)[[2, 10, 21]][:, [4, 12]].tolist() == [[0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize(
    "changes",
    [
        {"hacks": {1: ["fuse"]}},
        {"hacks": {4: ["pack_mixed"]}, "wrap": "y"},
        {"hacks": {1: ["fuse"], 2: [{"warp": 0.1}]}, "wrap": "half-drop"},
    ],
)
def test_tiles_do_not_show(changes):
    recipe = LANDSCAPE | changes | {"hacks": {-1: [{"upscale": 0.5}]} | changes["hacks"]}
    picture, region = draw_in_pieces(recipe, None, random.Random(6))
    assert difference(picture[region], drawn(recipe)[region]) <= 1


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"grid.0.0.band": [0.5, 0.2]}, "upside down"),
        ({"hacks.3.condition": {"class": "alp", "band": [0, 1]}}, "own cells"),
        ({"grid.0.0": {"through": [{"class": "alp", "height": 2}]}}, "own cells"),
        ({"grid": [[{"class": "alp", "height": 0.1}]] * 17}, "at most 16 rows"),
        ({"grid": [{"bands": [0, 1], "cells": ["alp"]}]}, "Did you mean 'band'"),
        ({"wrap": "half-drop"}, "needs joined cells"),
    ],
)
def test_bad_input_is_refused(changes, advice):
    with pytest.raises(ganrecipe.RecipeError, match=advice):
        drawn(LANDSCAPE, **changes)


def test_a_banded_picture_carries_its_recipe(here):
    ganrecipe.save(LANDSCAPE, "a.png")
    assert difference(ganrecipe.render("a.png"), Image.open("a.png")) == 0


@pytest.mark.parametrize(
    "changes",
    [
        {"grid": [["valley"]], "hacks": {}},
        {"output.size": [333, 166]},
        {"hacks.7.warp": 0.1},
        {"hacks.7.invert": {"mask": {"noise": 0.5}}},
        {"hacks.7.invert": {"mask": {"ellipse": [-0.4, 0, 0.8, 0.5]}}},
        {"hacks.3.upscale": [1, 1.3]},
    ],
    ids=str,
)
def test_a_half_drop_joins_its_neighbours(changes):
    recipe = VISTA | {"wrap": "half-drop", "grid": [["valley", "hay"]], "hacks": {1: ["fuse"]}}
    tile = drawn(recipe, **changes)
    inside = np.abs(np.diff(tile, axis=1)).mean(axis=(0, 2))[np.r_[-8:8]].max()
    dropped, level = (
        np.abs(tile[:, -1] - np.roll(tile[:, 0], by, 0)).mean() for by in (len(tile) // 2, 0)
    )
    assert dropped < min(1.15 * inside, 0.9 * level)
    assert np.abs(tile[-1] - tile[0]).mean() < np.abs(np.diff(tile, axis=0)).mean(axis=(1, 2)).max()


def test_a_half_drops_bleed_is_its_neighbour():
    plan = load_plan(VISTA | {"wrap": "half-drop", "grid": [["valley"]], "output": {"bleed": 40}})
    bled = whole_map(plan.picture, Backend.choose("cpu", False, False))[0]
    tile = bled[40:-40, 40:-40]
    assert torch.allclose(bled[40:-40, -40:], tile[:, :40].roll(64, 0), atol=1e-4)


def test_a_palette_is_a_smooth_function_of_each_pixel():
    plain = drawn(VISTA | {"grid": [["alp"]]})
    grey, half = (
        drawn(
            VISTA
            | {
                "grid": [["alp"]],
                "output": {"palette": {"colours": ["white", "#000"], "strength": s}},
            }
        )
        for s in (1, 0.5)
    )
    assert np.ptp(grey, axis=2).max() == 0
    assert difference(half, (plain + grey) / 2) <= 1
    by_luma = grey[..., 0].flatten()[np.argsort(plain @ [0.299, 0.587, 0.114], axis=None)]
    assert np.diff(by_luma).min() >= -2
    assert len(np.unique(by_luma)) > 150


def test_a_picture_lends_its_colours(write, cli):
    colours = [[20, 30, 90], [200, 40, 40], [250, 240, 200]]
    write("base/_b.yaml", "output: {palette: flag.png}")
    Image.fromarray(np.uint8([colours[:1] * 8 + colours])).save("base/flag.png")
    write("a.yaml", "extends: base/_b.yaml\nmodel: vista-128\ngrid: [[alp]]")
    listed = ["#{:02x}{:02x}{:02x}".format(*colour) for colour in colours]
    assert np.array_equal(drawn("a.yaml"), drawn("a.yaml", **{"output.palette": listed}))


@pytest.mark.parametrize("wrap", ["none", "both"])
def test_a_single_band_can_be_fused_and_turned(wrap):
    recipe = VISTA | {"wrap": wrap, "grid": [{"band": [0.25, 0.75], "cells": ["alp", "hay"]}]}
    assert drawn(recipe | {"hacks": {1: ["fuse"], 3: [{"rotate": 9}]}}).shape == (64, 256, 3)
