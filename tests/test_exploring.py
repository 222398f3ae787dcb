"""Breeding, groups of channels, and chance in expressions."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from scipy import stats

import ganrecipe
from ganrecipe.loading.work import Work
from ganrecipe.workflows import breed
from ganrecipe.workflows.channels import grouped
from tests.helpers.standins_stylegan2 import make_stylegan2

HILLS = {
    "model": "vista-128",
    "grid": [["seashore", "alp"]],
    "hacks": {1: ["fuse"], 5: [{"warp": 0.03}, {"noise": {"amount": 0.2, "seed": 4}}]},
}


def children(folder):
    return [yaml.safe_load(path.read_text()) for path in sorted(Path(folder).glob("*.yaml"))]


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(breed.SheetFile, "write", lambda *_: None)


def test_the_sheet_shows_what_each_childs_recipe_draws(cli, write):
    assert cli("breed", write("hills.yaml", HILLS), "--children", 4)[0] == 0
    sheet = np.asarray(Image.open("out/hills-children/hills-children.png"), int)
    drawn = [np.asarray(ganrecipe.render(c), int) for c in children("out/hills-children")]
    assert np.abs(sheet[14:142, 284:540] - drawn[1]).max() <= 1
    parent = np.asarray(ganrecipe.render(HILLS), int)
    strangers = [np.asarray(ganrecipe.render(HILLS | {"seed": n}), int) for n in (1, 2, 3)]
    near, far = ([np.abs(x - parent).mean() for x in each] for each in (drawn, strangers))
    assert 3 < np.mean(near) < np.mean(far)


def test_everything_varies_unless_it_is_kept(cli, write, undrawn):
    write("hills.yaml", HILLS)
    for folder, more in {"all": [], "grid": ["--keep=grid"], "hacks": ["--keep=hacks"]}.items():
        assert cli("breed", "hills.yaml", "-o", folder, *more)[0] == 0
    cells = [child["grid"][0][0] for child in children("all")]
    assert all(len({repr(cell[key]) for cell in cells}) > 2 for key in ("class", "move"))
    assert len({tuple(child["hacks"]) for child in children("all")}) > 2
    assert len({repr(list(child["hacks"].values())) for child in children("all")}) > 6
    assert all(child["hacks"] == HILLS["hacks"] for child in children("hacks"))
    cells = Work.open(HILLS).plan().cells
    assert all(Work.open(child).plan().cells == cells for child in children("grid"))


def test_the_seed_decides_and_nothing_is_overwritten(cli, write, undrawn):
    write("hills.yaml", HILLS)
    assert cli("breed", "hills.yaml", "-o", "a")[0] == cli("breed", "hills.yaml", "-o", "b")[0] == 0
    assert "--force" in cli("breed", "hills.yaml", "-o", "a", "--mutation", 1)[2]
    assert children("a") == children("b")
    write("plain.yaml", {"model": "vista-128", "grid": [["alp"]]})
    assert "too little" in cli("breed", "plain.yaml", "--keep", "grid")[2]


def test_a_recipe_stays_short_over_twenty_rounds(cli, write, undrawn):
    parent = Path(write("hills.yaml", HILLS))
    moves = set()
    for round_ in range(20):
        assert cli("breed", parent, "--children", 1, "-o", round_)[0] == 0
        [parent] = Path(str(round_)).glob("*.yaml")
        moves |= set(yaml.safe_load(parent.read_text())["grid"][0][0]["move"])
    assert len(parent.read_text()) < 500 and len(moves) > 6


def test_a_cross_has_something_of_each_parent_and_finds_their_files(cli, write, here, undrawn):
    (here / "art").mkdir()
    Image.new("L", (8, 8), 200).save("art/mask.png")
    masked = {"grid": [["hay"]], "hacks": {3: [{"multiply": {"by": 2, "mask": "mask.png"}}]}}
    assert cli("render", write("hills.yaml", HILLS))[0] == 0
    other = write("art/other.yaml", HILLS | masked)
    assert cli("breed", "out/hills.png", other, "--mutation", 0)[0] == 0
    texts = list(map(repr, children("out/hills+other-children")))
    assert all("art" not in text and ("fuse" in text or text.count("class") == 1) for text in texts)
    assert any(all(word in text for word in ("hay", "alp", "fuse", "mask")) for text in texts)
    assert cli("check", "out/hills+other-children")[0] == 0


def test_a_stylegan_breeds(cli, write, here, undrawn):
    make_stylegan2(here / "faces.pkl", 16, 64, widest=16)
    assert cli("breed", write("a.yaml", "model: faces.pkl\ngrid: [[1..2]]"))[0] == 0
    assert cli("check", "out/a-children")[0] == 0


def test_channels_that_fire_in_the_same_places_are_grouped():
    chance = np.random.RandomState(0)
    places, planted = chance.randn(12, 12, 3), chance.randint(3, size=40)
    maps = (places[..., planted] + 0.3 * chance.randn(12, 12, 40)) * chance.uniform(1, 9, 40)
    maps[..., 0] = 5
    found = {tuple(channels) for channels, _ in grouped(maps, 3)}
    assert found == {tuple(1 + np.flatnonzero(planted[1:] == n)) for n in range(3)}


def test_a_printed_group_draws_its_picture_on_the_sheet(cli, write):
    status, output, _ = cli("channels", write("a.yaml", HILLS), "--layer", 5, "--groups", 3)
    assert (status, len(output.splitlines())) == (0, 3)
    chain = [*HILLS["hacks"][5], {"ablate": yaml.safe_load(output.splitlines()[0])}]
    drawn = np.asarray(ganrecipe.render(HILLS, set={"hacks.5": chain}), int)
    assert (
        np.abs(np.asarray(Image.open("out/a-channels-5.png"))[14:142, 284:540] - drawn).max() <= 1
    )
    assert "no layer 40" in cli("channels", "a.yaml", "--layer", 40)[2]


def expanded(recipe, frame=0, changes=()):
    tree, problems = Work.open(recipe, changes=changes).document.at(frame)
    assert not problems
    return tree.plain()


def drawn_for_cells(expression, **more):
    grid = {"rows": 20, "columns": 30, "cell": f"${{{{ {expression} }}}}"}
    return np.ravel(expanded({"grid": grid} | more)["grid"])


def test_chance_is_even_and_differs_from_cell_to_cell():
    assert stats.kstest(drawn_for_cells("random(2, 5)"), "uniform", (2, 3)).pvalue > 0.01
    assert (
        stats.kstest(drawn_for_cells("random() - random()"), "triang", (0.5, -1, 2)).pvalue > 0.01
    )
    assert set(drawn_for_cells("randint(-1, 2)")) == {-1, 0, 1, 2}
    assert set(drawn_for_cells("choice(names)", vars={"names": ["a", "b"]})) == {"a", "b"}


def test_chance_depends_only_on_the_seed_and_the_place():
    recipe = {"truncation": "${{ (random() if t > 0.5 else 0) * 0 + random() }}"}
    recipe |= {"animation": {"frames": 4}, "seed": 3}
    value = expanded(recipe)["truncation"]
    assert value == int(hashlib.sha256(b"3/chance/truncation/0/1").hexdigest()[:8], 16) / 2**32
    assert expanded({"grid": [["${{ randint(0, 9) }}"]]} | recipe, 3)["truncation"] == value
    assert expanded(recipe | {"seed": 4})["truncation"] != value
    assert expanded(recipe | {"seed": 4}, changes=["seed=3"])["truncation"] == value


@pytest.mark.parametrize(
    ("key", "text", "words"),
    [
        ("seed", "randint(0, 9)", "cannot be left to chance"),
        ("truncation", "random(1)", "lowest and the highest"),
        ("truncation", "randint(3, 1)", "lowest first"),
        ("truncation", "choice([])", "not empty"),
        ("truncation", "[1] | choice", "cannot follow"),
    ],
)
def test_mistakes_in_chance_are_explained(key, text, words):
    with pytest.raises(ganrecipe.RecipeError, match=words):
        Work.open(HILLS | {key: f"${{{{ {text} }}}}"}).plan()
