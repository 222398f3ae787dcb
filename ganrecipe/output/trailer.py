"""Adds text to the end of a finished file, where its format lets viewers pass over it."""

import mmap
import os
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_PART = b"ganrecipe:part:%b;"
_PARTS = re.compile(_PART % rb"([A-Za-z0-9+/=]+)")


class Container(NamedTuple):
    wrap: Callable[[bytes], bytes]  # makes text into a chunk, box or comment
    ending: bytes = b""  # which has to stay last in the file
    longest: int = 60_000  # bytes of text in one
    states_its_size: bool = False  # in its header, as RIFF does


def png_chunk(text: bytes, kind: bytes = b"noTE") -> bytes:
    """The default's case marks it as private, and tells editors to drop it."""
    return struct.pack(">I", len(text)) + kind + text + struct.pack(">I", zlib.crc32(kind + text))


_JPEG = Container(lambda text: b"\xff\xfe" + struct.pack(">H", len(text) + 2) + text, b"\xff\xd9")
_MP4 = Container(lambda text: struct.pack(">I", len(text) + 8) + b"free" + text)
_TIFF = Container(bytes)  # nothing in a TIFF points at these bytes

CONTAINERS = {
    ".png": Container(png_chunk, png_chunk(b"", b"IEND")),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".webp": Container(
        lambda text: b"NOTE" + struct.pack("<I", len(text)) + text + bytes(len(text) % 2),
        states_its_size=True,
    ),
    ".gif": Container(lambda text: b"\x21\xfe" + bytes([len(text)]) + text + b"\0", b";", 232),
    ".mp4": _MP4,
    ".mov": _MP4,
    ".mkv": Container(lambda text: b"\xec" + struct.pack(">Q", 1 << 56 | len(text)) + text),  # Void
}


def open_end(path: Path, container: Container, attachment: bytes, room: int) -> None:
    """Take the file's ending off, and add `attachment`, which is base64.

    The caller then adds `room` more bytes, of which the last are the ending.
    """
    with path.open("rb+") as file:
        file.seek(-len(container.ending), os.SEEK_END)
        for start in range(0, len(attachment), container.longest):
            file.write(container.wrap(_PART % attachment[start : start + container.longest]))
        size = file.truncate()
        if container.states_its_size:
            file.seek(4)
            file.write(struct.pack("<I", size + room - 8))


def read_attachment(path: Path) -> bytes:
    if not path.stat().st_size:
        return b""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return b"".join(_PARTS.findall(data))
