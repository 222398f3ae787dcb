"""On an NVIDIA card, times against the package. Anywhere, counts of what the host does."""

import time

import numpy as np
import torch

import ganrecipe
from bench import standins, timing
from bench.notebook import Notebook, inputs, to_image
from bench.own import ONE_CONDITION
from bench.peers import folded
from bench.standins import recipe
from tests.helpers.fake_gpu import fake_gpu

WORKS = {
    "one cell": lambda seed: recipe(1, seed=seed),
    "3×3, one condition": lambda seed: recipe(3, seed=seed, then=ONE_CONDITION),
    "3×3, each cell's own": lambda seed: recipe(3, seed=seed),
    "3×3, rotated at layer 12": lambda seed: recipe(3, seed=seed, hacks={12: [{"rotate": 30}]}),
    "8×8": lambda seed: recipe(8, seed=seed),
    "16×16": lambda seed: recipe(16, seed=seed),
}


def ours(name, draft=False):
    return lambda seed: ganrecipe.render(WORKS[name](seed), standins.deep(), draft=draft)


def package(n, precision, prepare=lambda net: net):
    net = prepare(Notebook(standins.deep(), n).cuda())

    def draw(seed):
        torch.backends.cudnn.conv.fp32_precision = precision
        torch.backends.cuda.matmul.fp32_precision = precision
        return to_image(net(*(each.cuda() for each in inputs(n, seed))))

    return draw


def compiled(net):
    return torch.compile(folded(net).to(memory_format=torch.channels_last))


def gpu():
    if torch.cuda.is_available():
        timed()
    else:
        print("\nThere is no NVIDIA card here, so nothing is timed on one.")
    counted()


def timed():
    ganrecipe.render(recipe(1), standins.deep(), device="cpu")  # which converts the model
    first = timing.seconds(ours("one cell"), 0)
    print(f"\n{torch.cuda.get_device_name()}: the first call takes {first:.2f} s")
    for name, n in ("one cell", 1), ("3×3, one condition", 3):
        rivals = {
            "ganrecipe": ours(name),
            "ganrecipe --draft": ours(name, draft=True),
            "the package, float32": package(n, "ieee"),
            "the package, TF32": package(n, "tf32"),
            "torch.compile, float32": package(n, "ieee", compiled),
        }
        pictures = {rival: np.asarray(draw(7), int) for rival, draw in rivals.items()}
        gaps = {r: np.abs(p - pictures["the package, float32"]).max() for r, p in pictures.items()}
        notes = {rival: f"within {levels} grey levels" for rival, levels in gaps.items()}
        timing.report(name, timing.race(rivals, rounds=9, warming=2), notes)
    timing.report("Other work", timing.race({name: ours(name) for name in list(WORKS)[1:]}, 5))


def counted():
    print(
        "\nA warm render on a stand-in for a GPU: copies to it, waits for it, and operations on it"
    )
    for name in WORKS:
        for seed in (0, 1):
            with fake_gpu() as device:
                start = time.perf_counter()
                ours(name)(seed)
                seconds = time.perf_counter() - start - device.seconds
        counts = [device.counts[kind] for kind in ("uploads", "waits", "operations")]
        print(f"  {name:<26}", *(f"{n:6}" for n in counts), f"{1000 * seconds:6.0f} ms on the host")
