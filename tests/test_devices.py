"""What ganrecipe assumes about torch and about devices, tried without a GPU."""

import tracemalloc
from collections import deque

import numpy as np
import pytest
import torch

import ganrecipe
from ganrecipe.engine.drawing import Drawing
from ganrecipe.engine.execute import execute
from ganrecipe.engine.options import Options
from ganrecipe.hacks.stages import AppliedWhole
from ganrecipe.kernels import backend, onednn
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps import randomness
from ganrecipe.maps.residuals import WithResiduals
from ganrecipe.maps.stage import Stage
from tests.helpers.examples import CONFINEMENTS, EXAMPLES, FOUR, PAIR, load_plan
from tests.helpers.fake_gpu import fake_gpu
from tests.helpers.families import Standin, agrees
from tests.helpers.standins_original import make_original
from tests.helpers.standins_stylegan1 import make_stylegan1
from tests.helpers.standins_stylegan2 import make_stylegan2
from tests.helpers.standins_stylegan3 import make_stylegan3
from tests.reference import difference

SMALL = {"model": "vista-128", "grid": [["alp"]]}


def kinds_of_stage(base=Stage):
    own = {base} if "compute" in vars(base) and base.__module__.startswith("ganrecipe") else set()
    return own.union(*map(kinds_of_stage, base.__subclasses__()))


def test_every_stage_runs_on_another_device(deep, tmp_path):
    make_original(tmp_path / "original", 128, 4)
    make_stylegan2(tmp_path / "styles", 32, 256, widest=8)
    make_stylegan1(tmp_path / "styles-1", 32, 256, widest=8)
    make_stylegan3(tmp_path / "styles-3", 32, 256, 8, is_radial=True, depth=4)
    chains = [[{name: examples[0]}] for name, examples in EXAMPLES.items()]
    chains += [["fuse", {"invert": confinement}] for confinement in CONFINEMENTS]
    seen = set()
    models = [
        (deep()[0], chains),
        (tmp_path / "original", chains[-1:]),
        *((path, chains[-1:]) for path in tmp_path.glob("styles*")),
    ]
    for model, chosen in models:
        for chain in chosen:
            recipe = {
                "grid": PAIR,
                "hacks": {-1: [{"upscale": 0.5}], 2: chain},
                "attention": {"window": 1},
            }
            recipe |= {"output": {"size": [150, 75]}} if "fuse" in chain else {}
            recipe = Standin(model, None, "styles" not in model.name).suited(recipe)
            with fake_gpu():
                ganrecipe.render(recipe, model)
            stages = load_plan(recipe, model).picture.lineage()
            seen.update(kind for stage in stages for kind in type(stage).__mro__)
    banded = SMALL | {
        "grid": [{"band": [0, 0.5], "cells": ["alp", "hay"]}] * 2,
        "hacks": {1: ["fuse"]},
    }
    for finish in {"wrap": "half-drop"}, {"output": {"bleed": 4, "palette": ["red", "tan"]}}:
        with fake_gpu():
            ganrecipe.render(banded | finish)
        seen.update(map(type, load_plan(banded | finish).picture.lineage()))
    assert kinds_of_stage() - {WithResiduals, AppliedWhole} <= seen  # which other tests run there


def traffic(model, side, elements, hacks):
    """What a warm render costs the host."""
    recipe = {"grid": {"rows": side, "columns": side, "cell": "random"}, "hacks": hacks}
    recipe["attention"] = {"window": 1}
    with fake_gpu(elements):
        ganrecipe.render(recipe, model)
    with fake_gpu(elements) as gpu:
        ganrecipe.render(recipe, model)
    return gpu


@pytest.mark.parametrize(
    "hacks",
    [
        {},
        {1: ["pack"], 9: [{"rotate": 30}]},
        {1: ["fuse"], 7: [{"warp": 0.1}, {"noise": {"amount": 1, "mask": {"noise": 0.3}}}]},
    ],
    ids=["unpacked", "turned", "fused"],
)
def test_the_host_does_no_more_for_more_cells_or_tiles(deep, hacks):
    one_tile, larger, many_tiles = (
        traffic(deep()[0], side, elements, hacks)
        for side, elements in [(2, 1 << 26), (4, 1 << 26), (3, 1 << 19)]
    )
    assert many_tiles.counts["operations"] > 1.5 * one_tile.counts["operations"]
    for gpu in one_tile, larger, many_tiles:
        assert (gpu.counts["uploads"], gpu.counts["waits"]) == (1, 1)
        assert gpu.largest_on_host < 10_000


def test_no_numpy_array_grows_with_a_tile_on_a_gpu(deep):
    late = [{"upscale": 8}, {"rotate": 30}, {"warp": 0.1}, {"blur": 0.1}, {"dilate": 0.01}]
    recipe = {"grid": FOUR, "hacks": {1: ["fuse"], 9: late}}
    with fake_gpu():
        drawing = Drawing(load_plan(recipe, deep()[0]), Options())
        deque(drawing.draw(drawing.blocks[:1]), maxlen=0)
        tracemalloc.start()
        deque(execute(drawing.scheduler.schedule(drawing.blocks), drawing.backend), maxlen=0)
        arrays = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert arrays < 2048**2  # less than a byte for each position of the last layer's tile


@pytest.mark.parametrize("name", ["fuse", "pack", "warp", "condition", "noise"])
def test_the_code_for_gpus_draws_the_same_picture(deep, monkeypatch, name):
    as_a_gpu = Backend(torch.device("cpu"), torch.float32, 1 << 20, is_gpu=True)
    monkeypatch.setattr(Backend, "choose", lambda *_: as_a_gpu)
    monkeypatch.setattr(onednn, "suits", lambda weight: False)
    joined = [] if name in ("fuse", "pack") else [{"fuse": {}}]
    hacks = {
        -1: [{"upscale": {"by": [0.5, 0.25]}}],
        1: [*joined, {name: EXAMPLES[name][-1]}],
        4: [{"rotate": {"angle": 20}}],
    }
    recipe = {"grid": [PAIR[0] * 2, FOUR[1] * 2], "hacks": hacks, "attention": {"window": 1}}
    assert agrees(deep(), recipe | {"wrap": "x"})


def test_random_fields_are_the_same_without_overlapping_views():
    draws, starts = torch.randn(100), torch.randint(90, (2, 3, 4))
    assert torch.equal(randomness._elements(draws, starts, 7), randomness._runs(draws, starts, 7))


@pytest.mark.skipif(torch.cuda.is_available(), reason="the card here works")
def test_a_card_that_torch_cannot_use_gives_way_to_the_processor(cli, write, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    backend._best_device.cache_clear()
    status, _, message = cli("render", write("r.yaml", SMALL))
    assert (status, "torch cannot compute on cuda" in message) == (0, True)
    assert "Use --device cpu" in cli("render", "r.yaml", "--device", "cuda", "--force")[2]


def test_apples_way_of_running_out_of_memory_is_understood():
    with pytest.raises(MemoryError), Backend.choose("cpu").running():
        raise RuntimeError("MPS backend out of memory (MPS allocated: 8.00 GB)")


@pytest.mark.parametrize("name", ["_convolution_pointwise_", "_reorder_convolution_weight"])
def test_a_torch_without_the_private_operators_draws_the_same(deep, monkeypatch, name):
    recipe = {"grid": PAIR, "hacks": {1: ["pack"]}}
    usual = ganrecipe.render(recipe, deep()[0])
    monkeypatch.setattr(torch.ops.mkldnn, name, None, raising=False)
    monkeypatch.setattr(onednn, "_works", onednn._works.__wrapped__)
    monkeypatch.setattr("ganrecipe.models.model._recent", {})
    assert not onednn.suits(torch.ones(1))
    assert difference(ganrecipe.render(recipe, deep()[0]), usual) <= 1


def test_a_draft_is_in_bfloat16_and_close(monkeypatch):
    monkeypatch.setattr(backend, "_draft_type", lambda device: torch.bfloat16)
    if not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        monkeypatch.setattr(onednn, "suits", lambda weight: False)  # torch emulates it, slowly
    recipe = SMALL | {
        "grid": [["alp", "valley"]],
        "hacks": {1: ["fuse"]},
        "output": {"size": [300, 150]},
    }
    draft, exact = (ganrecipe.render(recipe, draft=d, device="cpu") for d in (True, False))
    assert 0.05 < np.abs(np.asarray(draft, float) - exact).mean() < 3
