"""What a file carries: enough to redraw it, and nothing private."""

import base64
import json
import shutil
import zlib

import av
import numpy as np
import pytest
from PIL import Image

import ganrecipe
from ganrecipe.loading.work import Work
from ganrecipe.output.record import read_record
from ganrecipe.workflows.carried import open_work
from tests.helpers.examples import ROOT, genome
from tests.reference import difference

SMALL = "model: vista-128\ngrid: [[alp]]\n"
OLD = ROOT / "tests" / "data" / "format-1"


def published(path):
    return read_record(path).model_dump_json()


def keys(work):
    return [plan.key for _, plan in work.plans()]


def test_comments_go_in_only_when_asked_for_and_leave_when_deleted(cli, write, here):
    text = SMALL + "seed: ${{ 14 // 2 }}  # for Acme, 3/4 paid\n"
    assert cli("render", write("r.yaml", text + "vars: {client: Acme}"))[0] == 0
    assert "Acme" not in published(here / "out/r.png")
    assert "--with-source" in cli("extract", "out/r.png", "--source")[2]
    assert cli("render", write("r.yaml", text), "--with-source")[0] == 0
    assert cli("extract", "out/r.png", "--source")[1] == text
    assert cli("render", write("r.yaml", text.partition("#")[0]), "--with-source")[0] == 0
    assert "Acme" not in published(here / "out/r.png")


@pytest.mark.parametrize("folder", ["Acme's, `secret` [1]", "Acme"])
@pytest.mark.parametrize(
    "command",
    [
        "render -o p.png",
        "render -o p.png --with-source",
        "render -o p.gif --set animation.frames=2",
        "sweep seed=1,2 -o p.png",
    ],
)
def test_no_folder_is_published(cli, write, here, folder, command):
    private = here / folder
    write(f"{folder}/base.yaml", SMALL + "hacks: {2: [invert: {mask: based.png}]}")
    for name in ("based", "typed", "computed"):
        Image.effect_noise((8, 8), 60).save(private / f"{name}.png")
    chain = [{"invert": {"mask": m}} for m in (f"{private}/typed.png", "${{ at }}/computed.png")]
    recipe = {"extends": f"{private}/base.yaml", "vars": {"at": str(private), "price": "Acme"}}
    name, *more = command.split()
    write("art/r.yaml", recipe | {"hacks": {3: chain}})
    if "--with-source" in more:
        (here / "art/r.yaml").write_text(
            (here / "art/r.yaml").read_text().replace("price: Acme", f"# {private}/x")
        )
    assert cli(name, "art/r.yaml", *more)[0] == 0
    [file] = here.glob("p.*")
    assert "Acme" not in published(file) and here.name not in published(file)
    shutil.copytree(private, here, dirs_exist_ok=True)
    assert ganrecipe.render(file) == ganrecipe.render("art/r.yaml")


def test_two_masks_of_one_name_stay_apart(cli, write, here):
    for folder, side in ("a", 10), ("b", 20):
        (here / folder).mkdir()
        Image.effect_noise((side, side), 60).save(f"{folder}/m.png")
    chain = [{"invert": {"mask": str(here / folder / "m.png")}} for folder in "ab"]
    recipe = {"model": "vista-128", "grid": [["alp"]], "hacks": {4: chain}}
    ganrecipe.save(recipe, "p.png")
    names = [each.name for each in read_record(here / "p.png").dependencies if each.kind == "mask"]
    for folder, name in zip("ab", names, strict=True):
        shutil.copy(f"{folder}/m.png", name)
    assert ganrecipe.render("p.png") == ganrecipe.render(recipe)


def test_a_models_config_is_recorded(cli, write, here):
    shutil.copytree(ROOT / "ganrecipe/data/vista-128", "m")
    assert cli("render", write("r.yaml", "model: m\ngrid: [[alp]]"))[0] == 0
    config = json.loads((here / "m/config.json").read_text())
    write("m/config.json", json.dumps(config, indent=7))
    assert "up to date" in cli("render", "r.yaml")[2]
    write("m/config.json", json.dumps(config | {"eps": 0.01}))
    assert "another version of the config of m" in cli("extract", "out/r.png")[2]
    assert "up to date" not in cli("render", "r.yaml")[2]


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tif"])
def test_a_large_grid_of_genomes_is_carried_by_every_format(cli, write, here, suffix):
    rng = np.random.default_rng(0)
    rows = 12 if suffix == "png" else 2  # of which even two are too long for XMP
    for number in range(12 * rows):
        classes = [[index, rng.normal() / 20] for index in range(0, 1000, 4)]
        fields = {"latent": rng.normal(size=128).tolist(), "classes": classes, "user": "Acme"}
        write(f"art/{number}.json", json.dumps(genome() | fields))
    grid = {"rows": rows, "columns": 12, "cell": {"genome": "${{ 12 * row + col }}.json"}}
    recipe = {
        "model": "vista-128",
        "insist": True,
        "grid": grid,
        "output": {"region": [0, 0, 9, 9]},
    }
    ganrecipe.save(write("art/r.yaml", recipe), f"p.{suffix}")
    Image.open(f"p.{suffix}").load()
    assert b"ganrecipe:part:" in (here / f"p.{suffix}").read_bytes()
    assert keys(open_work(f"p.{suffix}")) == keys(Work.open("art/r.yaml"))
    if suffix == "png":
        assert "Acme" not in published(here / "p.png")
        assert "-o FILE" in cli("extract", "p.png")[2]
        assert cli("extract", "p.png", "-o", "again/r.yaml")[0] == 0
        assert keys(Work.open("again/r.yaml")) == keys(Work.open("art/r.yaml"))


FILM = """\
model: vista-128
insist: true
vars: {names: [alp, "00000000000000000001"], far: 0.3, unused: 1}
grid: {columns: 2, cell: "${{ names[col] }}"}
hacks:
  -1: [upscale: 0.25]
  4: [zoom: {keys: [1, "${{ 1 + far }}"]}]
animation: {frames: 3}
"""


@pytest.mark.parametrize("suffix", ["mp4", "gif", "webp"])
@pytest.mark.parametrize("change", ["far=0.5", "hacks.5.noise=${{ t }}", "grid.0.0=valley"])
def test_a_video_carries_its_recipe(cli, write, suffix, change):
    write("art/genomes/00000000000000000001.json", json.dumps(genome()))
    assert cli("render", write("art/r.yaml", FILM), "--set", change, "-o", f"f.{suffix}")[0] == 0
    assert keys(open_work(f"f.{suffix}")) == keys(Work.open("art/r.yaml", None, [change]))
    text = cli("extract", f"f.{suffix}")[1]
    assert "unused" not in text and ("--set 'grid.0.0" in text or "grid.0.0" not in change)
    if suffix == "mp4":
        assert cli("render", "f.mp4")[0] == 0
        with av.open("out/f-again.mp4") as file:
            assert len(list(file.decode())) == 3


def test_a_contact_sheet_carries_its_recipe_and_its_axes(cli, write):
    write("r.yaml", SMALL + "vars: {n: 1}\nseed: ${{ n }}")
    assert cli("sweep", "r.yaml", "n=4,5", "--size", 64, "-o", "s.png")[0] == 0
    assert cli("sweep", "s.png")[0] == 0
    assert np.array_equal(Image.open("out/s-sweep.png"), Image.open("s.png"))
    assert ganrecipe.render("s.png", set=["n=5"]) == ganrecipe.render("r.yaml", set=["n=5"])


@pytest.mark.parametrize("name", ["still.png", "still.jpg"])
def test_a_picture_of_format_1_opens_whole(cli, name):
    assert difference(ganrecipe.render(OLD / name), Image.open(OLD / "still.png")) <= 1
    assert cli("extract", OLD / name, "--source")[1].startswith("# A comment")


def test_a_picture_of_format_1_was_stretched_to_its_size(here):
    recipe = {"model": "vista-128", "grid": [["alp"]], "output": {"size": 160}}
    fields = {"recipe": recipe, "weights": "", "masks": {}, "draft": False, "versions": {}}
    text = base64.b64encode(zlib.compress(json.dumps(fields | {"format": 1}).encode()))
    Image.new("RGB", (4, 4)).save("p.webp", xmp=b"<ganrecipe:record>" + text)
    assert ganrecipe.render("p.webp") == ganrecipe.render(recipe, set=["output.fit=stretch"])
