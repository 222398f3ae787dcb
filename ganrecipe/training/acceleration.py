"""Makes a step quick on an NVIDIA card, where starting thousands of kernels is the slow part."""

import importlib.util
from collections.abc import Callable

import torch
from torch import Tensor

from ganrecipe.progress import tell
from ganrecipe.training.trainer import Trainer

_WORTH_COMPILING = 8 * 60  # seconds of training
_WARM_UP = 3  # steps, in which kernels are chosen and the optimisers make their tensors


def quick_step(trainer: Trainer, seconds: float) -> Callable[[], Tensor]:
    """`trainer.step`, as one CUDA graph where there are such things. `seconds` are left."""
    if trainer.device.type != "cuda":
        return trainer.step
    if seconds > _WORTH_COMPILING and importlib.util.find_spec("triton"):
        tell("Compiling, which takes a few minutes the first time.")
        trainer.compile()
    torch.backends.cudnn.benchmark = True
    trainer.rate.zero_()
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP):
            trainer.step()
    with torch.cuda.graph(graph, stream=stream):
        loss = trainer.step()

    def replay() -> Tensor:
        graph.replay()
        return loss

    return replay
