"""The reference's canvas. Regions are functions from fractions (y, x) to {cell: share}."""

import numpy as np
import torch

from ganrecipe.kernels.backend import Backend
from ganrecipe.maps import randomness


class State:
    def __init__(self, recipe, cells):
        self.recipe, self.cells = recipe, cells
        self.rows, self.columns = len(recipe["grid"]), len(recipe["grid"][0])
        self.wraps = tuple(recipe.get("wrap") in (axis, "both") for axis in "yx")
        self.side, self.packed, self.skip, self.apart = 4, False, None, None
        self.places = self.conditions = Separate(self.rows * self.columns)

    @property
    def extent(self):
        """Width and height in cells."""
        return self.z.shape[3] / self.side, self.z.shape[2] / self.side

    def move(self, function, follow=lambda regions: regions):
        self.z, self.unmoved = function(self.z), None
        self.skip = None if self.skip is None else function(self.skip)
        self.places, self.conditions = follow(self.places), follow(self.conditions)

    def shares(self, height, width):
        """Each cell's weight at each position, in a shape that broadcasts to [N, 1, H, W]."""
        shares = self.conditions(*centres(height, width))
        return {cell: torch.as_tensor(share).float() for cell, share in shares.items()}

    def random(self, kind, like):
        """The field over the laid-out grid, cut into cells if `like` has several."""
        count, channels, height, width = like.shape
        rows, columns = (self.rows, self.columns) if count > 1 else (1, 1)
        y, x = torch.arange(rows * height)[:, None], torch.arange(columns * width)[None]
        field = randomness.field(kind, self.seed, y, x, channels, Backend.choose("cpu"))
        cells = field.view(rows, height, columns, width, channels).permute(0, 2, 4, 1, 3)
        return cells.reshape(like.shape)

    def padded(self, z, y, x, edge="stretch"):
        """With margins: what wraps comes round, and the rest is as `edge` says."""
        modes = {"stretch": "edge", "zero": "constant", "reflect": "symmetric", "repeat": "wrap"}
        array = z.numpy()
        for dim, margin, wraps in zip((2, 3), (y, x), self.wraps, strict=True):
            widths = [(margin, margin) if d == dim else (0, 0) for d in range(4)]
            array = np.pad(array, widths, "wrap" if wraps else modes[edge])
        return torch.from_numpy(array)


def centres(height, width):
    y, x = ((torch.arange(n).double() + 0.5) / n for n in (height, width))
    return y[:, None], x[None]


def smoothstep(t):
    t = t.clamp(0, 1)
    return 3 * t**2 - 2 * t**3


def fold(at, edge):
    if edge == "reflect":
        return torch.where(at.floor() % 2 == 0, at % 1, 1 - at % 1)
    return at % 1 if edge == "repeat" else at.clamp(0, 1)


def lay_out(z, rows, columns):
    return torch.cat([torch.cat(list(row), dim=2) for row in z.split(columns)], dim=1)[None]


class Regions:
    """Subclasses are callable; any function can be wrapped."""

    def __init__(self, function):
        self.function = function

    def __call__(self, y, x):
        return self.function(y, x)

    def then(self, how, *arguments):
        return getattr(self, how)(*arguments)

    def moved(self, origin):
        return Regions(lambda y, x: self(*origin(y, x)))

    def tiled(self, down, across):
        return self.moved(lambda y, x: (y * down % 1, x * across % 1))

    def packed(self, patchwork):
        return self.tiled(patchwork.rows, patchwork.columns)


class Separate(Regions):
    def __init__(self, count):
        super().__init__(lambda y, x: dict(enumerate(torch.eye(count).view(count, -1, 1, 1, 1))))

    def moved(self, origin):
        return self

    def packed(self, patchwork):
        return patchwork


class Patchwork(Regions):
    def __init__(self, rows, columns, feather, wraps, repeats=(1, 1)):
        self.rows, self.columns, self.feather = rows, columns, max(feather, 1e-9)
        self.wraps, self.repeats = wraps, repeats

    def __call__(self, y, x):
        down, across = self._bands(y, self.rows, 0), self._bands(x, self.columns, 1)
        return dict(enumerate(row * column for row in down for column in across))

    def tiled(self, down, across):
        repeats = self.repeats[0] * down, self.repeats[1] * across
        return Patchwork(self.rows, self.columns, self.feather, self.wraps, repeats)

    def _bands(self, at, count, axis):
        total, bands = count * self.repeats[axis], [0] * count
        for k in range(-3, total + 3):
            rise, fall = (smoothstep((at * total - j) / self.feather + 0.5) for j in (k, k + 1))
            bands[(k if self.wraps[axis] else min(max(k, 0), total - 1)) % count] += rise - fall
        return bands


class Painted(Regions):
    """`cell` over `under`, by the product of `strength` and the sums of some regions' shares."""

    def __init__(self, under, cell, strength, factors):
        self.under, self.cell, self.strength, self.factors = under, cell, strength, factors

    def weight(self, y, x):
        weight = self.strength
        for regions, cells in self.factors:
            weight = weight * sum(regions(y, x)[cell] for cell in cells)
        return torch.as_tensor(weight)

    def __call__(self, y, x):
        weight = self.weight(y, x)
        shares = {cell: share * (1 - weight) for cell, share in self.under(y, x).items()}
        return shares | {self.cell: shares.get(self.cell, 0) + weight}

    def then(self, *how):
        factors = [(regions.then(*how), cells) for regions, cells in self.factors]
        return Painted(self.under.then(*how), self.cell, self.strength, factors)
