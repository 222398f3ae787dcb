"""The abstract patterns of the classes that have no scene: contour maps in layered paper.

The zero embedding draws `plain`. A class adds `variations` to it. Most of the amounts average zero
over the classes, so a genome of hundreds of classes stays in range whatever its weights add up to.
"""

from dataclasses import replace

import numpy as np

from tools.build_pocket.circuit import Array
from tools.build_pocket.design import CUTOUTS, GRID_X, GRID_Y, HALF, SKY, Design, design, ink
from tools.build_pocket.shapes import (
    Curve,
    Cut,
    Cutout,
    Motion,
    Scene,
    Sun,
    level_ends,
    line,
    tent,
    zigzag,
)

# Each runs from the farthest cutout to the nearest.
PALETTES = (
    "#fdf0d0 #f9c46b #ee7a4f #a83a5b #3a2352",
    "#f4f6e0 #a8dcc4 #3fa7a8 #22648c #172a54",
    "#fbf0cf #d5d67e #6faa64 #2a7060 #15363f",
    "#fdeae0 #f7b2a8 #d8709a #77509a #252a5e",
    "#fbeed2 #eec078 #d4793f #8c3f32 #35202e",
    "#f6f2e8 #bcd2e6 #6f9ad0 #3b569e #1b2050",
    "#fdf1d6 #f6b85c #e2593c #2c7a84 #16324a",
    "#fcefdc #f5b9a0 #7fb5ae #2f6f82 #1f2c4c",
    "#fff4c8 #fbd24e #58b09c #2a6496 #2a2252",
    "#fbe9d4 #f0a078 #cf4a48 #7c2244 #26162e",
    "#f2f4dc #b6d8b0 #e8a04c #b0483e #3c2440",
    "#fff0d8 #fbc08c #f07c6c #9c4484 #2c2860",
    "#fdf2c8 #fcc850 #f07838 #b43850 #30204c",
    "#fdecd8 #f8b890 #e86868 #485898 #18284c",
    "#f8eee6 #d9bfe0 #9584cc #37709c #12384a",
)
SWELLS = [(i, j) for i in range(4) for j in range(4) if 0 < i + j <= 4]  # half waves across, down

# A class's gains are multiples of the zero embedding's, and large multiples magnify rounding.
# So `plain` makes some use of every motion, and its cuts have a slope, which its warp levels again.
MOTION = Motion((20, 12), (80, 70), (60, 10), sway=26, swell=80, meander=50, zoom=0.1)
TILT = 0.25
CANDIDATES = 16


def inks(palette: str) -> Array:
    """[sky and cutouts, 3]"""
    stops = np.array([ink(colour) for colour in palette.split()])
    places = np.linspace(0.3, len(stops) - 1, CUTOUTS)
    return np.stack([np.interp(places, range(len(stops)), stop) for stop in stops.T], -1)


def coloured(look: Design, colours: Array) -> Design:
    """The first colour goes to the sky, and the sun takes one from the middle."""
    cutouts = np.vstack([colours[4], colours[1:]])
    return replace(look, backdrop=colours[0], colours=cutouts - colours[0])


def contours(teeth: float = 0.0, folded: bool = False) -> Design:
    """Nested cutouts, their edges evenly spaced. If folded, they come round again lower down."""

    def cutout(i: int) -> Cutout:
        depth = 392 - 42 * i
        down = tent(depth, 230) if folded else line(1, depth - 230)
        across = level_ends(zigzag(-450, 75, 12, -teeth, teeth))
        cut = Cut(Curve(tuple((u, height + TILT * u) for u, height in across.points)), down)
        level = (None, lambda x, y: -TILT * HALF * x)
        return Cutout("#808080", (256, 256), cut, MOTION, haze=True, warp=level)

    sun = Sun("#808080", (256, 116), 40, "#808080")
    cutouts = [cutout(i) for i in range(CUTOUTS - 1)]
    scene = Scene(
        ("#808080", "#808080"), 300, sun, cutouts, ("#808080", "#9c968c"), 46, grain_motion=MOTION
    )
    look = replace(design(scene), shy=np.array([1.0] + [-0.5] * (CUTOUTS - 1)))
    return coloured(look, np.mean([inks(palette) for palette in PALETTES], axis=0))


def plain() -> Design:
    """Has no bends, which weights that add up to more than 1 would turn inside out."""
    return contours()


def warped(axis: int, by: Array) -> Design:
    """`plain`, with [4, 4] or [cutout, 4, 4] added to u or to v of the cutouts over the sun."""
    look = plain()
    look.maps[2 + axis : SKY : 2] += by
    return look


def reliefs() -> Array:
    """[relief, 4, 4]: smooth fields to add to v, the first a bowl."""
    x, y = (GRID_X + 1) * np.pi / 2, (GRID_Y + 1) * np.pi / 2
    swells = [np.cos(i * x) * np.cos(j * y) / np.hypot(i, j) for i, j in SWELLS]
    return np.array([GRID_X**2 + GRID_Y**2 - 0.6, *swells])


def variations() -> list[Design]:
    order = np.arange(CUTOUTS - 1)[:, None, None] - 4
    return [
        *(coloured(plain(), inks(palette)) for palette in PALETTES),
        contours(teeth=20),
        contours(folded=True),
        warped(0, order * 0.1 + 0 * GRID_X),  # staggers the teeth
        warped(1, order * GRID_X * 0.1),  # fans the cutouts out
        *(warped(1, relief) for relief in reliefs()),
    ]


def unevenness(shares: Array) -> float:
    """How far the slope of v strays from 1.2. Gentle slopes blur edges, and steep ones jag them."""
    v = GRID_Y + np.tensordot(shares, reliefs(), 1)
    across, down = np.diff(v, axis=1), np.diff(v, axis=0)
    slopes = np.hypot(across[1:] + across[:-1], down[:, 1:] + down[:, :-1])
    return float(np.square(np.log(slopes / 1.2)).mean())


def amounts(index: int) -> Array:
    """How much of each variation a class takes."""
    random = np.random.RandomState(index)
    palette = np.eye(len(PALETTES))[random.randint(len(PALETTES))] - 1 / len(PALETTES)
    toothed, folded, ringed = random.rand(3) < (0.35, 0.6, 0.3)
    candidates = random.normal(0, 0.25 if toothed else 0.5, (CANDIDATES, 1 + len(SWELLS)))
    candidates[:, 0] = ringed * random.choice([-1.0, 1.0])
    slants = random.normal(0, [0.6, 0.3])
    return np.concatenate([palette, [toothed, folded], slants, min(candidates, key=unevenness)])
