"""However the work is cut up and ordered, the picture is the reference's."""

import random
from contextlib import suppress

import numpy as np
import pytest

import ganrecipe
from ganrecipe.engine.drawing import Drawing, Options, work
from ganrecipe.engine.scheduler import Scheduler
from ganrecipe.hacks.registry import all_hacks
from ganrecipe.hacks.selective import Selective
from tests import reference
from tests.examples import CONFINEMENTS, EXAMPLES, FOUR, PAIR, load_plan
from tests.reference import difference
from tests.reference.deep import Deep


def draw_in_pieces(recipe, model, rng):
    """A random region, in random blocks, tiles, order and memory. Also gives the region's index."""
    plan = load_plan(recipe, model)
    _, height, width = plan.box.size
    x, y = (rng.choice([0, rng.randrange(side // 2)]) for side in (width, height))
    w, h = (rng.choice([left, rng.randint(left // 2, left)]) for left in (width - x, height - y))
    drawing = Drawing(plan, Options(region=(x, y, w, h)))
    drawing.scheduler = Scheduler(
        plan.picture, rng.randint(61, 200), rng.choice([20_000, 60_000, 10**6])
    )
    blocks = drawing.scheduler.blocks(drawing.box)
    rng.shuffle(blocks)
    drawing.room = int(drawing.scheduler.schedule(blocks).peak * rng.choice([0.9, 1]))
    picture = np.zeros((height, width, 3), np.uint8)
    for block, pixels in drawing.draw(blocks):
        picture[block.within(plan.box)[1:]] = pixels
    return picture, (slice(y, y + h), slice(x, x + w))


def random_recipe(rng, name, layers):
    """A chain with this hack in it, among others, that keeps the canvas small."""
    names = [name, *rng.sample(sorted(EXAMPLES), 2), "pack"]
    for extra in [n for n in names if n.startswith("pack")][1:]:
        names.reverse(), names.remove(extra), names.reverse()
    hacks = {-1: [{"upscale": {"by": [rng.choice([0.5, 0.75]), 0.5]}}]}
    for chosen in names:
        given = rng.choice(EXAMPLES[chosen])
        if issubclass(all_hacks()[chosen], Selective) and rng.random() < 0.5:
            given = given | rng.choice(CONFINEMENTS)
        hacks.setdefault(rng.choice(layers), []).append({chosen: given})
    attention = rng.choice(["global", {"window": 0.5}, {"window": 1}])
    grid, wrap = rng.choice([PAIR, PAIR, FOUR]), rng.choice(["none", "none", "x", "y", "both"])
    return {"grid": grid, "hacks": hacks, "attention": attention, "wrap": wrap}


def small_recipe(rng, name, layers, model):
    while True:
        recipe = random_recipe(rng, name, layers)
        with suppress(ganrecipe.RecipeError):  # such as a crop of more than an earlier one left
            if 2000 < load_plan(recipe, model).box.area < 40_000:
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
