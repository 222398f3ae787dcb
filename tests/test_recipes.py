"""What good recipes mean, however they are written and saved."""

import json

import jsonschema
import numpy as np
import pytest
import yaml
from pytorch_pretrained_biggan import truncated_noise_sample

from ganrecipe.models.biggan.cells import truncated_latent
from ganrecipe.models.biggan.classes import imagenet
from ganrecipe.recipe.schema import schema_text
from tests.helpers.examples import EXAMPLES, PAIR, ROOT, SHIPPED, load_plan

CLEAN = """\
grid:
  - [valley, {class: stone wall, seed: 10}, {class: stone wall, seed: 10, truncation: 0.3}]
hacks:
  1:
    - pack
    - noise: 0.001
output:
  size: [1920, 1080]
"""
SAME = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "markers": f"---\n{CLEAN}...\n",
    "comments": f"# 谷 وادٍ 🏔\n{CLEAN}",
    "a comment from old Notepad": f"# vallée\n{CLEAN}".encode("cp1252"),
    "pasted from a page": CLEAN.replace(" ", "\xa0").replace("grid", "\u200bgrid"),
    "a tab on a blank line": CLEAN.replace("hacks:", "\t\nhacks:"),
    "a closing marker": f"{CLEAN}---\n",
    "no spaces after commas": CLEAN.replace("1920, 1080", "1920,1080"),
    "exponent": CLEAN.replace("0.001", "1e-3"),
    "leading zero": CLEAN.replace("10}", "010}"),
    "quoted layer": CLEAN.replace("1:", '"1":'),
    "size as text": CLEAN.replace("[1920, 1080]", "1920x1080"),
    "size with ×": CLEAN.replace("[1920, 1080]", "1920 × 1080 px"),
    "class spelling": CLEAN.replace("valley", "VALE").replace("stone wall", "Stone_Wall"),
    "merge key": CLEAN.replace(
        "{class: stone wall, seed: 10},", "&w {class: 825, seed: 10},"
    ).replace("class: stone wall, seed: 10,", "<<: *w,"),
    "longhand": CLEAN.replace("- pack", "- pack: {}").replace("0.001", "{amount: 0.001}"),
    "an empty chain": CLEAN.replace("hacks:", "hacks:\n  5:\n    # - tile: 2"),
    "JSON": json.dumps(yaml.safe_load(CLEAN)),
}


@pytest.mark.parametrize("saved", SAME.values(), ids=SAME)
def test_an_ordinary_file_means_what_a_clean_one_does(tmp_path, saved):
    path = tmp_path / "à la vallée.yaml"
    path.write_bytes(saved.encode() if isinstance(saved, str) else saved)
    assert load_plan(path).key == load_plan(yaml.safe_load(CLEAN)).key


@pytest.mark.parametrize(
    ("name", "index"),
    [
        ("frog", 32),
        ("band-aid", 419),
        ("cell phone", 487),
        ("n09468604", 979),
        ("0", 0),
        (999, 999),
    ],
)
def test_class_names(name, index):
    assert imagenet().find(str(name)) == index


def test_class_indices_are_the_packages():
    from pytorch_pretrained_biggan.utils import IMAGENET

    assert {
        int(entry.wordnet_id[1:]): entry.number for entry in imagenet().entries.values()
    } == IMAGENET


@pytest.mark.parametrize("seed", [0, 4, 2**32 - 1])
def test_latents_are_the_packages(seed):
    expected = truncated_noise_sample(1, truncation=0.7, seed=seed)[0]
    np.testing.assert_allclose(truncated_latent(seed, 0.7, 128), expected, atol=1e-6)


def test_a_new_row_or_column_rerolls_nothing():
    small, large = (load_plan({"seed": 12, "grid": [["alp"] * n] * n}).cells for n in (2, 3))
    assert small == (large[0], large[1], large[3], large[4])
    assert small[0].seed == 12
    assert len({cell.seed for cell in large}) == 9


@pytest.mark.parametrize(
    ("output", "pixels"),
    [
        ({"size": "A1"}, (7016, 9933)),
        ({"size": "a4 landscape"}, (3508, 2480)),
        ({"size": "Letter", "dpi": 100}, (850, 1100)),
        ({"size": "24x36in", "dpi": 150}, (3600, 5400)),
        ({"size": ["254mm", "5.08 cm"]}, (3000, 600)),
        ({"size": 777}, (777, 777)),
        ({"size": [1, 3000]}, (1, 3000)),
    ],
)
def test_sizes(output, pixels):
    _, height, width = load_plan({"grid": PAIR, "output": output}).box.size
    assert (width, height) == pixels


@pytest.fixture(scope="module")
def schema():
    text = (ROOT / "schemas" / "recipe.schema.json").read_text(encoding="utf-8")
    jsonschema.Draft202012Validator.check_schema(json.loads(text))
    return jsonschema.Draft202012Validator(json.loads(text))


def as_json(data):
    return json.loads(json.dumps(data))


def test_the_schema_is_current(schema):
    assert schema.schema == json.loads(schema_text()), "run `make schema`"


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_the_schema_accepts_shipped_recipes(schema, path):
    schema.validate(as_json(yaml.safe_load(path.read_bytes())))


def test_the_schema_accepts_every_form(schema):
    chain = [{name: example} for name, examples in EXAMPLES.items() for example in examples]
    chain += ["pack", {"pack": None}, {"pack": 0.1}, {"tile": 2}, {"upscale": [1.5, 2]}]
    grid = [*PAIR, ["valley", {"class": "alp"}]]
    for size in ("A2", 512, [1, 2], ["1in", "2in"]):
        recipe = {"grid": grid, "hacks": {-1: chain, 2: None}, "output": {"size": size}}
        schema.validate(as_json(recipe | {"attention": {"window": 2}}))


@pytest.mark.parametrize(
    "wrong",
    [{"sed": 1}, {"truncation": 20}, {"grid": [[{"clas": 1}]]}]
    + [{"hacks": {"1": [step]}} for step in ("pakc", "noise", {"tile": "x"}, {"noise": {"by": 1}})],
)
def test_the_schema_rejects_mistakes(schema, wrong):
    assert not schema.is_valid({"grid": [["alp"]]} | wrong)


def test_a_size_that_cuts_off_much_of_the_canvas_is_mentioned():
    recipe = {"grid": [["alp"]], "output": {"size": "1920x1080"}}
    assert not load_plan(recipe).notices
    assert "cuts off 67%" in load_plan(recipe | {"output": {"size": "900x300"}}).notices[0]
