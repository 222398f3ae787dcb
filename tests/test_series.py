"""Editions: several pictures from one command, and their credits."""

from collections import Counter
from xml.etree import ElementTree

import pytest
from PIL import Image

import ganrecipe
from ganrecipe.models.biggan.deep.architecture import Bottleneck
from tests.reference import difference

RECIPE = """
model: vista-128
vars: {n: 1}
grid: [[{class: alp, seed: "${{ n }}"}]]
hacks: {-1: [{upscale: 0.25}]}
output:
  edition: ${{ n }}/3
"""


def made(here):
    return sorted(p.relative_to(here).as_posix() for p in here.rglob("*.*") if p.suffix != ".yaml")


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--set n=1..3 -o no-{n}.tif", "no-1.tif no-2.tif no-3.tif"),
        ("--set n=9..10 -o {n:02}.png", "09.png 10.png"),
        ("--set output.region=0,0,9,9", "out/a.png"),
        ("--set n=4,2", "out/a-2.png out/a-4.png"),
        ("--set n=1..2 -o x.png", "x-1.png x-2.png"),
        ("--set n=7 -o {n}/x.png", "7/x.png"),
        ("--set n=7", "out/a.png"),
        (
            "--set n=1,2 --set grid.0.0.class=hay,alp -o {n}/",
            "1/a-alp.png 1/a-hay.png 2/a-alp.png 2/a-hay.png",
        ),
        ("--set hacks.2.invert.channels=0..9 --set output.title=Hills,dusk", "out/a.png"),
    ],
)
def test_each_value_gets_a_file(cli, write, here, options, names):
    assert cli("render", write("a.yaml", RECIPE), *options.split())[0] == 0
    assert made(here) == names.split()


def test_a_series_in_the_recipe(cli, write, here):
    write("a.yaml", RECIPE.replace("vars: {n: 1}", "series: {n: 2..4}"))
    assert cli("render", "a.yaml")[0] == 0
    assert made(here) == ["out/a-2.png", "out/a-3.png", "out/a-4.png"]
    assert difference(Image.open("out/a-3.png"), ganrecipe.render("a.yaml", set={"n": 3})) <= 1
    assert difference(Image.open("out/a-2.png"), ganrecipe.render("a.yaml")) <= 1
    assert cli("render", "a.yaml", "--set", "n=3")[2] == "out/a-3.png  32×32  up to date\n"
    assert cli("verify", "a.yaml", "--update")[2].count("recorded") == 3
    assert len(list(here.glob("golden/*.png"))) == 3
    write("a.yaml", (here / "a.yaml").read_text().replace('{{ n }}"', '{{ n + (n == 3) }}"'))
    status, _, message = cli("verify", "a.yaml")
    assert (status, message.count(": ok")) == (1, 2)
    assert "a.yaml n=3: the recipe changed" in message


def test_common_layers_are_computed_once(write, monkeypatch):
    layers, compute = Counter(), Bottleneck.compute
    monkeypatch.setattr(
        Bottleneck, "compute", lambda s, *a: layers.update([s.name]) or compute(s, *a)
    )
    ganrecipe.save(write("a.yaml", RECIPE), "x.png", set=["hacks.5.noise=0.1,0.2,0.3"])
    assert (layers["5"], layers["6"]) == (1, 3)


@pytest.mark.parametrize(
    ("line", "options", "advice"),
    [
        ("series: {n: 9..1}", "", "A range goes up"),
        ("series: {sede: 1..2}", "", "uses 'sede'"),
        ("", "-o no-{seed}.png", "Give it values"),
        ("series: {n: 3}", "", "not a series"),
        ("series: [1, 2]", "", "is a mapping"),
        ("series: {n: 1..5000}", "", "at most 400"),
        ("series: {n: [1, 2, -1]}", "", "-1"),
        ("series: {n: [1, 1]}", "", "the same file"),
        ("", "--set n=1..2 -o no-{m}.png", "It can have {n}"),
    ],
)
def test_a_bad_series_draws_nothing(cli, write, here, line, options, advice):
    status, _, message = cli("render", write("a.yaml", RECIPE + line), *options.split())
    assert (status, made(here)) == (2, [])
    assert advice in message


def test_a_value_cannot_lead_out_of_the_folder(cli, write, here):
    assert (
        cli(
            "render",
            write("a.yaml", RECIPE + "  title: ${{ x }}\nseries: {x: [../home/b.png, c]}"),
            "-o",
            "{x}.png",
        )[0]
        == 0
    )
    assert made(here) == ["b.png", "c.png"]


def test_a_picture_says_why_it_has_no_variables(cli, write):
    assert cli("render", write("a.yaml", RECIPE))[0] == 0
    assert "variables worked out" in cli("render", "out/a.png", "--set", "n=8")[2]
    assert cli("render", "out/a.png", "--set", "grid.0.0.seed=8")[0] == 0


@pytest.mark.parametrize("kind", ["png", "tif", "jpg", "webp"])
@pytest.mark.parametrize("metadata", [True, False])
def test_credits_are_standard_xmp(write, kind, metadata):
    credits = {"title": '<Été> & "co"', "artist": "名前", "copyright": 2027}
    changes = {f"output.{key}": text for key, text in credits.items()}
    ganrecipe.save(write("a.yaml", RECIPE), f"a.{kind}", set=changes, metadata=metadata)
    xmp = ElementTree.fromstring(Image.open(f"a.{kind}").info["xmp"])
    found = [
        xmp.findtext(f".//{{http://purl.org/dc/elements/1.1/}}{key}/*/*")
        for key in ("title", "creator", "rights")
    ]
    assert found == list(map(str, credits.values()))
    assert xmp.findtext(".//{*}edition") == "1/3"
    assert (xmp.find(".//{*}record") is not None) == metadata
