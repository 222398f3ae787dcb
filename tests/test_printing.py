"""What a print shop needs: bleed, panels, crops, profiles, and an overview to approve."""

import io
import random
from pathlib import Path

import numpy as np
import pytest
import pyvips
from PIL import Image, ImageCms

import ganrecipe
from ganrecipe.plan.overview import _work, overview
from tests.helpers.examples import load_plan
from tests.helpers.standins_original import make_original
from tests.helpers.standins_stylegan1 import make_stylegan1
from tests.helpers.standins_stylegan2 import make_stylegan2
from tests.helpers.standins_stylegan3 import make_stylegan3
from tests.helpers.tiling import draw_in_pieces
from tests.reference import difference

ALP = {"model": "vista-128", "grid": [["alp"]]}
FUSED = {
    "model": "vista-128",
    "grid": [["alp", "hay"]],
    "hacks": {1: ["fuse"], 3: [{"noise": 0.2}]},
}


def drawn(recipe, **output):
    return np.asarray(ganrecipe.render(recipe | {"output": output}), int)


@pytest.mark.parametrize(
    ("recipe", "output"),
    [(FUSED, {}), (FUSED | {"hacks": {}}, {}), (ALP, {"size": 170}), (ALP, {"size": 90})],
    ids=["fused", "apart", "grown", "shrunk"],
)
def test_bleed_is_new_picture_that_joins_an_unchanged_one(recipe, output):
    plain, bled = drawn(recipe, **output), drawn(recipe, **output, bleed="1mm")  # of 12 pixels
    assert difference(bled[12:-12, 12:-12], plain) <= 1
    for side in (np.rot90(bled, turns) for turns in range(4)):
        steps = np.abs(np.diff(side[:24], axis=0)).mean(axis=(1, 2))
        assert steps[11] < 1.5 * steps.mean()
        assert np.abs(side[:12] - side[23:11:-1]).mean() > 1  # so it is no mirror
        assert np.abs(side[:12].mean() - side[12:24].mean()) < 12


def test_bleed_is_the_canvas_itself_where_that_goes_on():
    whole = drawn(FUSED)
    assert difference(drawn(FUSED, size=[200, 100], fit="crop", bleed=9), whole[5:-5, 19:-19]) <= 1
    wrapped = np.pad(drawn(ALP | {"wrap": "both"}), [(9, 9), (9, 9), (0, 0)], "wrap")
    assert difference(drawn(ALP | {"wrap": "both"}, bleed=9), wrapped) <= 1


def test_bleed_does_not_depend_on_tiles():
    recipe = FUSED | {"output": {"bleed": 20, "size": [300, 150]}}
    picture, region = draw_in_pieces(recipe, None, random.Random(3))
    assert difference(picture[region], np.asarray(ganrecipe.render(recipe))[region]) <= 1


@pytest.mark.parametrize(
    ("anchor", "x", "y"), [("top left", 0, 0), ("right", 156, 14), ([0.25, 1], 39, 28)]
)
def test_the_anchor_chooses_the_crop(anchor, x, y):
    cropped = drawn(FUSED, size=100, fit="crop", anchor=anchor)
    assert difference(cropped, drawn(FUSED)[y : y + 100, x : x + 100]) <= 1


def test_a_region_takes_lengths(cli, write):
    expected = drawn(ALP)[10:60, 20:120]
    assert difference(drawn(ALP, dpi=254, region=["2mm", 10, "1cm", "5mm"]), expected) <= 1
    write("a.yaml", ALP | {"output": {"dpi": 100}})
    assert cli("render", "a.yaml", "--region", "0.2in,10,25.4mm,50", "-o", "a.png")[0] == 0
    assert difference(Image.open("a.png"), expected) <= 1
    assert difference(ganrecipe.render("a.png"), expected) <= 1


def test_panels_overlap_exactly_and_each_carries_its_own_part(cli, write):
    panels = {"columns": 3, "rows": 2, "overlap": "1mm"}
    assert (
        cli("render", write("a.yaml", FUSED | {"output": {"panels": panels, "bleed": 3}}))[0] == 0
    )
    parts = [np.asarray(Image.open(f"out/a-{n}-of-6.png")) for n in range(1, 7)]
    assert np.array_equal(parts[0][:, -12:], parts[1][:, :12])
    assert np.array_equal(parts[2][-12:], parts[5][:12])
    top, bottom = (np.hstack([a, b[:, 12:], c[:, 12:]]) for a, b, c in (parts[:3], parts[3:]))
    assert difference(np.vstack([top, bottom[12:]]), drawn(FUSED, bleed=3)) <= 1
    assert "up to date" in cli("render", "a.yaml")[2]
    assert cli("render", "out/a-5-of-6.png", "-o", "again.png")[0] == 0
    assert difference(Image.open("again.png"), parts[4]) <= 1
    assert Image.open("again.png").info["dpi"] == pytest.approx((300, 300), abs=0.1)


@pytest.fixture
def press(here):
    """libvips's own CMYK profile."""
    black = pyvips.Image.black(1, 1, bands=3).copy(interpretation="srgb")
    Path("press.icc").write_bytes(black.icc_transform("cmyk").get("icc-profile-data"))
    return Path("press.icc")


@pytest.mark.parametrize("name", ["out/a.tif", "a.jpg"])
def test_a_profile_converts_as_pillow_does(cli, write, press, name):
    write("a.yaml", ALP | {"output": {"profile": "press.icc", "quality": 100, "title": "Alp"}})
    assert cli("render", "a.yaml", *(["-o", name] if "jpg" in name else []))[0] == 0
    found = Image.open(name)
    assert (found.mode, found.info["icc_profile"]) == ("CMYK", press.read_bytes())
    expected = ImageCms.profileToProfile(
        ganrecipe.render(ALP),
        ImageCms.createProfile("sRGB"),
        io.BytesIO(press.read_bytes()),
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        "CMYK",
        flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
    )
    assert np.abs(np.asarray(found, int) - np.asarray(expected)).mean() < 1
    assert "profile: press.icc" in cli("extract", name)[1]


@pytest.mark.parametrize(
    ("output", "advice"),
    [
        ("bleed: 3 furlongs", "not a length"),
        ("bleed: -3mm", "not a length"),
        ("bleed: 3cm", "too wide"),
        ("anchor: top bottom", "not an anchor"),
        ("region: [0, 0, 1in, 10]", "reaches outside"),
        ("region: [0, 0, 0, 10]", "no area"),
        ("panels: {columns: 4, overlap: 20mm}", "too few for 4 panels"),
        ("panels: {columns: 20, rows: 20}", "more than 100 panels"),
        ("profile: a.yaml", "not a profile"),
        ("profile: cut.icc", "not a profile"),
        ("profile: press.icc, format: png", "Use jpeg or tiff"),
        ("profile: press.icc}\nanimation: {frames: 2", "A video cannot"),
        ("palette: [navy]", "2 to 32"),
        ("palette: [navy, navvy]", "not a colour"),
        ("palette: [#112233, navy]", "in quotes"),
        ("palette: a.yaml", "not an image"),
    ],
)
def test_bad_input_is_refused(cli, write, press, output, advice):
    Path("cut.icc").write_bytes(press.read_bytes()[:2000])
    write("a.yaml", f"model: vista-128\ngrid: [[alp]]\noutput: {{{output}}}\n")
    status, _, message = cli("check", "a.yaml")
    assert (status, message[:7]) == (2, "a.yaml:")
    assert advice in message


def thumbnail(image):
    return np.asarray(image.resize((12, 12), Image.BOX), int)


@pytest.mark.parametrize("fit", ["grow", "stretch"])
def test_an_overview_has_the_composition_of_the_print(monkeypatch, fit):
    monkeypatch.setattr("ganrecipe.plan.overview._LEAST_WORK", 0)
    monkeypatch.setattr("ganrecipe.plan.overview._SHARE", 0.2)
    late = [{"flip": "y"}, {"multiply": {"by": 0.2, "mask": {"ellipse": [0.6, 0, 0.7, 0.7]}}}]
    output = {"size": 384, "fit": fit, "anchor": "left", "bleed": 8, "palette": ["navy", "gold"]}
    recipe = FUSED | {"hacks": FUSED["hacks"] | {7: late}, "output": output}
    whole, small = ganrecipe.render(recipe), ganrecipe.render(recipe, overview=100)
    other = ganrecipe.render(recipe, overview=100, set={"hacks.7.flip": "x"})
    assert small.size == (100, 100)
    near, far = (np.abs(thumbnail(each) - thumbnail(whole)).mean() for each in (small, other))
    assert near < min(12, far / 2)


@pytest.mark.parametrize(
    ("model", "rows", "columns"),
    [("vista-128", 3, 2), ("vista-128", 24, 17), ("pocket", 2, 2), ("biggan-deep-512", 20, 14)],
)
def test_an_overview_of_an_a1_is_a_small_share_of_its_work(model, rows, columns):
    grid = {"rows": rows, "columns": columns, "cell": "alp"}
    plan = load_plan(
        {"model": model, "grid": grid, "hacks": {1: ["fuse"]}, "output": {"size": "A1"}}
    )
    small = overview(plan, 2000)
    assert small.box.size[1:] == (2000, 1413)
    assert _work(small.picture) < 0.045 * _work(plan.picture)


def test_an_overview_says_what_it_is_and_never_replaces_the_print(cli, write):
    status, _, message = cli("render", write("a.yaml", ALP), "--overview", 64)
    assert (status, Image.open("out/a-overview.png").size) == (0, (64, 64))
    assert "approximate" in message
    assert cli("render", "a.yaml")[0] == 0
    assert "finished picture" in cli("render", "a.yaml", "--overview", 64, "-o", "out/a.png")[2]


FAMILIES = {
    "original": lambda path: make_original(path, 128, 4),
    "stylegan1": lambda path: make_stylegan1(path, 32, 256, widest=8),
    "stylegan2": lambda path: make_stylegan2(path, 32, 256, widest=8),
    "stylegan3": lambda path: make_stylegan3(path, 32, 256, 8, is_radial=True, depth=4),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_other_families_can_be_finished_too(here, monkeypatch, family):
    FAMILIES[family](here / "m")
    monkeypatch.setattr("ganrecipe.plan.overview._LEAST_WORK", 0)
    cell = {"class": "alp"} if family == "original" else {"seed": 1}
    rows = [{"band": band, "cells": [cell] * 2} for band in ([0, 0.5], [0.5, 1])]
    recipe = {"model": "m", "grid": rows, "hacks": {1: ["fuse"]}}
    plain = drawn(recipe)
    assert difference(drawn(recipe, bleed=5)[5:-5, 5:-5], plain) <= 1
    assert ganrecipe.render(recipe, overview=16).size == (16, 8)
    tile = drawn(recipe | {"wrap": "half-drop"})
    step = np.abs(tile[:, -1] - np.roll(tile[:, 0], len(tile) // 2, 0)).mean()
    assert step < 1.2 * np.abs(np.diff(tile, axis=1)).mean(axis=(0, 2)).max()
