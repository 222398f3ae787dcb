"""A stand-in for a GPU that computes nothing, and counts what would make a real one slow."""

import time
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ganrecipe.kernels.backend import Backend

aten = torch.ops.aten


class FakeGpu(TorchDispatchMode):
    """Refuses what a GPU would: tensors of two devices in one operation, or overlapping rows.

    Reading a value on the host, which would wait for a real GPU, fails on torch's `meta` device.
    """

    def __init__(self):
        super().__init__()
        self.counts = Counter()
        self.largest_on_host = 0  # of the tensors that are made there, in elements
        self.seconds = 0.0  # that the stand-in itself has taken

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        start, before = time.perf_counter(), self.seconds
        result = self._call(function, arguments, options)
        self.seconds = before + time.perf_counter() - start
        return result

    def _call(self, function, arguments, options):
        tensors = [x for x in tree_leaves((arguments, options)) if torch.is_tensor(x) and x.ndim]
        assert len({tensor.device for tensor in tensors}) < 2, function
        assert function is not aten.unfold.default or tensors[0].is_cpu
        target = (options or {}).get("device") if function is aten._to_copy.default else None
        if function.overloadpacket is aten.to:
            with self:
                return function.decompose(*arguments, **options)
        if target and target.type == "cpu" and arguments[0].is_meta:
            self.counts["waits"] += not options.get("non_blocking")
            return torch.zeros(arguments[0].shape, dtype=arguments[0].dtype)
        result = function(*arguments, **(options or {}))
        if torch.is_tensor(result) and result.is_meta:
            self.counts["uploads"] += bool(target and arguments[0].is_cpu)
            self.counts["operations"] += not function.is_view
        elif torch.is_tensor(result) and not function.is_view:
            self.largest_on_host = max(self.largest_on_host, result.numel())
        return result


@contextmanager
def fake_gpu(elements=1 << 26):
    """Within this, ganrecipe draws on the stand-in, whose tiles have this many elements."""
    gpu, meta = FakeGpu(), Backend(torch.device("meta"), torch.float32, elements, is_gpu=True)
    slow = SimpleNamespace(query=lambda: False, synchronize=lambda: gpu.counts.update(["waits"]))
    with (
        mock.patch.object(Backend, "choose", lambda *_: meta),
        mock.patch("ganrecipe.kernels.backend._gpu_memory", lambda device: 80 * 10**9),
        mock.patch(
            "torch.cuda.current_stream", lambda _: SimpleNamespace(record_event=lambda: slow)
        ),
        gpu,
    ):
        yield gpu
