"""How plainly the borders between cells show, on grids of random scenes."""

import numpy as np

import ganrecipe

ROWS, COLUMNS = 3, 4
_SMALL = 8  # pixels a cell, at which a seam is measured


def grid(hack, seed, layer=1):
    cells = {"rows": ROWS, "columns": COLUMNS, "cell": "random"}
    recipe = {"model": "vista-128", "seed": seed, "grid": cells, "hacks": {layer: [hack]}}
    return np.asarray(ganrecipe.render(recipe), float)


def steps(picture):
    """The mean step from each column to the next, and from each row to the next."""
    return [np.abs(np.diff(picture, axis=axis)).mean(axis=(1 - axis, 2)) for axis in (1, 0)]


def seams(picture):
    """Between columns and between rows: the mean step across the borders, over that everywhere."""
    side = len(picture) // ROWS // _SMALL
    small = picture.reshape(ROWS * _SMALL, side, COLUMNS * _SMALL, side, 3).mean(axis=(1, 3))
    return [step[_SMALL - 1 :: _SMALL].mean() / step.mean() for step in steps(small)]


def detail(picture):
    """The same ratio at full size, within a fifth of a cell of them. A washed-out band is low."""
    cell, ratios = len(picture) // ROWS, []
    for step in steps(picture):
        at = (np.arange(len(step)) + 1) / cell
        is_near = (np.abs(at - at.round()) < 0.2) & (at > 0.5) & (at < at[-1] - 0.5)
        ratios.append(step[is_near].mean() / step.mean())
    return ratios


def fusing(seeds=range(5000, 5040)):
    print(f"\nvista-128, {len(seeds)} grids of {COLUMNS}×{ROWS}: between columns, and between rows")
    for hack, layer in ("pack", 1), ("fuse", 1), ("fuse", -1), ("fuse", 4):
        pictures = [grid(hack, seed, layer) for seed in seeds]
        found, fine = np.array([seams(p) for p in pictures]), [detail(p) for p in pictures]
        parts = {"seams": found.mean(0), "worst grid": found.max(0), "detail": np.mean(fine, 0)}
        figures = ", ".join(f"{name} {a:.2f} and {b:.2f}" for name, (a, b) in parts.items())
        contrast = np.mean([picture.std() for picture in pictures])
        print(f"  {hack} at layer {layer:2}: {figures}, contrast {contrast:.1f}", flush=True)
