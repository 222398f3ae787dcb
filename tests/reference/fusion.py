"""`fuse`, as the manual defines it."""

import collections
import copy

import torch
import torch.nn.functional as F

from ganrecipe.geometry import Frame
from ganrecipe.maps import randomness
from tests.reference.state import Regions, Separate, centres, fold, smoothstep


def _fade(state, at, along, axis, overlap, wander):
    """By its number, which may be past the ends: each row's or column's weight at these points."""
    count, length = (state.rows, state.columns)[axis], (state.columns, state.rows)[axis]
    if count == 1:
        return {0: torch.ones_like(at)}

    def beyond(band):
        if not state.wraps[axis] and not 0 < band < count:
            return torch.full_like(at, float(band <= 0))
        seed, line = randomness.derive_seed(state.seed, axis, band % count), (False, True)
        noise = randomness.smooth_noise(seed, 0 * along, along, Frame(length, 1, line), 0.5)
        border = band + wander * torch.tanh(1.5 * noise)
        return smoothstep((at * count - border) / max(overlap, 1e-9) + 0.5)

    bands = range(-2, count + 2) if state.wraps[axis] else range(count)
    return {band: beyond(band) - beyond(band + 1) for band in bands}


class Fusion(Regions):
    def __init__(self, state, overlap, wander, repeats=(1, 1)):
        self.state, self.overlap, self.wander = copy.copy(state), overlap, wander
        self.repeats = repeats

    def pieces(self, y, x):
        """Each cell, its weight, and where these points are on its map."""
        state, (rows, columns) = self.state, (self.state.rows, self.state.columns)
        across = _fade(state, x, y, 1, self.overlap, self.wander)
        for row, down in _fade(state, y, x, 0, self.overlap, self.wander).items():
            for column, weight in across.items():
                left, right = column - self.overlap / 4, column + 1 + self.overlap / 4
                if not state.wraps[1] or columns == 1:
                    left, right = max(left, 0), min(right, columns)
                at = y * rows - row, (x * columns - left) / (right - left)
                on_map = [fold(part, "reflect") for part in torch.broadcast_tensors(*at)]
                yield row % rows * columns + column % columns, down * weight, on_map

    def __call__(self, y, x):
        """A tiled fusion is one of a larger grid, whose borders repeat."""
        state, fades = copy.copy(self.state), []
        state.wraps = [
            wraps or times > 1 for wraps, times in zip(state.wraps, self.repeats, strict=True)
        ]
        for axis, (at, along) in enumerate([(y, x), (x, y)]):
            count, times = (state.rows, state.columns)[axis], self.repeats[axis]
            copies, along = (at * times).floor(), along * self.repeats[1 - axis]
            fade = [0] * count
            for band, weight in _fade(
                state, at * times % 1, along, axis, self.overlap, self.wander
            ).items():
                number = copies * count + band
                if not self.state.wraps[axis]:
                    number = number.clamp(0, count * times - 1)
                fade = [total + weight * (number % count == k) for k, total in enumerate(fade)]
            fades.append(fade)
        return dict(enumerate(row * column for row in fades[0] for column in fades[1]))

    def tiled(self, down, across):
        repeats = self.repeats[0] * down, self.repeats[1] * across
        return Fusion(self.state, self.overlap, self.wander, repeats)

    def features(self, z):
        size = z.shape[2] * self.state.rows, z.shape[3] * self.state.columns
        total = 0
        for cell, weight, (y, x) in self.pieces(*centres(*size)):
            grid = 2 * torch.stack([x, y], dim=-1)[None] - 1
            total = total + weight * F.grid_sample(
                z[[cell]].double(), grid, padding_mode="border", align_corners=False
            )
        return total.float()

    def regions(self, separate):
        if isinstance(separate, Separate):
            return self

        def shares(y, x):
            total = collections.defaultdict(float)
            for cell, weight, on_map in self.pieces(y, x):
                for owner, share in separate(*on_map).items():
                    share = torch.as_tensor(share)
                    total[owner] += weight * (share[cell, 0] if share.ndim == 4 else share)
            return total

        return Regions(shares)
