"""Groups a layer's channels by where they fire, and shows what each group draws."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ganrecipe.engine.drawing import Pixels, opaque
from ganrecipe.engine.execute import whole_map
from ganrecipe.errors import UsageError
from ganrecipe.geometry import Floats, Ints
from ganrecipe.kernels.backend import Backend
from ganrecipe.loading.work import Work
from ganrecipe.maps.layout import Packed
from ganrecipe.maps.resample import resized
from ganrecipe.plan.plan import Plan
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.sheets import SheetFile

_POSITIONS = 96  # along the longer side of the map on which channels are compared
_SILENT = 1e-4  # of the liveliest channel's deviation, below which one belongs to no group


def draw_channels(
    work: Work, layer: int, count: int, size: int, path: Path, renderer: Renderer, force: bool
) -> list[str]:
    """Writes the sheet, and gives each group's `channels:` value."""
    work = work.changed({"output": {}})  # so that the picture covers the same ground as the map
    plan, sheet = work.plan(), SheetFile(path, renderer, force)
    maps = _features(plan, layer, Backend.choose(renderer.options.device))
    picture = opaque(renderer.pixels(plan.reduced(size)))
    chain = (plan.loaded.values.get("hacks") or {}).get(str(layer)) or []
    pictures, labels, values = list[Plan | Pixels](), [], []
    for number, (channels, activity) in enumerate(grouped(maps, count), 1):
        ranges = list(_as_ranges(channels.tolist()))
        ablated = work.changed({f"hacks.{layer}": [*chain, {"ablate": {"channels": ranges}}]})
        values.append(f"channels: [{', '.join(ranges)}]")
        pictures += [_lit(picture, activity), ablated.plan().reduced(size)]
        labels += [[f"{number}. {values[-1]}"], [f"Without group {number}"]]
    sheet.write(pictures, labels, 4)
    return values


def _features(plan: Plan, layer: int, backend: Backend) -> Floats:
    """[height, width, channels], after the layer's hacks."""
    stages = [step.stage for step in plan.steps if step.layer == layer]
    if not stages:
        last = max(plan.model.architecture.layers())
        raise UsageError(f"{plan.model.name} has no layer {layer}. They run from -1 to {last}.")
    stage = Packed(stages[-1], plan.loaded.grid) if stages[-1].shape.maps > 1 else stages[-1]
    _, *sides = stage.shape.box.size
    height, width = (max(1, round(side * min(1, _POSITIONS / max(sides)))) for side in sides)
    return whole_map(resized(stage, height, width, "lanczos"), backend)[0].cpu().numpy()


def grouped(maps: Floats, count: int) -> list[tuple[Ints, Floats]]:
    """Channels whose maps are alike, by Ward's method, each with the mean of those maps."""
    from scipy.cluster.hierarchy import fcluster, linkage

    deviations = maps.std(axis=(0, 1))
    lively = np.flatnonzero(deviations > _SILENT * deviations.max())
    if len(lively) < 2:
        raise UsageError("The features of this layer are the same everywhere. Try another.")
    standard = (maps - maps.mean(axis=(0, 1)))[..., lively] / deviations[lively]
    numbers = fcluster(linkage(standard.reshape(-1, len(lively)).T, "ward"), count, "maxclust")
    return [(lively[numbers == n], standard[..., numbers == n].mean(2)) for n in np.unique(numbers)]


def _as_ranges(channels: list[int]) -> Iterator[str]:
    for _, run in itertools.groupby(enumerate(channels), lambda pair: pair[1] - pair[0]):
        first, *others = (channel for _, channel in run)
        yield f"{first}..{others[-1]}" if others else str(first)


def _lit(picture: Pixels, activity: Floats) -> Pixels:
    """The picture in dark grey, and in bright yellow where the activity is high."""
    from PIL import Image

    share = np.clip(activity / np.quantile(activity, 0.98).clip(1e-6), 0, 1).astype(np.float32)
    size = picture.shape[1], len(picture)
    share = np.asarray(Image.fromarray(share).resize(size, Image.Resampling.BILINEAR))[..., None]
    grey = picture.mean(axis=2, keepdims=True)
    lit = (0.6 + 0.4 * grey / 255) * np.array([255, 210, 40])
    return (0.45 * grey * (1 - share) + lit * share).astype(np.uint8)
