"""The device and precision that a render runs in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ganrecipe.deferred import Tensor, torch
from ganrecipe.errors import UsageError


class Backend(NamedTuple):
    device: "torch.device"
    dtype: "torch.dtype"
    elements: int  # in a tile of the size that the device works on best

    @staticmethod
    def choose(device: str | None = None, draft: bool = False) -> "Backend":
        """The named device, or else the best one here."""
        present = _devices()
        name = device or present[0]
        if name not in present:
            raise UsageError(f"There is no device '{name}' here. Use one of: {', '.join(present)}.")
        chosen = torch.device(name)
        dtype = _draft_type(chosen) if draft else torch.float32
        return Backend(chosen, dtype, _tile_bytes(chosen) // dtype.itemsize)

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
        except torch.OutOfMemoryError:
            raise MemoryError from None
        finally:
            settings.fp32_precision = before


def _devices() -> list[str]:
    """The devices of this machine, best first."""
    cuda = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    apple = ["mps"] if torch.backends.mps.is_available() else []
    return [*(["cuda", *cuda] if cuda else []), *apple, "cpu"]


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
        native = torch.cpu._is_avx512_bf16_supported()
    else:
        native = device.type == "mps" or torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32
