"""Templates and --set, each against the recipe that one would have written out."""

import pytest
import yaml
from PIL import Image

from ganrecipe import RecipeError
from ganrecipe.loading.work import Work
from tests.helpers.examples import load_plan

BASE = """\
vars: {amount: 0.25, twice: "${{ 2 * amount }}"}
grid: [[alp, {class: valley, seed: 1}]]
hacks:
  1: [pack]
  4:
    - noise: ${{ twice }}
    - upscale: {by: 2, mode: nearest}
"""


def same(plan, **fields):
    chain = [{"noise": 0.5}, {"upscale": {"by": 2, "mode": "nearest"}}]
    plain = {"grid": [["alp", {"class": "valley", "seed": 1}]], "hacks": {1: ["pack"], 4: chain}}
    return plan.key == load_plan(plain | {k: yaml.safe_load(v) for k, v in fields.items()}).key


UPSCALE = "{upscale: {by: 2, mode: nearest}}"


@pytest.mark.parametrize(
    ("change", "fields"),
    [
        ("vars.unused=1", {}),
        ("amount=1", {"hacks": f"{{1: [pack], 4: [{{noise: 2}}, {UPSCALE}]}}"}),
        ("seed=${{ 4 * amount }}", {"seed": "1"}),
        ("output.size=800x600", {"output": "{size: [800, 600]}"}),
        ("grid.0.0=cliff", {"grid": "[[cliff, {class: valley, seed: 1}]]"}),
        ("grid.0.0.seed=7", {"grid": "[[{class: alp, seed: 7}, {class: valley, seed: 1}]]"}),
        (
            "hacks.4.noise.seed=3",
            {"hacks": f"{{1: [pack], 4: [noise: {{amount: 0.5, seed: 3}}, {UPSCALE}]}}"},
        ),
        (
            "hacks.4.1.upscale=3",
            {"hacks": "{1: [pack], 4: [noise: 0.5, upscale: {by: 3, mode: nearest}]}"},
        ),
        ("hacks.1.pack.feather=0", {"hacks": f"{{1: [pack: 0], 4: [noise: 0.5, {UPSCALE}]}}"}),
        ("hacks.4=[]", {"hacks": "{1: [pack]}"}),
        ("hacks.-1.flip=y", {"hacks": f"{{-1: [flip: y], 1: [pack], 4: [noise: 0.5, {UPSCALE}]}}"}),
        ("layer=4", {"hacks": f"{{4: [pack, noise: 0.5, {UPSCALE}]}}"}),
        ("hacks.4.layer=1", {"hacks": f"{{1: [pack, noise: 0.5, {UPSCALE}]}}"}),
    ],
)
def test_set(write, change, fields):
    assert same(Work.open(write("r.yaml", BASE), changes=[change]).plan(), **fields)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("sed=1", "Did you mean 'seed'"),
        ("grid.5.0=alp", "list of 1"),
        ("amount=x", "works on numbers"),
    ],
)
def test_a_bad_setting(write, change, words):
    with pytest.raises(RecipeError, match=words):
        Work.open(write("r.yaml", BASE), changes=[change]).plan()


def test_a_generated_grid(write):
    text = """\
vars: {names: [alp, valley], at: 2}
grid:
  rows: 2
  columns: ${{ names | length + 1 }}
  cell: {class: "${{ names[row] }}", seed: "${{ 10 * row + col if col < columns - 1 else 99 }}"}
hacks:
  ${{ at }}: [pack]
output:
  size: ${{ 600 // at }}x${{ round(sqrt(40000)) }}
"""
    rows = {"alp": (0, 1, 99), "valley": (10, 11, 99)}
    grid = [[{"class": name, "seed": seed} for seed in seeds] for name, seeds in rows.items()]
    plain = {"grid": grid, "hacks": {2: ["pack"]}, "output": {"size": [300, 200]}}
    assert load_plan(write("r.yaml", text)).key == load_plan(plain).key
    changed = Work.open("r.yaml", changes=["grid.rows=1", "grid.0.2.seed=5"]).plan()
    assert [cell.seed for cell in changed.cells] == [0, 1, 5]


def test_a_series_extends_a_base_whose_paths_stay_its_own(write, here):
    write("bases/_base.yaml", BASE + "  6: [{invert: {mask: m.png}}]\n")
    Image.linear_gradient("L").save("bases/m.png")
    write("series/a.yaml", "extends: ../bases/_base.yaml\nvars: {amount: 1}\nhacks: {1: null}")
    chain = [{"noise": 2}, {"upscale": {"by": 2, "mode": "nearest"}}]
    hacks = {"1": None, "4": chain, "6": [{"invert": {"mask": "../bases/m.png"}}]}
    assert load_plan("series/a.yaml").loaded.values["hacks"] == hacks


def test_a_problem_in_a_base_is_shown_there(write):
    write("_base.yaml", "grid: [[alp]]\ntruncation: ${{ wild }}")
    with pytest.raises(RecipeError, match=r"_base\.yaml:2:13: 'truncation' cannot be 3"):
        load_plan(write("r.yaml", "extends: _base.yaml\nvars: {wild: 3}"))
