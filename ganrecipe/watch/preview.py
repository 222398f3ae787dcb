"""One preview: a frame of one version of the recipe, which fills in tile by tile."""

import io
import time
import uuid
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from ganrecipe.engine.drawing import Pixels
from ganrecipe.plan.plan import Plan
from ganrecipe.watch.facts import Json, about_plan
from ganrecipe.watch.proofs import PreviewRegion

_THUMBNAIL = 160  # pixels along the longer side


class PreviewBlock(NamedTuple):
    left: int
    top: int
    pixels: Pixels

    def bitmap(self) -> bytes:
        return _bitmap(Image.fromarray(self.pixels))


class Preview:
    """The renderer only ever appends to `tiles`, so the server may read them as they come."""

    def __init__(
        self,
        plan: Plan,
        texts: dict[Path, str],
        regions: list[PreviewRegion],
        version: int,
        frame: int,
    ) -> None:
        self.id = uuid.uuid4().hex  # unlike those of an earlier run, whose page may still be open
        self.regions, self.version, self.frame = regions, version, frame
        self.facts = about_plan(plan, texts, regions)
        self.width = max(region.left + region.bounds[2] for region in regions)
        self.height = max(region.top + region.bounds[3] for region in regions)
        self.tiles: list[PreviewBlock] = []
        self.finished: dict[PreviewRegion, list[PreviewBlock]] = {}
        self.started = time.time()
        self.seconds = 0.0  # that it took to draw

    @property
    def weight(self) -> int:
        """Roughly its bytes."""
        return 3 * self.width * self.height + len(repr(self.facts))

    def summary(self) -> Json:
        return {
            "id": self.id,
            "version": self.version,
            "frame": self.frame,
            "started": self.started,
            "seconds": self.seconds,
            "size": [self.width, self.height],
            "tiles": [[tile.left, tile.top] for tile in self.tiles],
        }

    def thumbnail(self) -> bytes:
        image = Image.new("RGB", (self.width, self.height))
        for left, top, pixels in self.tiles:
            image.paste(Image.fromarray(pixels), (left, top))
        image.thumbnail((_THUMBNAIL, _THUMBNAIL))
        return _bitmap(image)


def _bitmap(image: Image.Image) -> bytes:
    """As BMP: compressing would take longer than sending it over loopback."""
    file = io.BytesIO()
    image.save(file, "bmp")
    return file.getvalue()
