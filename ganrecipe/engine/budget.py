"""How a render's memory is shared out. The constants are measured, as resident memory on Linux."""

import math
import re
from typing import NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.errors import UsageError, quoted
from ganrecipe.kernels.backend import Backend

DEFAULT = 1400 * 10**6

_PROCESS = 560 * 10**6  # Python, torch, libvips, compiled kernels, Winograd's filters, a schedule
_CUDA_LIBRARIES = 300 * 10**6  # which a CUDA build of torch maps even to use the processor
_FRAGMENTATION = 1.3  # resident bytes for each byte of tile
_UNITS = {"m": 10**6, "mb": 10**6, "mib": 2**20, "g": 10**9, "gb": 10**9, "gib": 2**30}


class Budget(NamedTuple):
    fixed: int  # bytes that are used whatever the tiles hold
    per_element: float

    @staticmethod
    def of(parameters: int, backend: Backend) -> "Budget":
        process = _PROCESS + (_CUDA_LIBRARIES if torch.version.cuda else 0)
        return Budget(process + 4 * parameters, _FRAGMENTATION * backend.dtype.itemsize)

    def memory(self, elements: int) -> int:
        return self.fixed + math.ceil(elements * self.per_element)

    def room(self, memory: int) -> int:
        """The elements that tiles may hold at once."""
        return int((memory - self.fixed) / self.per_element)


def parse_memory(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) *([a-z]+)", text.strip().lower())
    if not match or match[2] not in _UNITS:
        raise UsageError(f"{quoted(text)} is not an amount of memory. Write 800MB or 1.5GB.")
    return int(float(match[1]) * _UNITS[match[2]])


def show_bytes(count: float) -> str:
    """Rounded up, so that an amount shown as enough is enough."""
    if count < 990 * 10**6:
        return f"{math.ceil(count / 10**7) * 10}MB"
    return f"{math.ceil(count / 10**8) / 10}GB"
