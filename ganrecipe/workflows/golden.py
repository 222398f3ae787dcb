"""A golden image: a small sample of a recipe's pixels, and how two of them are compared."""

import numpy as np

from ganrecipe.engine.drawing import Pixels, opaque
from ganrecipe.geometry import Box
from ganrecipe.loading.work import Work
from ganrecipe.plan.plan import Plan
from ganrecipe.render.renderer import Renderer

# In grey levels. Another processor's rounding moves some pixels by one, and a few on pocket's
# sharpest edges by three. A change moves many, or some by a lot.
WORST, MEAN = 6, 0.02

# What follows is the golden image's format: changing it would fail every stored one.
_OVERVIEW, _CROP = 192, 64  # pixels a side
_CROPS_AT = (0.5, 0.5), (0.2, 0.75), (0.8, 0.3)
_MURAL = 2048 * 2048  # pixels of canvas beyond which there are only crops, and larger ones


def sampled_frames(work: Work) -> list[int]:
    return sorted({work.frames * third // 3 for third in range(3)})


def sample(work: Work, renderer: Renderer) -> Pixels:
    return _joined([_summary(work.plan(n), renderer) for n in sampled_frames(work)], axis=0)


def _summary(plan: Plan, renderer: Renderer) -> Pixels:
    """The whole picture in small, and some of it at full detail."""
    if _is_mural(plan):
        crops_at = _crops(plan.box, 2 * _CROP)
        return _joined([opaque(renderer.pixels(plan, at)) for at in crops_at], axis=1)
    picture = opaque(renderer.pixels(plan))
    crops = [picture[y : y + h, x : x + w] for x, y, w, h in _crops(plan.box, _CROP)]
    return _joined([_reduced(picture), _joined(crops, axis=0)], axis=1)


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


def gap(before: Pixels, after: Pixels) -> str | None:
    if before.shape != after.shape:
        return "its shape is different"
    levels = np.abs(before.astype(int) - after)
    if levels.max() <= WORST and levels.mean() <= MEAN:
        return None
    return f"pixels differ by up to {levels.max()} levels, and by {levels.mean():.2f} on average"


def compared(before: Pixels, after: Pixels) -> Pixels:
    """Before, after, and the difference at 16 times its strength."""
    height, width, _ = np.minimum(before.shape, after.shape)
    levels = np.abs(before[:height, :width].astype(int) - after[:height, :width])
    return _joined([before, after, (16 * levels).clip(0, 255).astype(np.uint8)], axis=1)
