"""The one set of options that every way of rendering takes."""

from dataclasses import dataclass

Region = tuple[int, int, int, int]  # left, top, width and height, in pixels


@dataclass(frozen=True)
class Options:
    """How to draw, as opposed to what."""

    region: Region | None = None
    memory: int | None = None  # bytes, for the whole process
    device: str | None = None
    draft: bool = False
    cluster: str | None = None  # a dask scheduler's address, or "local"
