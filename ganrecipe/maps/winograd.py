"""3×3 convolutions by Winograd's method: 36 products for each 4×4 of outputs, in place of 144.

A 6×6 patch of the input and the filter are both carried to a basis in which convolving is
multiplying point by point. Over all patches and channels, each point is then one matrix product.
"""

from functools import lru_cache

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.maps import pool
from ganrecipe.maps.geometry import Floats


def _powers(count: int) -> Floats:
    """Evaluates a polynomial of `count` terms at five small numbers and at infinity."""
    return np.vstack([np.vander([1, -1, 2, -0.5, 0], count, increasing=True), np.eye(count)[-1]])


class Winograd:
    """A convolution without padding. `weight` is [out, in, 3, 3]."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.from_patch = weight.new_tensor(np.linalg.inv(_powers(6)).T).contiguous()
        self.to_outputs = weight.new_tensor(_powers(4).T).contiguous()
        from_filter = weight.new_tensor(np.kron(_powers(3), _powers(3)))
        self.filters = torch.tensordot(from_filter, weight.permute(2, 3, 1, 0).flatten(0, 1), 1)
        self.bias = bias

    def __call__(self, tile: Tensor) -> Tensor:
        maps, height, width, _ = tile.shape
        # Each step drops the last one's tensor. The maps stand one above another.
        z = _bands(self.from_patch, tile.flatten(0, 1))  # [bands, 6, width, in]
        cut, join = _indices(len(z), width)
        z = pool.rows(z, cut)  # [6, 6, patches, in]
        z = _changed(self.from_patch, z).flatten(0, 1)
        z = torch.bmm(z, self.filters, out=pool.empty((*z.shape[:2], self.filters.shape[2]), z))
        if self.bias is not None:
            z[0] += self.bias  # every power of the first number is 1, so this reaches all outputs
        z = _changed(self.to_outputs, z.unflatten(0, (6, 6)))  # [6, 4, patches, out]
        z = pool.rows(z, join)  # [bands, 6, width - 2, out]
        z = _changed(self.to_outputs, z).flatten(0, 1)
        return z.unfold(0, height - 2, height)[:maps].movedim(3, 1)


def _changed(matrix: Tensor, z: Tensor, out: "Tensor | None" = None) -> Tensor:
    """`matrix` applied along the second of four axes."""
    out = pool.empty((len(z), len(matrix), *z.shape[2:]), like=z) if out is None else out
    torch.bmm(matrix.expand(len(z), -1, -1), z.flatten(2), out=out.flatten(2))
    return out


def _bands(matrix: Tensor, rows: Tensor) -> Tensor:
    """`matrix` applied to six rows out of every four. Past the last row, there are zeros."""
    whole, left = divmod(len(rows) - 2, 4)
    out = pool.empty((whole + bool(left), 6, *rows.shape[1:]), like=rows)
    if whole:
        _changed(matrix, rows.unfold(0, 6, 4).movedim(3, 1), out[:whole])
    if left:
        _changed(matrix[:, : left + 2], rows[None, 4 * whole :], out[whole:])
    return out


@lru_cache(64)
def _indices(bands: int, width: int) -> tuple[Tensor, Tensor]:
    """What cuts bands into patches, and what joins patches into bands.

    A patch that overhangs its band repeats the edge, and what comes of that is never read.
    """
    across = -(-(width - 2) // 4)
    point, offset, band, patch = np.ogrid[:6, :6, :bands, :across]
    cut = (band * 6 + point) * width + np.minimum(4 * patch + offset, width - 1)
    band, point, x = np.ogrid[:bands, :6, : width - 2]
    join = ((point * 4 + x % 4) * bands + band) * across + x // 4
    return torch.from_numpy(cut).flatten(2), torch.from_numpy(join)
