"""Keeps the process's resident memory near what it really uses."""

import ctypes
import platform

from ganrecipe.kernels import pool

_HEADROOM = 110 * 10**6  # what one task may add
_GROWTH = 60 * 10**6  # between two trims, so that a process that is simply large is not slowed
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's options


class Trimmer:
    """Hands freed memory back when the process nears `limit` bytes, and no sooner.

    glibc keeps hundreds of megabytes of holes between torch's aligned blocks. Taking pages again
    after they are handed back is slow, so that is put off for as long as the limit allows.
    """

    def __init__(self, limit: int, is_strict: bool) -> None:
        import psutil

        self.process = psutil.Process()
        self.floor = limit - _HEADROOM
        if not is_strict:  # a notebook may hold a great deal besides
            self.floor = max(self.floor, self.process.memory_info().rss + 2 * _GROWTH)
        self.ceiling = self.floor

    def check(self) -> None:
        if self.process.memory_info().rss > self.ceiling:
            trim()
            self.ceiling = max(self.floor, self.process.memory_info().rss + _GROWTH)


def trim() -> None:
    pool.release()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def leave_trimming_to_us() -> None:
    """dask has glibc hand back every freed block at once, which halves the speed of drawing."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in (_TRIM_THRESHOLD, 64 << 20), (_MMAP_THRESHOLD, 32 << 20):
            ctypes.CDLL(None).mallopt(option, size)  # as far as glibc would raise them itself
