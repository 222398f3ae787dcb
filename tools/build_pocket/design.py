"""Reduces scenes to the numbers that the network's class conditioning carries.

Lengths leave here in half-pictures (256 pixels), and colours as luma and two chromas before tanh.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from tools.build_pocket.circuit import Array
from tools.build_pocket.shapes import (
    Curve,
    Cut,
    Cutout,
    Grain,
    Motion,
    Point,
    Scene,
    Shape,
    Sun,
    oval,
    under,
)

HALF = 256.0
CUTOUTS = 10  # the sun is cutout 0
SKY, GRAIN = 2 * CUTOUTS, 2 * CUTOUTS + 1  # fields: u and v for each cutout, the sky, two grains
FIELDS = GRAIN + 2
MOTIONS = 9
PERIODS = 4  # of a ripple, in one unit of its field; more would magnify rounding errors
IN_THE_MAP = 0.2  # the share of a cutout's position that the feature map holds

# The ReLUs of a curve along u and along v: +1 bends it up, -1 bends it down.
BENDS = ((1,) * 6 + (-1,) * 7, (1,) * 3 + (-1,) * 6)

GRID_X, GRID_Y = np.meshgrid(*[np.linspace(-0.75, 0.75, 4)] * 2)
TO_LUMA_CHROMA = np.array([[0.3, 0.55, 0.15], [-0.3, -0.55, 0.85], [0.7, -0.55, -0.15]])
SPARE_AT = (256, 620)  # unused cutouts wait under the picture's lower edge


@dataclass(frozen=True)
class Design:
    """One look. `stack` gives every array a last axis with a value for each look."""

    maps: Array  # [field, 4, 4]
    motions: Array  # [field, motion]
    across: Array  # [cutout, cut, 1 + bend, (gain, bias)]; first the straight part
    down: Array  # the same, along v
    shy: Array  # [cutout]: how far it withdraws from the seam between two rows of cells
    grains: Array  # [cutout, cut, grain]
    waves: Array  # [grain, 1 + bend, (gain, bias)]
    joins: Array  # [cutout, (both, either)]
    trims: Array  # [cutout, 2]: 1 if trimmed to the cutout one place, or two places, under it
    casts: Array  # [cutout]: 1 if it casts haze
    haze_falloff: Array  # []: 1 / reach
    colours: Array  # [cutout, 3], relative to the backdrop
    backdrop: Array  # [3]: the top of the sky
    tints: Array  # [(horizon, glow, haze), 3]


def stack(designs: Sequence[Design]) -> Design:
    names = [field.name for field in fields(Design)]
    return Design(**{name: np.stack([getattr(d, name) for d in designs], -1) for name in names})


def ink(colour: str) -> Array:
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 127.5 - 1
    return np.asarray(TO_LUMA_CHROMA @ np.arctanh(rgb.clip(-0.95, 0.95)))


def design(scene: Scene) -> Design:
    spares = [Cutout(scene.cutouts[-1].colour, SPARE_AT, under(0))] * (
        CUTOUTS - 1 - len(scene.cutouts)
    )
    cutouts = [_sun_cutout(scene.sun), *scene.cutouts, *spares]
    if len(cutouts) > CUTOUTS:
        raise ValueError(f"a scene has room for {CUTOUTS - 1} cutouts, not {len(scene.cutouts)}")
    shapes = [_two_cuts(cutout.shape) for cutout in cutouts]
    origins = [scene.sun.at, *(_origin(cutout, i) for i, cutout in enumerate(scene.cutouts, 1))]
    origins += [(HALF, HALF)] * len(spares)
    placed = list(zip(cutouts, origins, strict=True))
    cuts = [[_moved(cut, *place) for cut in _in_pixels(place[0], scene)] for place in placed]
    cuts[0][1] = shapes[0].second  # the glow is a brightness, not a distance
    backdrop = ink(scene.sky[0])
    return Design(
        maps=np.concatenate([*(_coordinates(*place) for place in placed), _other_maps(scene)]),
        motions=np.concatenate(
            [*(_motions(s.motion, s.turn) for s in cutouts), _other_motions(scene)]
        )
        / HALF,
        across=np.array([[_ramps(c.across, BENDS[0], -c.rest) for c in two] for two in cuts]),
        down=np.array([[_ramps(c.down, BENDS[1], c.rest) for c in two] for two in cuts]),
        shy=np.array([_shyness(cutout, scene) for cutout in cutouts]),
        grains=np.array([[cut.grain for cut in two] for two in cuts]) / HALF,
        waves=np.array([_ramps(g.wave.scaled(HALF, HALF), BENDS[1], 0) for g in scene.grains]),
        joins=np.array([[s.join == "both", s.join == "either"] for s in shapes], dtype=float),
        trims=np.array([[cutout.on == 1, cutout.on == 2] for cutout in cutouts], dtype=float),
        casts=np.array([float(cutout.haze) for cutout in cutouts]),
        haze_falloff=np.array(HALF / scene.haze_reach),
        colours=np.array([ink(cutout.colour) - backdrop for cutout in cutouts]),
        backdrop=backdrop,
        tints=_tints(scene),
    )


def _sun_cutout(sun: Sun) -> Cutout:
    # 1 at the centre and 0 at its reach. The corners crowd where it is bright and they would show.
    steps = (-1.2, -0.62, -0.32, -0.1, 0.1, 0.32, 0.62, 1.2)
    fall = Curve(tuple((t * sun.reach, -HALF * t * t) for t in steps))
    glow = Cut(fall, fall.raised(HALF), rest=-HALF)
    return Cutout(sun.colour, sun.at, Shape(oval(sun.radius), glow, "first"), sun.motion)


def _two_cuts(shape: Shape | Cut) -> Shape:
    return shape if isinstance(shape, Shape) else Shape(shape, shape, "first")


def _origin(cutout: Cutout, index: int) -> Point:
    """Where u and v are zero. The cuts hold the rest of the cutout's position.

    Were it all in the feature map, one class's cuts on another's map would land anywhere. Were none
    of it there, a cell would leave no trace once the canvas is conditioned on another.
    """
    usual = (HALF, 140 + 36 * index)
    x, y = (HALF + (at - mean) * IN_THE_MAP for at, mean in zip(cutout.at, usual, strict=True))
    return x, y


def _moved(cut: Cut, cutout: Cutout, origin: Point) -> Cut:
    u, v = _rotation(cutout.turn) @ np.subtract(cutout.at, origin)
    return replace(cut, across=cut.across.shifted(u), down=cut.down.shifted(v))


def _along(at: Point, turn: float, x: Array, y: Array) -> Array:
    """[(u, v), ...] in pixels, at points x and y from -1 to 1."""
    offsets = np.stack([(x + 1) * HALF - at[0], (y + 1) * HALF - at[1]])
    return np.tensordot(_rotation(turn), offsets, 1)


def _periods(grain: Grain, x: Array, y: Array) -> Array:
    """How many periods of the ripple lie between a trough and each point."""
    pixels = _along(grain.crest, grain.turn, x, y)[0] + (grain.warp(x, y) if grain.warp else 0)
    return np.asarray(pixels / grain.period + 0.5)


def _heights(cutout: Cutout, scene: Scene, x: Array, y: Array) -> list[Array]:
    """What each of a cutout's cuts comes to, leaving out the cutout's warp."""
    u, v = _along(cutout.at, cutout.turn, x, y)
    ripples = [grain.wave(_periods(grain, x, y) % 1) for grain in scene.grains]
    shape = _two_cuts(cutout.shape)
    cuts = shape.first, shape.second
    return [c.across(u) + c.down(v) + np.tensordot(c.grain, ripples, 1) for c in cuts]


def _shyness(cutout: Cutout, scene: Scene) -> float:
    """A cutout that floats, like a cloud, leaves the seam under its cell. The ground fills it."""
    first, second = _heights(cutout, scene, np.linspace(-1.5, 1.5, 99), np.full(99, 1.5))
    join = np.maximum if _two_cuts(cutout.shape).join == "either" else np.minimum
    if join(first, second).max() < 0:
        return 1.0
    return (
        -0.7 if join(first, second).min() > 0 and not cutout.on and cutout.at != SPARE_AT else 0.0
    )


def _in_pixels(cutout: Cutout, scene: Scene) -> list[Cut]:
    """A cutout's cuts, with a typical slope of 1 where they show: edges are equally sharp."""
    shape = _two_cuts(cutout.shape)
    heights = _heights(cutout, scene, *np.meshgrid(*[np.arange(-1, 1, 2 / HALF)] * 2))
    side = {"both": 1, "either": -1, "first": 0}[shape.join]
    cuts = []
    for cut, own, other in zip((shape.first, shape.second), heights, heights[::-1], strict=True):
        slope = np.hypot(*np.gradient(own, 2))
        edge = (np.abs(own) < slope) & (other * side >= 0)
        cuts.append(_scaled(cut, 1 / np.quantile(slope[edge], 0.4)) if edge.any() else cut)
    return cuts


def _scaled(cut: Cut, by: float) -> Cut:
    across, down = cut.across.scaled(1, by), cut.down.scaled(1, by)
    return Cut(across, down, cut.rest * by, (cut.grain[0] * by, cut.grain[1] * by))


def _ramps(curve: Curve, bends: Sequence[int], lift: float) -> Array:
    """curve + lift, as a line and one relu(gain * x + bias) for each bend."""
    slopes, (x0, y0) = curve.slopes(), curve.points[0]
    ramps = np.zeros((1 + len(bends), 2))
    ramps[0] = slopes[0], (y0 + lift - slopes[0] * x0) / HALF
    free = {sign: [i + 1 for i, bend in enumerate(bends) if bend == sign] for sign in (1, -1)}
    for (x, _), change in zip(curve.points[1:], np.diff(slopes), strict=False):
        if abs(change) > 1e-6:
            units = free[1 if change > 0 else -1]
            if not units:
                raise ValueError(f"too many bends {'up' if change > 0 else 'down'} in {curve}")
            ramps[units.pop(0)] = abs(change), -abs(change) * x / HALF
    return ramps


def _other_maps(scene: Scene) -> Array:
    sky = (GRID_Y + 1) * HALF / scene.horizon
    return np.array([sky, *(_periods(grain, GRID_X, GRID_Y) / PERIODS for grain in scene.grains)])


def _rotation(turn: float) -> Array:
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.array([[cos, sin], [-sin, cos]])


def _coordinates(cutout: Cutout, origin: Point) -> Array:
    """[(u, v), 4, 4]"""
    warps = np.stack([warp(GRID_X, GRID_Y) if warp else 0 * GRID_X for warp in cutout.warp])
    return np.asarray((_along(origin, cutout.turn, GRID_X, GRID_Y) + warps) / HALF)


def _motions(m: Motion, turn: float = 0) -> Array:
    """[(u, v), motion] in pixels, in the order of `layout.motion_maps`."""
    across = [m.sun[0], 0, m.subject[0], 0, 0, m.meander]
    down = [0, m.sun[1], 0, m.subject[1], m.swell, 0]
    own = [[m.own[0], 0, m.zoom * HALF], [m.own[1], m.sway, m.zoom * HALF]]
    return np.hstack([_rotation(turn) @ np.array([across, down]), own])


def _other_motions(scene: Scene) -> Array:
    sky = _motions(Motion(own=(0, 45)))[1]  # the seed raises and lowers the horizon's colour
    grains = [
        _motions(scene.grain_motion, g.turn)[0] * HALF / PERIODS / g.period for g in scene.grains
    ]
    return np.array([sky, *grains])


def _tints(scene: Scene) -> Array:
    top, horizon = ink(scene.sky[0]), ink(scene.sky[1])
    behind_sun = top + (horizon - top) * min(scene.sun.at[1] / scene.horizon, 1)
    haze = ink(scene.haze[1]) - ink(scene.haze[0])
    return np.array([horizon - top, ink(scene.sun.glow) - behind_sun, haze])
