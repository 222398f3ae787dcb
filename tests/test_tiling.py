"""However the work is cut up and ordered, the picture is the reference's."""

import random
from contextlib import suppress

import numpy as np
import pytest

import ganrecipe
from ganrecipe.engine.drawing import Drawing, work
from ganrecipe.engine.options import Options
from tests import reference
from tests.helpers.examples import EXAMPLES, FOUR, PAIR, load_plan
from tests.helpers.tiling import draw_in_pieces, random_recipe
from tests.reference import difference
from tests.reference.deep import Deep


def small_recipe(rng, name, layers, model):
    while True:
        recipe = random_recipe(rng, name, layers)
        with suppress(ganrecipe.RecipeError):  # such as a crop of more than an earlier one left
            if 2000 < load_plan(recipe, model).box.area < 20_000:
                return recipe


@pytest.mark.parametrize("layers", [range(-1, 7), range(7, 11)], ids=["early", "late"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_tiling_is_invisible(deep, name, layers):
    folder, model = deep()
    rng = random.Random(f"{name} {layers}")
    recipe = small_recipe(rng, name, layers, folder)
    picture, region = draw_in_pieces(recipe, folder, rng)
    expected = reference.pixels(reference.draw(Deep(model), recipe))
    assert difference(picture[region], expected[region]) <= 1, recipe


@pytest.mark.parametrize("size", [[333, 127], [47, 60]])
def test_a_region_of_a_fitted_picture_is_that_part_of_it(deep, size):
    recipe = {"grid": FOUR, "hacks": {1: ["pack"]}, "output": {"size": size}}
    picture, region = draw_in_pieces(recipe, deep()[0], random.Random(1))
    assert difference(picture[region], np.asarray(ganrecipe.render(recipe, deep()[0]))[region]) <= 1


def test_steps_in_a_hack_do_not_make_tiling_show():
    hacks = {4: [{"pad": [0.192, 0.179]}], 8: [{"erode": 0.005}], 13: [{"quantize": 0.525}]}
    recipe = {"model": "pocket", "seed": 155, "grid": [["lakeside", "alp"]], "wrap": "both"}
    picture, region = draw_in_pieces(recipe | {"hacks": hacks}, None, random.Random(3))
    whole = np.asarray(ganrecipe.render(recipe | {"hacks": hacks}))
    assert difference(picture[region], whole[region]) <= 1


@pytest.mark.parametrize(
    "chain",
    [
        [{"blur": {"radius": 0.4, "strength": 0.5}}] * 200,
        [{"rotate": 1}] * 200,
        [{"condition": {"cell": 0, "strength": 0.5}}] * 198 + ["flip", "pack"],
    ],
)
def test_the_longest_chains_do_not_overflow_the_stack(chain):
    recipe = {"model": "vista-128", "grid": [["alp", "hay"]], "hacks": {-1: chain}}
    assert ganrecipe.render(recipe).size == (256, 128)


def mural(cells, **more):
    return {"grid": [["valley"] * cells] * cells, "hacks": {1: ["pack"]}} | more


def cost(recipe, **options):
    """The work, and the most memory, that the schedules for a full-width model would take."""
    drawing = Drawing(load_plan(recipe), Options(device="cpu", **options))
    total = peak = 0
    for schedule in drawing.scheduler.schedules(drawing.blocks, drawing.room):
        total, peak = total + sum(map(work, schedule.tasks)), max(peak, schedule.peak)
    return total, drawing.budget.memory(peak)


def test_work_grows_with_the_area_and_memory_does_not():
    (small, _), (large, memory) = cost(mural(4)), cost(mural(12), memory=10**9)
    assert large < 9 * small * 1.1
    assert memory <= 10**9


def test_a_proof_crop_costs_the_same_in_any_mural():
    region = (2600, 2600, 1024, 1024)
    assert cost(mural(64), region=region)[0] == pytest.approx(
        cost(mural(12), region=region)[0], 0.1
    )
    assert cost(mural(64), region=region)[0] < 2 * cost(mural(2))[0]


def test_canvas_outside_the_output_is_not_computed():
    strip = mural(16, output={"size": [8192, 512]})
    assert cost(strip)[0] < 2 * 16 * cost(mural(1))[0]


def test_too_little_memory_is_refused_with_the_least_that_will_do(deep):
    recipe = {"grid": FOUR, "hacks": {1: ["pack"]}}
    with pytest.raises(ganrecipe.GanrecipeError, match="least that will do") as refusal:
        ganrecipe.render(recipe, deep()[0], memory="100MB")
    least = str(refusal.value).split()[-1].rstrip(".")
    tight = ganrecipe.render(recipe, deep()[0], memory=least)
    assert difference(tight, ganrecipe.render(recipe, deep()[0])) <= 1


def test_overflow_names_the_stage(deep):
    hacks = {3: [{"multiply": 1e30}, "pack", {"multiply": 1e30}]}
    with pytest.raises(ganrecipe.GanrecipeError, match="infinite or NaN in multiply at layer 3"):
        ganrecipe.render({"grid": PAIR, "hacks": hacks}, deep()[0])
