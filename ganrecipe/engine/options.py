"""The one set of options that every way of rendering takes."""

from dataclasses import dataclass

Region = tuple[int | str, ...]  # left, top, width and height, in pixels or as text such as 10mm


@dataclass(frozen=True)
class Options:
    """How to draw, as opposed to what."""

    region: Region | None = None
    overview: int | None = None  # the longer side of an approximate picture of the whole
    memory: int | None = None  # bytes, for the whole process
    device: str | None = None
    draft: bool = False
    cluster: str | None = None  # a dask scheduler's address, or "local"
