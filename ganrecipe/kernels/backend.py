"""The device and precision that a render runs in."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.errors import UsageError, ran_out_of_memory
from ganrecipe.progress import tell


class Backend(NamedTuple):
    device: "torch.device"
    dtype: "torch.dtype"
    elements: int  # in a tile of the size that the device works on best
    # Whether to avoid Winograd's method, whose rounding depends on where a tile starts.
    is_strict: bool = False

    @staticmethod
    def choose(
        device: str | None = None, draft: bool = False, is_strict: bool = False
    ) -> "Backend":
        """The named device, or else the best one here."""
        present = _devices()
        if device and device not in present:
            raise UsageError(
                f"There is no device '{device}' here. Use one of: {', '.join(present)}."
            )
        if device and (reason := _failure(device)):
            raise UsageError(f"{reason}\nUse --device cpu, or install a torch that supports it.")
        chosen = torch.device(device or _best_device())
        dtype = _draft_type(chosen) if draft else torch.float32
        return Backend(chosen, dtype, _tile_bytes(chosen) // dtype.itemsize, is_strict)

    @property
    def is_cpu(self) -> bool:
        return self.device.type == "cpu"

    @property
    def memory(self) -> int | None:
        """Bytes in the GPU; None for the processor."""
        return None if self.is_cpu else _gpu_memory(self.device)

    def tensor(self, values: Tensor | NDArray[Any], dtype: "torch.dtype | None" = None) -> Tensor:
        # The type changes first, because Apple's GPU has no float64.
        return torch.as_tensor(values).to(dtype or self.dtype).to(self.device)

    def indices(self, values: NDArray[Any]) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Without gradients, and without TF32, in which CUDA convolves unless told not to."""
        settings = torch.backends.cudnn.conv  # type: ignore[attr-defined]
        before, settings.fp32_precision = settings.fp32_precision, "ieee"
        try:
            with torch.inference_mode():
                yield
        except RuntimeError as error:
            if ran_out_of_memory(error):
                raise MemoryError from None
            raise
        finally:
            settings.fp32_precision = before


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
    """bfloat16 where the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cpu":
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()  # which is private
    else:
        native = device.type == "mps" or torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32
