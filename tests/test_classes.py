"""Classes as people paste them, and models that bring their own."""

import pytest

from ganrecipe import RecipeError
from ganrecipe.errors import Invalid
from ganrecipe.models.biggan.classes import imagenet
from tests.helpers.examples import load_plan

TWO_CLASSES = {134, 517, 638}  # whose whole label is "crane" or "maillot"


def classes(cell, model="vista-128", **more):
    return dict(load_plan({"grid": [[cell]], "model": model} | more).cells[0].classes)


@pytest.mark.parametrize(
    "form",
    [
        "{all}",
        "{id} {all}",
        "{id} {first}",
        "{id}_{first}",
        "{n}) {first}",
        "{n}: '{all}',",
        "{n}, {first}",
    ],
)
def test_every_line_of_a_label_file(form):
    for n, wordnet_id, names in imagenet().entries.values():
        if form != "{all}" or n not in TWO_CLASSES:
            text = form.format(n=n, id=wordnet_id, first=names[0], all=", ".join(names))
            assert imagenet().find(text) == n, text


def test_a_first_name_wins_unless_two_classes_have_it():
    for n, _, names in imagenet().entries.values():
        assert n in TWO_CLASSES | {639} or imagenet().find(names[0]) == n
    names = "crane bird", "crane (machine)", "maillot tank suit", "PARTRIDGE"
    assert list(map(imagenet().find, names)) == [134, 517, 639, 86]
    with pytest.raises(Invalid, match=r"134  crane, crane bird\n  517  crane, crane machine"):
        imagenet().find("crane")


@pytest.mark.parametrize("text", ["934) cheeseburger", "alp, valley"])
def test_a_label_that_contradicts_itself_is_refused(text):
    with pytest.raises(Invalid):
        imagenet().find(text)


def test_hints_do_not_run_out():
    for number in range(300):
        with pytest.raises(Invalid):
            imagenet().find(f"misspelt {number}")
    with pytest.raises(Invalid, match="979  valley"):
        imagenet().find("valey")


def test_vista_has_its_own_classes():
    assert classes({"class": {"vale": 1, "Van_Gogh": 0.5}}) == {979: 1, 1001: 0.5}
    assert classes(970) == classes("n09193705") == {970: 1}
    for unknown in ("castle", 0, "tench"):
        with pytest.raises(RecipeError, match=r"It knows: alp, barn, .* monet, van gogh"):
            classes(unknown)
    with pytest.raises(RecipeError, match="Add it to a scene"):
        classes("monet")


@pytest.mark.parametrize(("model", "count"), [("vista-128", 10), ("pocket", 24)])
def test_searching_and_picking_follow_the_model(cli, model, count):
    listed = {int(line.split()[0]) for line in cli("classes", "--model", model)[1].splitlines()}
    grid = {"rows": 16, "columns": 16, "cell": "random"}
    picked = {cell.classes[0][0] for cell in load_plan({"grid": grid}, model).cells}
    assert (picked, len(picked)) == (listed - {1000, 1001}, count)
    assert cli("classes", "gogh", "--model", model)[0] == (model == "pocket")
