"""Recipes carried in pictures, batches, and golden images."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ganrecipe
from ganrecipe.output.record import read_record
from tests.helpers import standins
from tests.helpers.examples import KEY, genome
from tests.reference import difference


@pytest.fixture
def elaborate(write, here):
    standins.make_deep(here / "my models" / "m", 128, 8)
    write(f"art/genomes/{KEY}.json", json.dumps(genome()))
    Image.radial_gradient("L").save("art/m.png")
    write("art/_base.yaml", f"insist: true\nmodel: {here}/my models/m  # was {here}/old\n")
    text = f"""\
# Été 山
extends: _base.yaml
vars: {{amount: 1e-5}}
grid: [[{KEY}, alp]]
hacks:
  1: [pack, {{noise: "${{{{ amount }}}}"}}, {{invert: {{mask: "{here}/art/m.png"}}}}]
"""
    return write("art/r.yaml", text)


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tif"])
def test_a_picture_carries_a_recipe_that_draws_it(cli, write, here, elaborate, suffix):
    picture, choices = f"sent/p.{suffix}", {"set": ["seed=3"], "region": (9, 8, 200, 100)}
    ganrecipe.save(elaborate, picture, with_source=True, **choices)
    assert str(here.parent) not in read_record(here / picture).model_dump_json()
    assert "# Été 山" in cli("extract", picture, "--source")[1]
    status, text, missing = cli("extract", picture)
    assert (status, "mask m.png is missing" in missing, "model m (SHA" in missing) == (
        0,
        True,
        True,
    )
    shutil.copy("art/m.png", "sent")
    shutil.copytree("my models/m", "sent/m")
    assert cli("extract", picture)[2] == ""
    expected = ganrecipe.render(elaborate, **choices)
    assert ganrecipe.render(write("sent/again.yaml", text)) == expected
    assert cli("render", picture)[0] == 0
    assert np.array_equal(Image.open("out/p-again.png"), expected)


def test_differences_are_named(cli, here, elaborate):
    ganrecipe.save(elaborate, "p.png")
    Image.linear_gradient("L").save("m.png")
    standins.make_deep(here / "m", 128, 8, seed=1)
    message = cli("render", "p.png")[2]
    assert "another version of the mask m.png" in message
    assert "another version of the weights of m" in message


@pytest.fixture
def recipes(write, deep):
    base = {"model": str(deep()[0]), "grid": [["alp"]], "hacks": {4: [{"noise": 0.25}]}}
    write("art/_base.yaml", base)
    return [
        write(f"art/{n}.yaml", {"extends": "_base.yaml", "seed": s}) for s, n in enumerate("ac")
    ]


def test_metadata_can_be_left_out(cli, recipes, here):
    assert cli("render", recipes[0], "--no-metadata")[0] == 0
    assert b"ganrecipe" not in (here / "out" / "a.png").read_bytes()
    assert "carries no recipe" in cli("extract", "out/a.png")[2]


def test_a_folder_carries_on_past_a_bad_recipe_and_skips_what_is_current(cli, recipes, write, here):
    write("art/b.yaml", "grid: [[nothing at all]]")
    assert cli("render", "art")[0] == 2
    assert sorted(path.name for path in (here / "out").iterdir()) == ["a.png", "c.png"]
    assert cli("render", *recipes)[2].count("up to date") == 2
    (here / "out" / "c.png").write_bytes(b"")
    assert cli("render", *recipes)[2].count("up to date") == 1
    assert "up to date" not in cli("render", *recipes, "--set", "truncation=0.4")[2]


def test_two_recipes_never_write_one_file(cli, recipes, write):
    other = write("more/a.yaml", {"extends": "../art/_base.yaml", "seed": 9})
    for arguments in ([recipes[0], other], [other]):
        status, _, message = cli("render", *arguments)
        assert (status, "would replace" in message) == (2, True)
        assert np.array_equal(Image.open("out/a.png"), ganrecipe.render(recipes[0]))


def test_a_recipes_own_files_are_never_overwritten(cli, here, elaborate):
    before = (here / "art" / "m.png").read_bytes()
    for command in ("render", "sweep"):
        assert "own files" in cli(command, elaborate, "-o", "art/m.png")[2]
    assert (here / "art" / "m.png").read_bytes() == before


def test_a_proof_never_replaces_the_whole(cli, recipes, here):
    assert cli("render", recipes[0], "--region", "1,2,30,40")[0] == 0
    assert [path.name for path in (here / "out").iterdir()] == ["a-1-2-30x40.png"]


def test_a_pictures_masks_are_found_from_the_working_folder(cli, write, here):
    Image.linear_gradient("L").save("m.png")
    write("r.yaml", "model: pocket\ngrid: [[alp]]\nhacks: {4: [invert: {mask: m.png}]}")
    assert cli("render", "r.yaml")[0] == cli("render", "out/r.png")[0] == 0
    assert difference(Image.open("out/r-again.png"), Image.open("out/r.png")) == 0
    (here / "m.png").unlink()
    assert f"copy it to {Path('out', 'm.png')}" in cli("extract", "out/r.png")[2]


def test_a_stray_argument_stops_everything(cli, recipes, here):
    status, _, message = cli("render", recipes[0], "seed=3")
    assert (status, "--set" in message, (here / "out").exists()) == (2, True, False)
