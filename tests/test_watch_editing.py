"""Editing a recipe's text in place."""

import copy
import re
from pathlib import Path
from random import Random

import pytest
import yaml

from ganrecipe.errors import UsageError
from ganrecipe.recipe.editing import rewritten, switched, switched_off, values_of
from ganrecipe.watch.controls import chains
from ganrecipe.watch.controls.cells import WrittenGrid
from ganrecipe.watch.controls.written import WrittenRecipe
from ganrecipe.watch.draft import Draft
from ganrecipe.watch.recipe_file import RecipeFile
from tests.helpers.examples import ROOT, load_plan

BLOCK = """\
# hills
vars: {wind: 0.10}   # gentle
grid:
- [alp,   valley]
hacks:
  1: [pack]  # join
  5:
    # the surface
    - multiply: 1.5  # strong

    - noise:
        amount: 0.2
    # - flip
  7:
  - fuse   # alone
output: {size: 512}
"""
FLOW = '{"grid": [["alp"]], "hacks": {"1":["pack"], 5: [multiply: 1.5,\n  {noise: 1}], 7: [flip]}}'


def put(text, path, value):
    values = inner = values_of(text)
    for step in path[:-1]:
        inner = inner[step]
    inner[path[-1]] = value
    return rewritten(text, values)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "path, value, old, new",
    [
        (("vars", "wind"), 0.25, "0.10", "0.25"),
        (("vars", "gust"), -1, "0.10}", "0.10, gust: -1}"),
        (("hacks", "5", 0, "multiply"), 2, "1.5", "2"),
        (("hacks", "5", 1, "noise", "seed"), 3, "0.2\n", "0.2\n        seed: 3\n"),
        (("hacks", "1", 0), {"pack": 1}, "[pack]", "[{pack: 1}]"),
        (("hacks", "7", 0), {"fuse": 0.5}, "fuse ", "fuse: 0.5 "),
        (("hacks", "7"), [], "\n  - fuse", " []"),
        (("grid", 0, 1), {"class": "a, b", "seed": 4}, "valley", '{class: "a, b", seed: 4}'),
        (("seed",), 3, "512}\n", "512}\nseed: 3\n"),
    ],
)
def test_only_those_characters_change(path, value, old, new, newline):
    expected = BLOCK.replace(old, new).replace("\n", newline)
    assert put(BLOCK.replace("\n", newline), path, value) == expected


def test_a_renamed_key_keeps_its_comments():
    values = values_of(BLOCK)
    values["hacks"] = {"6" if key == "5" else key: x for key, x in values["hacks"].items()}
    assert rewritten(BLOCK, values) == BLOCK.replace("5:", "6:")


def test_unseen_characters_do_not_shift_an_edit():
    text = "# caf\udce9 \U0001f600\n \t\nvars: {\u200bé\u200b:\u00a01, \U0001f600: 2, b: 3}"
    assert put(text, ("vars", "b"), 40) == text.replace("3", "40")


def test_aliases_follow_their_anchor_but_not_each_other():
    text = "a: &x {n: &y 1, m: 2}\nb: *x\nc: {<<: *x, k: 3}\n"
    assert put(text, ("a", "n"), 5) == text.replace("1", "5")
    assert put(text, ("b", "n"), 5) == text.replace("b: *x", "b: {n: 5, m: 2}")
    assert put(text, ("c", "n"), 5) == text.replace("3}", "3, n: 5}")


@pytest.mark.parametrize("text", [BLOCK, BLOCK.replace("\n", "\r\n"), FLOW])
def test_a_chain_is_switched_off_and_comes_back_as_typed(text):
    for layer in ("1", "5", "7"):
        off, expected = switched(text, layer, False), values_of(text)
        expected["hacks"][layer] = None
        assert values_of(off) == expected and switched_off(off) == [layer]
        assert switched(off, layer, True).replace('": [', '":[') == text.replace('": [', '":[')
        more = put(off, ("hacks", "9"), ["flip"])
        assert values_of(switched(more, layer, True)) == values_of(
            put(text, ("hacks", "9"), ["flip"])
        )


def mutated(value, chance):
    if chance.random() < 0.1:
        return copy.deepcopy(
            chance.choice([3, 1e-5, "no", "1", "a: b", None, [], [[1]], {"k": [2]}])
        )
    if isinstance(value, list):
        return [mutated(item, chance) for item in value]
    if isinstance(value, dict):
        items = {
            key + "x" * (chance.random() < 0.1): mutated(x, chance) for key, x in value.items()
        }
        return items | ({"new": {"a": 1}} if chance.random() < 0.2 else {})
    return value


def test_any_change_to_any_shipped_recipe_reads_back():
    chance = Random(0)
    texts = [path.read_text("utf-8") for path in sorted(ROOT.glob("recipes/*.yaml"))]
    texts = [text for text in texts if not any(getattr(e, "anchor", 0) for e in yaml.parse(text))]
    for text in [*texts, *[BLOCK, FLOW, "a:\nb: |\n  text\nc:\n  -\n  - {d: , e}\n"] * 30]:
        values = {key: mutated(value, chance) for key, value in values_of(text).items()}
        assert rewritten(text, values_of(text)) == text
        assert values_of(rewritten(text, values)) == values, (text, values)


@pytest.mark.parametrize("new", ["alp", [["alp"], ["hay"]], {"k": 1}])
@pytest.mark.parametrize(
    "old",
    [
        " # one\n    hay: 1 # two\n    # three\n    barn: 'a # b'",
        " [1, # one\n # two\n # three\n  2, 3]",
    ],
)
def test_the_comments_in_a_value_that_is_replaced_stay(old, new):
    text = put(f"a:\n- class:{old} # four\nb: 1\n", ("a", 0, "class"), new)
    assert yaml.safe_load(text) == {"a": [{"class": new}], "b": 1}
    assert re.findall(r"# (\w+)", text) == ["one", "two", "three", "four"]


def written(write, text):
    return WrittenRecipe(RecipeFile(Path(write("a.yaml", text))), text)


def test_a_cell_does_not_follow_its_anchor(write):
    recipe = written(write, "model: pocket\ngrid:\n  - &row [alp, hay]\n  - *row\n")
    before = load_plan("a.yaml")
    assert load_plan(write("a.yaml", WrittenGrid(recipe, before).pinned(0))).key == before.key


def test_a_chain_with_an_anchor_is_not_switched_off(write):
    recipe = written(write, "grid: [[alp]]\nhacks:\n  3: &c [flip]\n  5: *c\n")
    with pytest.raises(UsageError, match="anchor"):
        chains.switched(recipe, "flip 1", False)


def test_new_line_endings_are_no_conflict_and_stay(here):
    (here / "a.yaml").write_bytes(b"a: 1\nb: 2\n")
    draft = Draft(RecipeFile(here / "a.yaml"))
    draft.reload()
    draft.change(lambda text: text.replace("1", "3"))
    (here / "a.yaml").write_bytes(b"a: 1\r\nb: 2\r\n")
    draft.reload()
    assert draft.text == "a: 3\r\nb: 2\r\n"
    draft.change(lambda _: "a: 4\nb: 2\n")
    assert draft.text == "a: 4\r\nb: 2\r\n"
