"""Each hack, as the manual defines it."""

import copy
import math

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage

from ganrecipe.geometry import Frame
from ganrecipe.maps import randomness
from tests.reference.fusion import Fusion
from tests.reference.state import Painted, Patchwork, Regions, centres, fold, lay_out, smoothstep

HACKS = {}


def hack(function):
    HACKS[function.__name__] = function
    return function


def selective(function):
    """Adds strength, cells, mask and channels."""

    def confined(state, channels=None, **given):
        default = 0.5 if function.__name__ == "blend" else 1
        selection, given = _selection(state, None, **{"strength": default} | given)
        count = state.z.shape[1]
        if isinstance(channels, float):
            ranks = randomness.hashed(state.seed, np.arange(count))
            channels = sorted(np.argsort(ranks, kind="stable")[: round(channels * count)])
        if selection.strength == 1 and not selection.factors and channels is None:
            state.channels = list(range(count))
            return function(state, **given)
        changed = copy.copy(state)
        changed.channels = list(range(count)) if channels is None else channels
        function(changed, **given)
        weight = selection.weight(*centres(*state.z.shape[2:])).float()
        is_chosen = torch.zeros(count, 1, 1)
        is_chosen[changed.channels] = 1
        state.z = state.z + weight * is_chosen * (changed.z - state.z)
        if state.skip is not None and channels is None:
            state.skip = state.skip + weight * (changed.skip - state.skip)

    HACKS[function.__name__] = confined


def _selection(state, index, strength=1, cells=None, mask=None, **rest):
    factors = [(state.places, cells)] if cells else []
    factors += [(_mask(state, **mask), [0])] if mask else []
    return Painted(state.conditions, index, strength, factors), rest


def _noise(state, seed, scale):
    frame = Frame(*state.extent, state.wraps)
    return lambda y, x: randomness.smooth_noise(seed, y, x, frame, scale)


def _mask(state, feather=0.1, invert=False, **shape):
    [(kind, numbers)] = shape.items()
    (width, height), wraps = state.extent, state.wraps
    patches = _noise(state, state.recipe.get("seed", 0), numbers)

    def cover(y, x):
        if kind == "noise":
            return smoothstep(patches(y, x) * numbers / feather + 0.5)
        a, b, c, d = numbers
        x, y = x * width, y * height
        if kind == "gradient":
            along = ((x - a) * (c - a) + (y - b) * (d - b)) / ((c - a) ** 2 + (d - b) ** 2)
            return along.clamp(0, 1)
        x, y = x - a - c / 2, y - b - d / 2
        x = x - wraps[1] * width * (x / width).round()
        y = y - wraps[0] * height * (y / height).round()
        if kind == "rectangle":
            inside = (c / 2 - x.abs()) / feather, (d / 2 - y.abs()) / feather
            return smoothstep(inside[0] + 0.5) * smoothstep(inside[1] + 0.5)
        angle = torch.atan2(y, x)
        outline = ((2 * angle.cos() / c) ** 2 + (2 * angle.sin() / d) ** 2) ** -0.5
        return smoothstep((outline - torch.hypot(x, y)) / feather + 0.5)

    return Regions(lambda y, x: {0: 1 - cover(y, x) if invert else cover(y, x)})


def _pair(by):
    return by if isinstance(by, list) else [by, by]


def stretch(state, z, size, mode="bilinear"):
    if mode == "nearest":  # in integers, since torch's float32 misses exact ties
        rows, columns = (
            (2 * torch.arange(new) + 1) * old // (2 * new)
            for old, new in zip(z.shape[2:], size, strict=True)
        )
        return z[:, :, rows][..., columns]
    if not any(state.wraps):
        return F.interpolate(z, size, mode=mode, align_corners=False)
    (height, width), around = size, state.padded(z.double(), *(2 * side for side in z.shape[2:]))
    wide = F.interpolate(around, (5 * height, 5 * width), mode=mode, align_corners=False)
    return wide[..., 2 * height : 3 * height, 2 * width : 3 * width].float()


def _scaled(state, z, by, mode="bilinear"):
    x, y = _pair(by)
    size = [max(1, math.floor(side * k + 0.5)) for side, k in zip(z.shape[2:], (y, x), strict=True)]
    return stretch(state, z, size, mode)


@hack
def tile(state, by):
    x, y = _pair(by)
    state.move(lambda z: z.repeat(1, 1, y, x), lambda regions: regions.then("tiled", y, x))


@hack
def upscale(state, by, mode="bilinear"):
    state.move(lambda z: _scaled(state, z, by, mode))


@hack
def tile_upscale(state, by, blend="min", mode="bilinear"):
    x, y = _pair(by)
    mix = {"min": torch.minimum, "max": torch.maximum, "mean": lambda a, b: (a + b) / 2}[blend]
    state.move(lambda z: mix(z.repeat(1, 1, y, x), _scaled(state, z, by, mode)))


def _join(state, function, feather):
    patchwork = Patchwork(state.rows, state.columns, feather, state.wraps)
    state.apart, state.packed = copy.copy(state), True
    state.move(function, lambda regions: regions.then("packed", patchwork))


@hack
def pack(state, feather=0.5):
    _join(state, lambda z: lay_out(z, state.rows, state.columns), feather)


@hack
def pack_mixed(state, cell=0, feather=0.5):
    def mix(z):
        packed = lay_out(z, state.rows, state.columns)
        k = state.random("uniform", packed)
        return k * packed + (1 - k) * stretch(state, z[cell : cell + 1], packed.shape[2:])

    _join(state, mix, feather)


@hack
def fuse(state, overlap=1, wander=0.3):
    fusion = Fusion(state, overlap, wander)
    state.apart, state.packed = copy.copy(state), True
    state.move(fusion.features, fusion.regions)


@hack
def condition(state, cell=None, **given):
    state.conditions, written = _selection(
        state, len(state.cells) if cell is None else cell, **given
    )
    if cell is None:
        defaults = {"seed": state.recipe.get("seed", 0), "truncation": 0.5}
        state.cells = [*state.cells, defaults | written]


def _displace(state, origin, edge):
    """`origin` takes x and y in cells."""
    width, height = state.extent
    edges = ["repeat" if wraps else edge for wraps in state.wraps]

    def fractions(y, x):
        x, y = origin(x * width, y * height)
        return torch.broadcast_tensors(y / height, x / width)

    def sample(z):
        y, x = fractions(*centres(*z.shape[2:]))
        copies = math.ceil(max((y - 0.5).abs().max(), (x - 0.5).abs().max()))
        around = state.padded(z.double(), *(copies * side for side in z.shape[2:]), edge)
        grid = (2 * torch.stack([x, y], dim=-1) - 1) / (2 * copies + 1)
        return F.grid_sample(around, grid.expand(len(z), -1, -1, -1), align_corners=False).float()

    state.move(sample, lambda r: r.then("moved", lambda y, x: map(fold, fractions(y, x), edges)))


def _about(state, centre):
    return complex(*(centre or [side / 2 for side in state.extent]))


@selective
def translate(state, by, edge="reflect"):
    _displace(state, lambda x, y: (x - by[0], y - by[1]), edge)


@selective
def rotate(state, angle, centre=None, edge="reflect"):
    pivot, turn = _about(state, centre), np.exp(1j * np.radians(angle))

    def origin(x, y):
        point = pivot + (x + 1j * y - pivot) * turn
        return point.real, point.imag

    _displace(state, origin, edge)


@selective
def zoom(state, by, centre=None, edge="reflect"):
    c, (across, down) = _about(state, centre), _pair(by)
    _displace(
        state, lambda x, y: (c.real + (x - c.real) / across, c.imag + (y - c.imag) / down), edge
    )


@selective
def warp(state, amount, scale=0.25, edge="reflect"):
    width, height = state.extent
    dx, dy = (_noise(state, randomness.derive_seed(state.seed, axis), scale) for axis in "xy")

    def origin(x, y):
        return x + amount * dx(y / height, x / width), y + amount * dy(y / height, x / width)

    _displace(state, origin, edge)


@selective
def flip(state, axis="x"):
    dims = {"x": [3], "y": [2], "both": [2, 3]}[axis]

    def origin(y, x):
        return 1 - y if 2 in dims else y, 1 - x if 3 in dims else x

    state.move(lambda z: z.flip(dims), lambda regions: regions.then("moved", origin))


def _reframe(state, top, left, height, width, edge):
    down, across = state.z.shape[2:]
    plain = copy.copy(state)
    plain.wraps = (False, False)

    def cut(z):
        return plain.padded(z, height, width, edge)[..., height + top :, width + left :]

    def origin(y, x):
        return fold((top + y * height) / down, edge), fold((left + x * width) / across, edge)

    state.move(lambda z: cut(z)[..., :height, :width], lambda r: r.then("moved", origin))


@hack
def mirror(state, by=None):
    x, y = _pair(by or [2, 1])
    _reframe(state, 0, 0, y * state.z.shape[2], x * state.z.shape[3], "reflect")


@hack
def pad(state, by, edge="reflect"):
    x, y = (int(cells * state.side + 0.5) for cells in _pair(by))
    _reframe(state, -y, -x, state.z.shape[2] + 2 * y, state.z.shape[3] + 2 * x, edge)


@hack
def crop(state, to):
    x, y, width, height = (int(cells * state.side + 0.5) for cells in to)
    _reframe(state, y, x, max(height, 1), max(width, 1), "stretch")


def _along_axes(state, function):
    array = state.z.numpy()
    for dim in (3, 2):
        array = function(array, axis=dim, mode="wrap" if state.wraps[dim - 2] else "nearest")
    state.z = torch.from_numpy(array)


def _morph(state, radius, extreme):
    whole, fraction = divmod(radius * state.side, 1)

    def function(array, **where):
        near, far = (extreme(array, 2 * int(r) + 1, **where) for r in (whole, whole + 1))
        return near + fraction * (far - near)

    _along_axes(state, function)


@selective
def erode(state, radius):
    _morph(state, radius, ndimage.minimum_filter1d)


@selective
def dilate(state, radius):
    _morph(state, radius, ndimage.maximum_filter1d)


@selective
def blur(state, radius):
    sigma = radius * state.side
    _along_axes(state, lambda z, **where: ndimage.gaussian_filter1d(z, sigma, truncate=6, **where))


@selective
def edges(state, radius=0.01):
    r = math.ceil(radius * state.side)
    z = state.padded(state.z, r, r)
    across, down = (z.roll(-r, dim) - z.roll(r, dim) for dim in (3, 2))
    state.z = (across**2 + down**2).sqrt()[..., r:-r, r:-r]


def _deviation(state):
    return state.z.std(dim=1, keepdim=True).clamp(min=1e-20)


@selective
def noise(state, amount):
    state.z = state.z + amount * _deviation(state) * state.random("gaussian", state.z)


@selective
def multiply(state, by):
    state.z = state.z * by


@selective
def add(state, amount):
    state.z = state.z + amount * _deviation(state)


@selective
def ablate(state):
    state.z = torch.zeros_like(state.z)


@selective
def invert(state):
    state.z = -state.z


@selective
def threshold(state, level=0, softness=0.02):
    state.z = _deviation(state) * ((state.z / _deviation(state) - level) / softness + 0.5).clamp(
        0, 1
    )


@selective
def clamp(state, limit):
    state.z = _deviation(state) * (state.z / _deviation(state)).clamp(-limit, limit)


@selective
def quantize(state, step, softness=0.02):
    steps = state.z / (step * _deviation(state))
    stairs = steps.floor() + ((steps % 1 - 0.5) / softness + 0.5).clamp(0, 1)
    state.z = stairs * step * _deviation(state)


@selective
def dropout(state, amount):
    state.z = torch.where(state.random("uniform", state.z) < amount, 0, state.z)


@selective
def shuffle(state):
    ranks = randomness.hashed(randomness.derive_seed(state.seed, "order"), np.array(state.channels))
    shuffled = state.z.clone()
    shuffled[:, state.channels] = state.z[:, state.channels][:, np.argsort(ranks, kind="stable")]
    state.z = shuffled


@selective
def blend(state, cell):
    other = copy.copy(state.apart or state)
    other.move(lambda z: stretch(state, z[[cell] * len(state.z)], state.z.shape[2:]))
    state.z, state.skip = other.z, other.skip
