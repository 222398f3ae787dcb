"""Golden images and their lock files."""

import os
import shutil
import subprocess
import sys

from PIL import Image

from ganrecipe.render.renderer import Renderer
from tests.helpers import standins
from tests.helpers.examples import ROOT
from tests.reference import difference

SMALL = {"model": "vista-128", "grid": [["alp"]], "hacks": {-1: [{"upscale": 0.25}]}}


def test_verify_says_what_changed(cli, write, deep, here, monkeypatch):
    write(
        "art/a.yaml", {"model": str(deep()[0]), "grid": [["alp"]], "hacks": {4: [{"noise": 0.25}]}}
    )

    def verdict(*more):
        status, _, message = cli("verify", "art/a.yaml", *more)
        return status, message.split(": ")[1].split(" (")[0].strip()

    assert cli("verify", "art")[0] == 1
    assert (verdict("--update"), verdict()) == ((0, "recorded"), (0, "ok"))
    assert verdict("--update") == (0, "unchanged")
    assert verdict("--set", "grid.0.0=970") == (0, "ok, though the recipe changed")
    assert verdict("--set", "hacks.4.noise=0.255") == (1, "the recipe changed")
    with (
        Image.open(next(here.glob("out/verify/a-*.png"))) as three,
        Image.open("art/golden/a.png") as one,
    ):
        assert three.width == 3 * one.width
        assert difference(three.crop((0, 0, *one.size)), one) == 0
    standins.make_deep(here / "m", 128, 8, seed=1)
    assert verdict("--model", "m") == (1, "the weights of m changed")
    monkeypatch.setattr("ganrecipe.hacks.mixing.deviation", lambda z: z.std(1, keepdim=True) * 1.05)
    assert verdict() == (1, "the renderer")


def test_a_mural_is_verified_by_crops(cli, write, monkeypatch):
    real, areas = Renderer.pixels, []
    monkeypatch.setattr(Renderer, "pixels", lambda *a: areas.append(a[2][2:]) or real(*a))
    write("r.yaml", "model: pocket\ngrid: [[alp]]\noutput: {size: 20000}")
    assert cli("verify", "r.yaml", "--update")[0] == cli("verify", "r.yaml")[0] == 0
    assert areas == [(128, 128)] * 6


def test_the_tolerance_passes_other_kernels(cli, write):
    write("r.yaml", "model: pocket\ngrid: [[alp, viaduct]]\nhacks: {0: [pack_mixed, noise: 0.2]}")
    assert cli("verify", "r.yaml", "--update")[0] == 0
    older = {
        "ATEN_CPU_CAPABILITY": "default",
        "ONEDNN_MAX_CPU_ISA": "SSE41",
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, "-m", "ganrecipe", "verify", "r.yaml"]
    assert subprocess.run(command, env=os.environ | older, check=False).returncode == 0


def test_a_change_to_a_frame_that_is_not_sampled_fails(cli, write):
    def film(last):
        hacks = SMALL["hacks"] | {4: [{"multiply": {"keys": {0: 1, 0.8: 1, 1: last}}}]}
        return write("r.yaml", SMALL | {"hacks": hacks, "animation": {"frames": 12}})

    assert cli("verify", film(-3), "--update")[0] == 0
    status, _, message = cli("verify", film(2))
    assert (status, "the recipe changed" in message) == (1, True)


def test_a_change_that_the_sample_cannot_show_fails(cli, write):
    def still(amount):
        dropout = {"amount": amount, "mask": {"rectangle": [0, 0, 0.01, 0.01], "feather": 0}}
        return write("r.yaml", SMALL | {"hacks": {8: [{"dropout": dropout}]}})

    assert cli("verify", still(0.003), "--update")[0] == 0
    assert "only a sample" in cli("verify", still(0.004))[2]
    assert cli("verify", "r.yaml", "--update")[0] == cli("verify", "r.yaml")[0] == 0


def test_each_variant_and_each_file_has_its_own_golden_image(cli, write):
    write("a.yaml", SMALL | {"vars": {"n": 0}, "seed": "${{ n }}"})
    write("a.yml", SMALL | {"seed": 9})
    calls = [["a.yml"], ["a.yaml"], *(["a.yaml", "--set", f"n={n}"] for n in (1, 2))]
    for more in (["--update"], []):
        assert [cli("verify", *call, *more)[0] for call in calls] == [0] * 4


def test_a_picture_is_not_taken_for_a_recipe(cli):
    Image.new("RGB", (4, 4)).save("a.png")
    assert "This is a picture" in cli("verify", "a.png")[2]


def test_golden_images_of_format_1_still_verify_and_are_upgraded(cli, here):
    shutil.copytree(ROOT / "tests/data/format-1", "art")
    images = {path: path.read_bytes() for path in here.glob("art/golden/*.png")}
    status, _, message = cli("verify", "art")
    assert (status, message.count(": ok"), message.count("Use --update")) == (0, 2, 1)
    assert cli("verify", "art/still.yaml", "--set", "amount=0.2000001")[0] == 1
    assert cli("verify", "art", "--update")[2].count("recorded") == 2
    assert cli("verify", "art")[2].count(": ok\n") == 2
    assert {path: path.read_bytes() for path in here.glob("art/golden/*.png")} == images
