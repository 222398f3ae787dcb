"""Golden images: proof that a recipe still draws the picture that it drew."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ganrecipe import files
from ganrecipe.engine.drawing import Drawing, Options, Pixels
from ganrecipe.errors import GanrecipeError
from ganrecipe.geometry import Box
from ganrecipe.output.fingerprint import digest
from ganrecipe.output.painter import Painter, into_array
from ganrecipe.output.provenance import self_contained
from ganrecipe.plan.load import Work
from ganrecipe.plan.plan import Plan

# In grey levels. Another processor's rounding moves some pixels by one, and a few on pocket's
# sharpest edges by three. A change moves many, or some by a lot.
WORST, MEAN = 6, 0.02

# What follows is the golden image's format: changing it would fail every stored one.
_OVERVIEW, _CROP = 192, 64  # pixels a side
_CROPS_AT = (0.5, 0.5), (0.2, 0.75), (0.8, 0.3)
_MURAL = 2048 * 2048  # pixels of canvas beyond which there are only crops, and larger ones


class Lock(BaseModel):
    """What a golden image was drawn from."""

    format: int = 1
    recipe: str  # a hash of its values, genomes and masks
    weights: str
    size: tuple[int, int]
    versions: dict[str, str]


class Verdict(NamedTuple):
    passed: bool
    message: str


class Edition:
    """A recipe, and the golden image and lock file in the folder `golden` beside it."""

    def __init__(self, work: Work, recipe: Path, device: str | None = None) -> None:
        self.name, self.device = recipe.stem, device
        self.image = recipe.parent / "golden" / f"{recipe.stem}.png"
        self.lock_file = self.image.with_suffix(".json")
        frames = sorted({work.frames * third // 3 for third in range(3)})
        self.plans = [work.plan(frame) for frame in frames]
        # Without the model's name, since the same weights may go by another.
        values = [(v | {"model": None}, masks) for v, masks in map(self_contained, self.plans)]
        self.lock = Lock(
            recipe=digest(values, work.document.animation and dict(work.document.animation)),
            weights=self.plans[0].model.weights.file.sha256,
            size=(self.plans[0].box.x.length, self.plans[0].box.y.length),
            versions={name: version(name) for name in ("ganrecipe", "torch")},
        )

    def update(self) -> Verdict:
        """Files that still match are left alone, so that git sees no change."""
        sample, stored = self._sample(), self._stored()
        if stored and stored[0].size == self.lock.size and _gap(stored[1], sample) is None:
            if not self._causes(stored[0]):
                return Verdict(True, "unchanged")
        else:
            _save(sample, self.image)
        files.write_text(self.lock_file, self.lock.model_dump_json(indent=2) + "\n")
        return Verdict(True, "recorded")

    def verify(self, folder: Path) -> Verdict:
        """A failure leaves a picture of before, after and their difference in `folder`."""
        stored = self._stored()
        if stored is None:
            return Verdict(False, f"{self.image} or {self.lock_file.name} is missing or damaged")
        (lock, before), after = stored, self._sample()
        causes, gap = self._causes(lock), _gap(before, after)
        if lock.size != self.lock.size:
            gap = "its size was {}×{}".format(*lock.size)
        if gap is None and not (causes and _is_mural(self.plans[0])):
            return Verdict(True, f"ok, though {' and '.join(causes)} changed" if causes else "ok")
        was, now = (", ".join(map(" ".join, each.versions.items())) for each in (lock, self.lock))
        cause = " and ".join(causes) or f"the renderer (it was {was}, and is {now})"
        comparison = folder / f"{self.name}.png"
        _save(_compared(before, after), comparison)
        gap = gap or "a few crops cannot vouch for the rest"
        return Verdict(False, f"{cause} changed: {gap}. See {comparison}")

    def _causes(self, lock: Lock) -> list[str]:
        parts = "recipe", "weights"
        return [f"the {part}" for part in parts if getattr(lock, part) != getattr(self.lock, part)]

    def _stored(self) -> tuple[Lock, Pixels] | None:
        from PIL import Image

        try:
            with Image.open(self.image, formats=["PNG"]) as image:
                lock = Lock.model_validate(json.loads(self.lock_file.read_bytes()))
                pixels = np.asarray(image.convert("RGB"))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return None
        if lock.format != self.lock.format:
            raise GanrecipeError(f"{self.lock_file} is from a later ganrecipe. Upgrade to read it.")
        return lock, pixels

    def _sample(self) -> Pixels:
        return _joined([self._summary(plan) for plan in self.plans], axis=0)

    def _summary(self, plan: Plan) -> Pixels:
        """The whole picture in small, and some of it at full detail."""
        if _is_mural(plan):
            return _joined([self._draw(plan, at) for at in _crops(plan.box, 2 * _CROP)], axis=1)
        picture = self._draw(plan, None)
        crops = [picture[y : y + h, x : x + w] for x, y, w, h in _crops(plan.box, _CROP)]
        return _joined([_reduced(picture), _joined(crops, axis=0)], axis=1)

    def _draw(self, plan: Plan, region: tuple[int, int, int, int] | None) -> Pixels:
        options, finished = Options(region, device=self.device), list[Pixels]()
        Painter(options).paint(
            [into_array(Drawing(plan, options), finished.append)], lambda _: None
        )
        return finished[0]


def _is_mural(plan: Plan) -> bool:
    return max(step.stage.shape.box.area for step in plan.steps) > _MURAL


def _crops(box: Box, side: int) -> list[tuple[int, int, int, int]]:
    _, height, width = box.size
    w, h = min(side, width), min(side, height)
    return [(int(x * (width - w)), int(y * (height - h)), w, h) for x, y in _CROPS_AT]


def _reduced(picture: Pixels) -> Pixels:
    """Means of squares, worked out here so that no library's release can change them."""
    side = -(-max(picture.shape) // _OVERVIEW)
    padded = np.pad(
        picture, [(0, -length % side) for length in picture.shape[:2]] + [(0, 0)], "edge"
    )
    squares = padded.reshape(len(padded) // side, side, -1, side, 3)
    return squares.mean(axis=(1, 3)).round().astype(np.uint8)


def _joined(parts: list[Pixels], axis: int) -> Pixels:
    """Side by side or one under another, with black where they fall short."""
    size = np.max([part.shape for part in parts], axis=0)
    gaps = [[(0, 0 if d == axis else size[d] - part.shape[d]) for d in range(3)] for part in parts]
    return np.concatenate(list(map(np.pad, parts, gaps)), axis=axis)


def _gap(before: Pixels, after: Pixels) -> str | None:
    if before.shape != after.shape:
        return "its shape is different"
    levels = np.abs(before.astype(int) - after)
    if levels.max() <= WORST and levels.mean() <= MEAN:
        return None
    return f"pixels differ by up to {levels.max()} levels, and by {levels.mean():.2f} on average"


def _compared(before: Pixels, after: Pixels) -> Pixels:
    """Before, after, and the difference at 16 times its strength."""
    height, width, _ = np.minimum(before.shape, after.shape)
    levels = np.abs(before[:height, :width].astype(int) - after[:height, :width])
    return _joined([before, after, (16 * levels).clip(0, 255).astype(np.uint8)], axis=1)


def _save(pixels: Pixels, path: Path) -> None:
    from PIL import Image

    with files.replacing(path) as draft:
        Image.fromarray(pixels).save(draft, "PNG", optimize=True)
