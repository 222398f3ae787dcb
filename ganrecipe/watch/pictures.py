"""What has been drawn, and is kept for the page to fetch."""

import io
from collections import OrderedDict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from PIL import Image

from ganrecipe.engine.drawing import Drawing, Pixels, region_of
from ganrecipe.geometry import Box
from ganrecipe.watch.murals import Bounds

_THUMBNAIL = 320  # pixels along the longer side
_REEL = 96 * 10**6  # bytes
_FRAME = 1280 * 720  # pixels, of which a browser decodes 60 frames a second
_JPEG = 0.4  # bytes for each pixel, at the quality below; most pictures take less
_QUALITY = 90


class PreviewBlock(NamedTuple):
    left: int
    top: int
    pixels: Pixels


class Preview:
    """A picture that fills in. Blocks are only ever appended, so they may be read as they come."""

    def __init__(self, name: str, bounds: Bounds) -> None:
        self.name, self.bounds = name, bounds
        self.blocks: list[PreviewBlock] = []
        self.area = self._area_left = bounds[2] * bounds[3]
        self.seconds = 0.0  # that it has taken

    @property
    def weight(self) -> int:
        return 3 * self.area

    @property
    def is_finished(self) -> bool:
        return not self._area_left

    def missing(self, drawing: Drawing) -> list[Box]:
        x, y, _, _ = self.bounds
        drawn = {(x + block.left, y + block.top) for block in self.blocks}
        blocks = drawing.scheduler.blocks(region_of(drawing.plan, self.bounds))
        return [box for box in blocks if (box.x.start, box.y.start) not in drawn]

    def add(self, box: Box, pixels: Pixels) -> None:
        x, y, _, _ = self.bounds
        self.blocks.append(PreviewBlock(box.x.start - x, box.y.start - y, pixels))
        self._area_left -= box.area

    def part(self, number: int) -> tuple[bytes, str] | None:
        """As BMP: compressing would take longer than sending it over loopback."""
        if number >= len(self.blocks):
            return None
        return _encoded(Image.fromarray(self.blocks[number].pixels), "bmp"), "image/bmp"

    def image(self) -> Image.Image:
        image = Image.new("RGB", self.bounds[2:])
        for left, top, pixels in self.blocks:
            image.paste(Image.fromarray(pixels), (left, top))
        return image

    def thumbnail(self) -> bytes:
        image = self.image()
        image.thumbnail((_THUMBNAIL, _THUMBNAIL))
        return _encoded(image, "bmp")


class Reel:
    """An animation's frames for playing: compressed, and reduced until all of them fit."""

    def __init__(self, name: str, length: int) -> None:
        self.name, self.length = name, length
        self.frames: dict[int, bytes] = {}
        self.weight = 0
        # Frame 0, and then those that the highest powers of two divide.
        self._order = sorted(range(length), key=lambda frame: -(frame & -frame or length))

    @property
    def next(self) -> int | None:
        """The frame to draw now, so that the film is always covered evenly."""
        is_full = len(self.frames) == self.length or self.weight > _REEL
        return None if is_full else self._order[len(self.frames)]

    def add(self, frame: int, image: Image.Image) -> None:
        scale = (min(_FRAME, _REEL / self.length / _JPEG) / (image.width * image.height)) ** 0.5
        image.thumbnail((max(1, image.width * scale), max(1, image.height * scale)))
        self.frames[frame] = _encoded(image, "jpeg", quality=_QUALITY)
        self.weight += len(self.frames[frame])

    def ready(self) -> str:
        """A bit for each frame, in hexadecimal."""
        bits = np.zeros(self.length, bool)
        bits[self._order[: len(self.frames)]] = True
        return np.packbits(bits).tobytes().hex()

    def part(self, number: int) -> tuple[bytes, str] | None:
        return (self.frames[number], "image/jpeg") if number in self.frames else None


class Previews:
    """Previews and reels by name, within `capacity` bytes. Only the previewer changes it."""

    def __init__(self, capacity: int = 256 * 10**6) -> None:
        self.capacity = capacity
        self.items: OrderedDict[str, Preview | Reel] = OrderedDict()

    def finished(self, name: str) -> Preview | None:
        found = self._use(name)
        return found if isinstance(found, Preview) and found.is_finished else None

    def preview(self, name: str, bounds: Bounds) -> Preview:
        """The one of that name, or else an empty one."""
        if not isinstance(found := self._use(name), Preview):
            found = self.items[name] = Preview(name, bounds)
        return found

    def reel(self, name: str, length: int) -> Reel:
        if not isinstance(found := self._use(name), Reel):
            found = self.items[name] = Reel(name, length)
        return found

    def _use(self, name: str) -> Preview | Reel | None:
        if name in self.items:
            self.items.move_to_end(name)
        return self.items.get(name)

    def trim(self, needed: Collection[str], valued: Collection[str]) -> None:
        """Those that were used longest ago go first, the valued last, and the needed never."""
        excess = sum(item.weight for item in self.items.values()) - self.capacity
        older = list(self.items)[:-1]  # the newest is being drawn
        for name in sorted(older, key=valued.__contains__) if excess > 0 else []:
            if excess > 0 and name not in needed:
                excess -= self.items.pop(name).weight


def _encoded(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
