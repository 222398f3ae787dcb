"""Memory for tiles, which is used again when they are dropped.

Left to malloc, tiles of slightly different sizes riddle the heap with holes until it is three
times what is in use, and each fresh page costs a fault. A GPU's allocator has a pool of its own.
"""

import math
import mmap
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress

from ganrecipe.deferred import Tensor, torch
from ganrecipe.kernels.gradients import is_recording

_UNIT = 1 << 16  # bytes; malloc does well enough below this
_ARENA = 1024  # units

_arenas: list["_Arena"] = []
_lock = threading.Lock()


class _Arena:
    def __init__(self, units: int) -> None:
        self.memory = mmap.mmap(-1, units * _UNIT, access=mmap.ACCESS_COPY)
        self.taken = bytearray(units)  # a flag for each unit
        if sys.platform == "linux":
            with suppress(OSError):  # some kernels are built without huge pages
                self.memory.madvise(mmap.MADV_HUGEPAGE)

    def lease(self, units: int) -> memoryview | None:
        """The first gap that is long enough. It is taken for as long as the view lives."""
        start = self.taken.find(bytes(units))
        if start < 0:
            return None
        part = slice(start, start + units)
        self.taken[part] = b"\1" * units
        view = memoryview(self.memory)[start * _UNIT : part.stop * _UNIT]
        weakref.finalize(view, self.taken.__setitem__, part, bytes(units))
        return view


def empty(size: Sequence[int], like: Tensor) -> Tensor:
    """An uninitialised tensor, of the type and device of `like`."""
    count = math.prod(size)
    units = math.ceil(count * like.itemsize / _UNIT)
    if units <= 1 or not like.is_cpu or is_recording.get():
        return like.new_empty(size)
    with _lock:
        view = next(filter(None, (arena.lease(units) for arena in _arenas)), None)
        if view is None:
            _arenas.append(_Arena(max(units, _ARENA)))
            view = _arenas[-1].lease(units)
    return torch.frombuffer(view, dtype=like.dtype, count=count).view(size)


def copy(tile: Tensor) -> Tensor:
    return empty(tile.shape, tile).copy_(tile)


def dense(tile: Tensor) -> Tensor:
    return tile if tile.is_contiguous() else copy(tile)


def rows(tile: Tensor, index: Tensor) -> Tensor:
    """The positions of `tile` that `index` counts, as [*index.shape, channels]."""
    out = empty((*index.shape, tile.shape[-1]), like=tile)
    torch.index_select(dense(tile).flatten(0, -2), 0, index.flatten(), out=out.flatten(0, -2))
    return out


def release() -> None:
    """Give back to the system what is not in use."""
    with _lock:
        _arenas[:] = [arena for arena in _arenas if any(arena.taken)]
