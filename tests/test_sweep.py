import shlex

import numpy as np
import pytest
from PIL import Image

import ganrecipe
from ganrecipe.engine import execute
from ganrecipe.output.contact_sheet import ContactSheet
from ganrecipe.workflows import sheets
from tests.reference import difference


@pytest.fixture
def recipe(write, deep):
    return write(
        "r.yaml", {"model": str(deep()[0]), "grid": [["alp"]], "hacks": {9: [{"noise": 1}]}}
    )


@pytest.fixture
def sheet(monkeypatch):
    """The labels and pictures of the last contact sheet."""
    real, seen = ContactSheet.blank, []

    def blank(self):
        pixels = real(self)
        boxes = enumerate(self.pictures)
        seen.append([self.place(pixels, n)[: box.y.length, : box.x.length] for n, box in boxes])
        return pixels

    def lay_out(boxes, labels, columns):
        seen.append(labels)
        return ContactSheet(boxes, labels, columns)

    monkeypatch.setattr(ContactSheet, "blank", blank)
    monkeypatch.setattr(sheets, "ContactSheet", lay_out)
    return seen


@pytest.mark.parametrize(
    ("axes", "count"),
    [([], 12), (["layer=2,9", "hacks.9.noise=0..1:0.5"], 6), (["grid=[[alp]],[[cliff, alp]]"], 2)],
)
def test_each_label_renders_its_picture(cli, recipe, sheet, axes, count):
    assert cli("sweep", recipe, *axes)[0] == 0
    labels, pictures = sheet
    assert len(pictures) == count
    for picture, label in zip(pictures, labels, strict=True):
        assert cli("render", recipe, *shlex.split(" ".join(label)))[0] == 0
        assert difference(picture, Image.open("out/r.png")) <= 1
    assert np.array_equal(np.asarray(Image.open("out/r-sweep.png"))[14:142, 14:142], pictures[0])


def test_shared_work_is_done_once(cli, recipe, monkeypatch):
    real, done = execute._compute, []
    monkeypatch.setattr(
        execute, "_compute", lambda task, *more: done.append(task) or real(task, *more)
    )
    assert cli("sweep", recipe, "hacks.9.noise=1..4")[0] == 0
    names = [getattr(task.stage, "name", None) for task in done]
    assert (names.count("0"), names.count("9"), names.count("10")) == (1, 1, 4)


def test_large_pictures_are_reduced(cli, recipe, sheet):
    assert cli("sweep", recipe, "seed=3", "--size", "50")[0] == 0
    expected = ganrecipe.render(recipe, set={"seed": 3, "output.size": 50})
    assert difference(sheet[1][0], expected) <= 1


@pytest.mark.parametrize(
    "axes", [["seed=0..999999999"], ["truncation"], ["seed=5..1"], ["seed"] * 3]
)
def test_a_bad_sweep(cli, recipe, axes):
    assert cli("sweep", recipe, *axes)[0] == 2


def test_labels_show_no_folders(cli, recipe, sheet, here):
    Image.new("L", (4, 4), 255).save("mask.png")
    assert cli("sweep", recipe, f"hacks.9.noise.mask={here / 'mask.png'}")[0] == 0
    assert sheet[0] == [["--set hacks.9.noise.mask=mask.png"]]
