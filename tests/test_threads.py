"""Many threads draw what one does, within the same bound on memory."""

import random

import numpy as np
import pytest
import torch

import ganrecipe
from ganrecipe import deferred
from ganrecipe.engine import execute
from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.options import Options
from ganrecipe.engine.scheduler import Scheduler
from ganrecipe.engine.threads import Threads
from tests.helpers.examples import FOUR, load_plan
from tests.helpers.tiling import random_recipe
from tests.reference import difference


def drawn(plan, threads, spare):
    drawing = Drawing(plan, Options(device="cpu"))
    drawing.scheduler = Scheduler(plan.picture, 64, 40_000)
    blocks = drawing.scheduler.blocks(plan.box)
    drawing.room = drawing.scheduler.schedule(blocks).peak
    drawing.threads = Threads(threads, drawing.room + spare)
    return dict(drawing.draw(blocks)), drawing.threads.room


@pytest.mark.parametrize("name", ["fuse", "rotate", "tile"])
@pytest.mark.parametrize("spare", [0, 500_000])
def test_the_pixels_and_the_bound_hold(deep, monkeypatch, name, spare):
    plan = load_plan(random_recipe(random.Random(2), name, range(4)) | {"wrap": "x"}, deep()[0])
    alone, _ = drawn(plan, 1, 0)
    real, running, totals = execute._compute, set(), []

    def measured(task, held, backend):
        with held.lock:
            running.add(task)
            tiles = sum(tile.numel() for _, tile in held.tiles.values())
            totals.append((tiles + sum(each.scratch for each in running), len(running)))
        tile = real(task, held, backend)
        with held.lock:
            running.remove(task)
        return tile

    monkeypatch.setattr(execute, "_compute", measured)
    together, room = drawn(plan, 4, spare)
    assert all(np.array_equal(together[block], pixels) for block, pixels in alone.items())
    assert max(total for total, _ in totals) <= room
    assert (max(count for _, count in totals) > 1) == (spare > 0)


def test_the_threads_follow_the_cores_and_the_memory(monkeypatch):
    monkeypatch.setattr(deferred.torch, "get_num_threads", lambda: 16)
    plan = load_plan({"grid": FOUR})
    fixed = Drawing(plan, Options(device="cpu")).budget.fixed
    counts = [
        Drawing(plan, Options(device="cpu", memory=memory)).threads.number
        for memory in (None, fixed + 600 * 10**6, fixed + 200 * 10**6)
    ]
    assert counts[0] == 8 > counts[1] > counts[2] == 1


def test_a_failure_in_a_thread_reaches_the_caller(deep, monkeypatch):
    monkeypatch.setattr("ganrecipe.engine.budget._most_threads", lambda backend: 3)
    recipe = {"grid": [[1, 2, 3, 4, 5]] * 5, "hacks": {1: ["pack"]}}
    threads, picture = torch.get_num_threads(), ganrecipe.render(recipe, deep()[0])
    with pytest.raises(ganrecipe.GanrecipeError, match="infinite"):
        ganrecipe.render(recipe, deep()[0], set={"hacks.3": [{"multiply": 1e30}] * 2})
    assert torch.get_num_threads() == threads
    assert difference(picture, ganrecipe.render(recipe, deep()[0])) == 0
