"""The device and precision that a render runs in."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.errors import UsageError, ran_out_of_memory
from ganrecipe.kernels import gradients
from ganrecipe.progress import tell


class Backend(NamedTuple):
    """The host must neither wait for a GPU nor copy to it for each tile, or the GPU sits idle.

    So whatever depends on a tile's position is computed on the device, starting from `positions`.
    """

    device: "torch.device"
    dtype: "torch.dtype"
    elements: int  # in a tile of the size that the device works on best
    is_gpu: bool = False
    # Whether to avoid Winograd's method, whose rounding depends on where a tile starts.
    is_strict: bool = False
    is_draft: bool = False
    has_gradients: bool = False

    @staticmethod
    def choose(
        device: str | None = None, is_draft: bool = False, is_strict: bool = False
    ) -> "Backend":
        """The named device, or else the best one here."""
        if device == "cpu":  # which needs no look at the others
            return Backend._on(torch.device("cpu"), is_draft, is_strict)
        present = _devices()
        if device and device not in present:
            raise UsageError(
                f"There is no device '{device}' here. Use one of: {', '.join(present)}."
            )
        if device and (reason := _failure(device)):
            raise UsageError(f"{reason}\nUse --device cpu, or install a torch that supports it.")
        return Backend._on(torch.device(device or _best_device()), is_draft, is_strict)

    @staticmethod
    def _on(device: "torch.device", is_draft: bool, is_strict: bool) -> "Backend":
        dtype = _draft_type(device) if is_draft else torch.float32
        elements = _tile_bytes(device) // dtype.itemsize
        return Backend(device, dtype, elements, device.type != "cpu", is_strict, is_draft)

    def with_gradients(self) -> "Backend":
        """It takes whole maps, and the code for GPUs, which uses only torch's public functions."""
        return self._replace(elements=1 << 30, is_gpu=True, is_strict=True, has_gradients=True)

    @property
    def memory(self) -> int | None:
        """Bytes in the GPU; None for the processor."""
        return None if self.device.type == "cpu" else _gpu_memory(self.device)

    @property
    def real(self) -> "torch.dtype":
        """The type of coordinates. Apple's GPU has no float64."""
        return torch.float32 if self.device.type == "mps" else torch.float64

    def tensor(self, values: Tensor | NDArray[Any], dtype: "torch.dtype | None" = None) -> Tensor:
        """A copy on the device. Make it once for a model or a picture, and not for each tile."""
        return torch.as_tensor(values).to(dtype or self.dtype).to(self.device)

    def constant(self, values: tuple[float, ...], dtype: "torch.dtype | None" = None) -> Tensor:
        """The same, for a few numbers that are remembered. The result must not be changed."""
        return _constant(self, values, dtype or self.dtype)

    def positions(self, span: tuple[int, int], dtype: "torch.dtype | None" = None) -> Tensor:
        return torch.arange(*span, dtype=dtype, device=self.device)

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            mode = gradients.recording() if self.has_gradients else torch.inference_mode()
            with mode, self._precision():
                yield
        except RuntimeError as error:
            if ran_out_of_memory(error):
                raise MemoryError from None
            raise

    @contextmanager
    def _precision(self) -> Iterator[None]:
        """NVIDIA's cards multiply in TF32 only for a draft, whatever torch has been told."""
        cudnn: Any = torch.backends.cudnn
        settings = [cudnn.conv, torch.backends.cuda.matmul] if self.is_gpu else []
        before = [each.fp32_precision for each in settings]
        try:
            for each in settings:
                each.fp32_precision = "tf32" if self.is_draft else "ieee"
            yield
        finally:
            for each, precision in zip(settings, before, strict=True):
                each.fp32_precision = precision


@lru_cache(maxsize=512)
def _constant(backend: Backend, values: tuple[float, ...], dtype: "torch.dtype") -> Tensor:
    return backend.tensor(torch.tensor(values, dtype=dtype), dtype)


def _devices() -> list[str]:
    """The devices of this machine, best first."""
    cuda = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    apple = ["mps"] if torch.backends.mps.is_available() else []
    return [*(["cuda", *cuda] if cuda else []), *apple, "cpu"]


@cache
def _best_device() -> str:
    best = next(name for name in _devices() if not _failure(name))
    if reason := _failure(_devices()[0]):
        tell(f"{reason}\nDrawing on {best} instead. docs/installing.md says what to install.")
    return best


@cache
def _failure(name: str) -> str | None:
    """torch lists a card even if it was built without kernels for it, so only trying tells."""
    if name == "cpu":
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(1, 8, 4, 4, device=name)
            F.conv2d(ones, ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return f"torch cannot compute on {name}: {str(error).partition(chr(10))[0]}"
    return None


def _tile_bytes(device: "torch.device") -> int:
    """A processor's tiles must fit in its cache. A GPU's must be large, to keep it busy."""
    if device.type == "cpu":
        return 1 << 23
    return min(1 << 28, _gpu_memory(device) // 64)


def _gpu_memory(device: "torch.device") -> int:
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    return torch.mps.recommended_max_memory()


def _draft_type(device: "torch.device") -> "torch.dtype":
    """bfloat16 where it is native, since it is slow to emulate. TF32 keeps more digits than it."""
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)  # which is private
    is_native = has_bfloat16() if device.type == "cpu" else device.type == "mps"
    return torch.bfloat16 if is_native else torch.float32
