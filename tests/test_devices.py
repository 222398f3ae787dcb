"""What ganrecipe assumes about torch and about devices, tried without a GPU."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import ganrecipe
from ganrecipe.engine.execute import execute
from ganrecipe.engine.scheduler import Scheduler
from ganrecipe.kernels import backend, onednn
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps import randomness
from ganrecipe.maps.stage import Stage
from tests.helpers.examples import CONFINEMENTS, EXAMPLES, PAIR, load_plan
from tests.helpers.families import Standin
from tests.helpers.standins_original import make_original
from tests.helpers.standins_stylegan2 import make_stylegan2
from tests.reference import difference

SMALL = {"model": "vista-128", "grid": [["alp"]]}


class OneDevice(TorchDispatchMode):
    """Refuses what a GPU would: tensors of two devices in one operation, or overlapping rows."""

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        tensors = [x for x in tree_leaves((arguments, options)) if torch.is_tensor(x) and x.ndim]
        assert len({tensor.device for tensor in tensors}) < 2, function
        assert function is not torch.ops.aten.unfold.default or tensors[0].is_cpu
        return function(*arguments, **(options or {}))


def kinds_of_stage(base=Stage):
    own = {base} if "compute" in vars(base) and base.__module__.startswith("ganrecipe") else set()
    return own.union(*map(kinds_of_stage, base.__subclasses__()))


def test_every_stage_runs_on_another_device(deep, tmp_path):
    make_original(tmp_path / "original", 128, 4)
    make_stylegan2(tmp_path / "styles", 32, 256, widest=8)
    chains = [[{name: examples[0]}] for name, examples in EXAMPLES.items()]
    chains += [["fuse", {"invert": confinement}] for confinement in CONFINEMENTS]
    meta, seen = Backend(torch.device("meta"), torch.float32, 10**7), set()
    models = [
        (deep()[0], chains),
        (tmp_path / "original", chains[-1:]),
        (tmp_path / "styles", chains[-1:]),
    ]
    for model, chosen in models:
        for chain in chosen:
            recipe = {"grid": PAIR, "hacks": {2: chain}, "attention": {"window": 1}}
            recipe |= {"output": {"size": [300, 150]}} if "fuse" in chain else {}
            plan = load_plan(Standin(model, None, model.name != "styles").suited(recipe), model)
            scheduler = Scheduler(plan.picture, plan.block, meta.elements)
            plan.model.weights.prepare()
            with OneDevice():
                for task, tile in execute(scheduler.schedule(scheduler.blocks(plan.box)), meta):
                    assert tile.is_meta and tile.shape[:3] == task.box.size
                    seen.update(type(task.stage).__mro__)
    assert kinds_of_stage() <= seen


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
