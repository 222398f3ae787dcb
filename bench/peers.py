"""ganrecipe against the other ways to draw the same picture, each in a process of its own."""

import contextlib
import multiprocessing
import os
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch

import ganrecipe
from bench import standins, timing

HUGE_PAGES = "THP_MEM_ALLOC_ENABLE"


def ours(n):
    condition = [{"condition": {"cell": 0}}]
    return lambda seed: ganrecipe.render(
        standins.recipe(n, seed=seed, then=condition), standins.deep(), device="cpu"
    )


def package(n, prepare=lambda net, example: net):
    from bench.notebook import Notebook, inputs, to_image

    net = prepare(Notebook(standins.deep(), n), inputs(n, 0))
    return lambda seed: to_image(net(*inputs(n, seed)))


def folded(net):
    for module in net.modules():
        if hasattr(module, "weight_orig"):
            torch.nn.utils.remove_spectral_norm(module)
    return net.eval()


def compiled(n):
    return package(n, lambda net, _: torch.compile(folded(net), options={"freezing": True}))


def onnx(n):
    import onnxruntime

    def export(net, example):
        path = standins.FOLDER / f"{n}.onnx"
        torch.onnx.export(folded(net), example, path, input_names=["z", "y"], verbose=False)
        options = onnxruntime.SessionOptions()  # its idle threads would slow the next rival
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(path, options)
        return lambda z, y: session.run(None, {"z": z.numpy(), "y": y.numpy()})[0]

    return package(n, export)


# How each is made, and whether torch's allocator is told to use huge pages.
RIVALS = {
    "ganrecipe": (ours, False),
    "the package, as the article runs it": (package, False),
    "the package, allocator tuned": (package, True),
    "torch.compile, allocator tuned": (compiled, True),
    "ONNX Runtime": (onnx, False),
}

_draw = None  # in a rival's process


def _start(name, n):
    global _draw
    warnings.simplefilter("ignore")
    torch.set_grad_enabled(False)
    _draw = RIVALS[name][0](n)


def _turn(seed):
    return np.asarray(_draw(seed)), timing.peak_megabytes(os.getpid())


def compare(title, n, rounds, warming):
    results, rivals = {}, {}
    with contextlib.ExitStack() as stack:
        for name, (_, is_tuned) in RIVALS.items():
            os.environ[HUGE_PAGES] = str(int(is_tuned))
            pool = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            pool.submit(_start, name, n).result()
            rivals[name] = lambda seed, name=name, pool=pool: results.update(
                {name: pool.submit(_turn, seed).result()}
            )
        del os.environ[HUGE_PAGES]
        times = timing.race(rivals, rounds, warming)
    notes = {}
    for name, (picture, megabytes) in results.items():
        levels = np.abs(picture.astype(int) - results["ganrecipe"][0]).max()
        assert levels <= 1, f"{name} draws another picture"
        notes[name] = f"{megabytes:5} MB, within {levels} grey level"
    timing.report(title, times, notes)


def peers():
    standins.deep()
    compare("One cell, warm", 1, rounds=9, warming=2)
    compare("3×3 packed at layer 1 under one condition, warm", 3, rounds=3, warming=1)
