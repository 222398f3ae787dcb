"""The pixels of a render in progress, kept on disk beside its output so that it can resume."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from ganrecipe.engine.drawing import Pixels
from ganrecipe.errors import GanrecipeError
from ganrecipe.geometry import Box
from ganrecipe.memory import show_bytes
from ganrecipe.progress import tell


@contextmanager
def workspace(output: Path) -> Iterator[Path]:
    """A hidden folder that only this render uses. It stays if the render is cut short."""
    from filelock import FileLock, Timeout

    target = output.resolve()  # through a link, because a file is only renamed within one disk
    folder = target.with_name(f".{target.name}.partial")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise GanrecipeError(
            f"Another render is writing {output}. Wait for it, or choose another file with -o."
        ) from None
    with ExitStack() as after_the_lock, lock:
        try:
            yield folder
        except KeyboardInterrupt:
            tell(f"\nThe same command will resume {output}.")
            raise
        except Exception:
            if not any(path.stat().st_size for path in folder.rglob("*.journal")):
                _remove(folder, after_the_lock)
            raise
        _remove(folder, after_the_lock)


def _remove(folder: Path, later: ExitStack) -> None:
    """Windows cannot delete the lock's file while it is held, so there the rest has to wait."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        later.callback(shutil.rmtree, folder, ignore_errors=True)


def forget_other_work(folder: Path, keys: set[str]) -> None:
    """Work is named by the key of all that it depends on, so no other render's is ever resumed."""
    for path in folder.iterdir():
        if path.name != "lock" and path.stem not in keys:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def check_space(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise GanrecipeError(
            f"This render needs up to {show_bytes(needed)} on the disk of {folder.parent}, which"
            f" has {free // 10**6}MB free. Make room, or write to another disk with -o."
        )


class PartialPicture:
    """Raw rows of pixels for `box`, and a journal of the blocks written, each with its checksum.

    The checksums make it safe to resume after a crash that lost some of the writes.
    """

    def __init__(self, stem: Path, box: Box, bits: int, channels: int = 3) -> None:
        self.pixels, self.journal = stem.with_suffix(".pixels"), stem.with_suffix(".journal")
        self.box, self.pixel_bytes = box, channels * bits // 8

    def missing(self, blocks: list[Box]) -> list[Box]:
        if not (self.journal.exists() and self.pixels.exists()):
            return blocks
        entries = self.journal.read_text(encoding="ascii", errors="replace").splitlines()
        sums = {name: checksum for name, _, checksum in (line.partition("=") for line in entries)}
        return [
            block
            for block in blocks
            if _name(block) not in sums or sums[_name(block)] != str(zlib.crc32(self._read(block)))
        ]

    def write(self, block: Box, pixels: Pixels) -> None:
        self.pixels.touch()
        with self.pixels.open("rb+") as file:
            for offset, row in zip(self._offsets(block), pixels, strict=True):
                file.seek(offset)
                file.write(row.data)
        with self.journal.open("a", encoding="ascii") as journal:
            journal.write(f"\n{_name(block)}={zlib.crc32(pixels.data)}")

    def whole(self) -> Pixels:
        """For RGB in 8 bits."""
        return np.fromfile(self.pixels, np.uint8).reshape(*self.box.size[1:], 3)

    def _read(self, block: Box) -> bytes:
        rows = []
        with self.pixels.open("rb", buffering=0) as file:
            for offset in self._offsets(block):
                file.seek(offset)
                rows.append(file.read(block.x.length * self.pixel_bytes))
        return b"".join(rows)

    def _offsets(self, block: Box) -> range:
        stride = self.box.x.length * self.pixel_bytes
        start = (block.y.start - self.box.y.start) * stride
        start += (block.x.start - self.box.x.start) * self.pixel_bytes
        return range(start, start + block.y.length * stride, stride)


def _name(block: Box) -> str:
    return f"{block.x.start},{block.y.start}"
