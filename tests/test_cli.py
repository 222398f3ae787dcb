import json

import numpy as np
import pytest
from PIL import Image

import ganrecipe
from ganrecipe.hacks.registry import all_hacks
from tests.helpers.examples import ROOT, load_plan
from tests.reference import difference


@pytest.fixture
def recipe(here):
    (here / "r.yaml").write_text("model: pocket\ngrid: [[alp, valley]]\nhacks: {1: [pack]}\n")
    return "r.yaml"


def test_new_and_render(cli, here):
    assert cli("new", "art/hills")[0] == 0
    first_line = (here / "art" / "hills.yaml").read_text().splitlines()[0]
    assert (here / "art" / first_line.split("=")[1]).read_text() == cli("schema")[1]
    assert cli("render", "art/hills.yaml")[:2] == (0, "")
    assert np.array_equal(Image.open("out/hills.png"), ganrecipe.render("art/hills.yaml"))


def test_new_overwrites_nothing(cli, recipe, here):
    before = (here / recipe).read_text()
    assert cli("new", recipe)[0] == 2
    assert (here / recipe).read_text() == before


def test_region(cli, recipe):
    assert cli("render", recipe, "--region", "400,100,300,200", "-o", "proof.png")[0] == 0
    whole = ganrecipe.render(recipe)
    assert difference(Image.open("proof.png"), whole.crop((400, 100, 700, 300))) <= 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--region", "1,2,3"], "not a region"),
        (["--region", "1000,0,100,100"], "1024×512"),
        (["--memory", "lots"], "800MB or 1.5GB"),
        (["--memory", "50MB"], "The least that will do"),
        (["--device", "cuda:99"], "no device"),
        (["--model", "pockit"], "Did you mean 'pocket'?"),
        (["-o", "p.bmp"], "ends in .png"),
        (["-o", "r.yaml"], "own files"),
        ([ROOT / "recipes/tile.yaml", "-o", "p.png"], "one recipe"),
    ],
)
def test_a_bad_call(cli, recipe, here, arguments, words):
    status, _, err = cli("render", recipe, *arguments)
    assert (status, words in err) == (2, True), err
    assert [path.name for path in here.iterdir()] == [recipe]


def test_an_unwritable_folder(cli, recipe):
    status, _, err = cli("render", recipe, "-o", "r.yaml/p.png")
    assert (status, "Check the path" in err) == (1, True)


def test_plan(cli, recipe):
    status, out, _ = cli("plan", recipe, "--model", "biggan-deep-512")
    rows = [line.split() for line in out.splitlines()]
    assert status == 0
    assert ["1", "0", "1", str(load_plan(recipe).cells[1].seed), "0.5", "valley"] in rows
    assert ["1", "+", "pack", "1", "2048", "16×8"] in rows
    assert rows[-2][:2] == ["Output:", "1024×512,"]
    assert rows[-1][0] == "Estimate:"


def test_lookups(cli):
    assert len(cli("classes")[1].splitlines()) == 1000
    assert "31" in cli("classes", "tree", "frog")[1].split()
    assert cli("classes", "qqqq")[0] == 1
    assert len(cli("hacks")[1].splitlines()) == len(all_hacks())
    assert "bilinear, nearest, bicubic" in cli("hacks", "upscale")[1]
    assert "downloads on first use" in cli("models")[1]
    assert cli("models", "biggan-deep-512")[1].split()[-3:] == ["14", "128", "512"]
    assert "grid" in json.dumps(json.loads(cli("schema")[1]))


def test_pocket_says_when_it_has_no_scene(cli, here):
    (here / "r.yaml").write_text("model: pocket\ngrid: [[toaster]]")
    assert "no scene for toaster" in cli("render", "r.yaml")[2]
