"""Each hack, as the manual defines it."""

import math

import numpy as np
import torch
import torch.nn.functional as F

from ganrecipe.maps import randomness
from ganrecipe.maps.backend import Backend

HACKS = {}


def hack(function):
    HACKS[function.__name__] = function
    return function


class State:
    def __init__(self, recipe, cells):
        self.recipe, self.cells = recipe, cells
        self.rows, self.columns = len(recipe["grid"]), len(recipe["grid"][0])
        self.side, self.packed, self.feather = 4, False, None
        self.repeats = (1, 1)
        self.condition = None  # a cell's index, once one is named

    def move(self, function):
        self.z = function(self.z)

    def shares(self, height, width):
        """Each cell's weight at each position, as {cell: [N, 1, H, W]}."""
        if self.condition is not None:
            return {self.condition: 1}
        count = self.rows * self.columns
        if not self.packed:
            return {k: torch.eye(count)[k].view(-1, 1, 1, 1) for k in range(count)}
        y, x = ((torch.arange(n).double() + 0.5) / n for n in (height, width))
        down = _bands(y[:, None], self.rows, self.repeats[0], self.feather)
        across = _bands(x[None], self.columns, self.repeats[1], self.feather)
        return {
            k: (down[k // self.columns] * across[k % self.columns]).float() for k in range(count)
        }

    def random(self, kind, like):
        """The field over the laid-out grid, cut into cells if `like` has several."""
        count, channels, height, width = like.shape
        rows, columns = (self.rows, self.columns) if count > 1 else (1, 1)
        y, x = np.arange(rows * height)[:, None], np.arange(columns * width)[None]
        field = randomness.field(kind, self.seed, y, x, channels, Backend.choose("cpu"))
        cells = field.view(rows, height, columns, width, channels).permute(0, 2, 4, 1, 3)
        return cells.reshape(like.shape)


def smoothstep(t):
    t = t.clamp(0, 1)
    return 3 * t**2 - 2 * t**3


def _bands(at, count, repeats, feather):
    total = count * repeats
    past = [smoothstep((at * total - k) / max(feather, 1e-9) + 0.5) for k in range(total + 1)]
    past[0], past[-1] = torch.ones_like(at), torch.zeros_like(at)
    return [sum(past[k] - past[k + 1] for k in range(band, total, count)) for band in range(count)]


def lay_out(z, rows, columns):
    return torch.cat([torch.cat(list(row), dim=2) for row in z.split(columns)], dim=1)[None]


def _pair(by):
    return by if isinstance(by, list) else [by, by]


def _stretch(z, by, mode="bilinear"):
    x, y = _pair(by)
    size = [max(1, math.floor(side * k + 0.5)) for side, k in zip(z.shape[2:], (y, x), strict=True)]
    if mode == "nearest":  # in integers, since torch's float32 misses exact ties
        rows, columns = (
            (2 * torch.arange(new) + 1) * old // (2 * new)
            for old, new in zip(z.shape[2:], size, strict=True)
        )
        return z[:, :, rows][..., columns]
    return F.interpolate(z, size, mode=mode, align_corners=False)


@hack
def tile(state, by):
    x, y = _pair(by)
    state.move(lambda z: z.repeat(1, 1, y, x))
    if state.packed:
        state.repeats = (state.repeats[0] * y, state.repeats[1] * x)


@hack
def upscale(state, by, mode="bilinear"):
    state.move(lambda z: _stretch(z, by, mode))


@hack
def tile_upscale(state, by, blend="min", mode="bilinear"):
    x, y = _pair(by)
    mix = {"min": torch.minimum, "max": torch.maximum, "mean": lambda a, b: (a + b) / 2}[blend]
    state.move(lambda z: mix(z.repeat(1, 1, y, x), _stretch(z, by, mode)))


@hack
def noise(state, amount):
    z = state.z
    state.z = z + amount * z.std(dim=1, keepdim=True) * state.random("gaussian", z)


@hack
def multiply(state, by):
    state.z = state.z * by


@hack
def pack(state, feather=0.5):
    state.move(lambda z: lay_out(z, state.rows, state.columns))
    state.packed, state.feather = True, feather


@hack
def pack_mixed(state, cell=0, feather=0.5):
    def mix(z):
        packed = lay_out(z, state.rows, state.columns)
        k = state.random("uniform", packed)
        return k * packed + (1 - k) * _stretch(z[cell : cell + 1], [state.columns, state.rows])

    state.move(mix)
    state.packed, state.feather = True, feather


@hack
def condition(state, cell=None, **written):
    if cell is None:
        defaults = {"seed": state.recipe.get("seed", 0), "truncation": 0.5}
        state.cells = [*state.cells, defaults | written]
    state.condition = len(state.cells) - 1 if cell is None else cell
