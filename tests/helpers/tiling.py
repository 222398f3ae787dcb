"""Random recipes, drawn in random pieces."""

import numpy as np

from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.options import Options
from ganrecipe.engine.scheduler import Scheduler
from ganrecipe.hacks.registry import all_hacks
from ganrecipe.hacks.selective import Selective
from tests.helpers.examples import CONFINEMENTS, EXAMPLES, FOUR, PAIR, load_plan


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
    for extra in [n for n in names if n.startswith(("pack", "fuse"))][1:]:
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
