"""Lets gradients flow through stages, which are written to overwrite their tiles."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from ganrecipe.deferred import Tensor, torch

_LARGE, _SPARE = 10**7, 3 * 10**8  # bytes

is_recording = ContextVar("is_recording", default=False)


@contextmanager
def recording() -> Iterator[None]:
    """Autograd keeps copies of what it will need, so the originals may be overwritten."""
    token = is_recording.set(True)
    try:
        with torch.autograd.graph.saved_tensors_hooks(_kept, _restored), _without_out()():
            yield
    finally:
        is_recording.reset(token)


def _kept(tensor: Tensor) -> tuple[Tensor, int]:
    """Weights are not worth copying. They are told from tiles by having no gradient."""
    import psutil

    if tensor.nbytes > _LARGE and psutil.virtual_memory().available < 4 * tensor.nbytes + _SPARE:
        raise MemoryError  # before the system kills the process without a word
    kept = tensor.detach().clone() if tensor.requires_grad else tensor
    return kept, kept._version


def _restored(kept: tuple[Tensor, int]) -> Tensor:
    tensor, version = kept
    if tensor._version != version:
        raise RuntimeError("A stage overwrote a tile that its gradient depends on.")
    return tensor


@cache
def _without_out() -> Any:
    class WithoutOut(torch.overrides.TorchFunctionMode):
        """Autograd refuses `out=`, but follows a copy."""

        def __torch_function__(
            self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            others = dict(kwargs or {})
            out = others.pop("out", None)
            if out is not None and not out.requires_grad:  # and so would not be kept as a copy
                args = [each.clone() if each is out else each for each in args]
            result = function(*args, **others)
            return result if out is None else out.copy_(result)

    return WithoutOut
