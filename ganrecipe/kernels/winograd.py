"""3×3 convolutions by Winograd's method: for six rows of output, 8 of 1×3 in place of 18.

Eight rows of the input and the three of the filter are both carried to a basis in which convolving
down the columns is multiplying point by point. Doing the same across the rows would save more
arithmetic, and spend as much on passes over memory.
"""

from collections.abc import Callable

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Floats
from ganrecipe.kernels import pool

_NUMBERS = 1, -1, 2, -2, 0.5, -0.5, 0  # small, so that their powers lose little to rounding
_ROWS = len(_NUMBERS) - 1  # of output in a band, which reads two more

Kernel = Callable[[Tensor], Tensor]


def _powers(count: int) -> Floats:
    """Evaluates a polynomial of `count` terms at the numbers and at infinity."""
    return np.vstack([np.vander(_NUMBERS, count, increasing=True), np.eye(count)[-1]])


class Winograd:
    """A convolution without padding. `weight` is [out, in, 3, 3], and `plain` makes the 1×3s."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, plain: Callable[[Tensor, Tensor], Kernel]
    ) -> None:
        self.to_points = weight.new_tensor(np.linalg.inv(_powers(_ROWS + 2)).T).contiguous()
        self.to_rows = weight.new_tensor(_powers(_ROWS).T).contiguous()
        filters = torch.tensordot(weight.new_tensor(_powers(3)), weight, ([1], [2]))
        biases = weight.new_zeros(filters.shape[:2])
        if bias is not None:
            biases[0] = bias  # every power of the first number is 1, so this reaches all rows
        self.kernels = list(map(plain, filters.unsqueeze(3), biases))
        self.channels = len(weight)

    def __call__(self, tile: Tensor) -> Tensor:
        maps, height, width, _ = tile.shape
        z = self._convolved(self._points(tile.flatten(0, 1)))  # the maps stand one above another
        rows = pool.empty((z.shape[1], _ROWS, width - 2, self.channels), like=z)
        _apply(self.to_rows, z.transpose(0, 1), rows)
        return rows.flatten(0, 1).unfold(0, height - 2, height)[:maps].movedim(3, 1)

    def _points(self, rows: Tensor) -> Tensor:
        """[8, bands, width, in], from overlapping bands. Past the last row, there are zeros."""
        whole, left = divmod(len(rows) - 2, _ROWS)
        points = pool.empty((_ROWS + 2, whole + bool(left), *rows.shape[1:]), like=rows)
        bands = points.transpose(0, 1)
        if whole:
            _apply(self.to_points, rows.unfold(0, _ROWS + 2, _ROWS).movedim(3, 1), bands[:whole])
        if left:
            _apply(self.to_points[:, : left + 2], rows[None, _ROWS * whole :], bands[whole:])
        return points

    def _convolved(self, points: Tensor) -> Tensor:
        count, bands, width, _ = points.shape
        out = pool.empty((count, bands, width - 2, self.channels), like=points)
        for kernel, point, result in zip(self.kernels, points.split(1), out.split(1), strict=True):
            result.copy_(kernel(point))
        return out


def _apply(matrix: Tensor, bands: Tensor, out: Tensor) -> None:
    """Multiply by `matrix` along the second of four axes."""
    torch.bmm(matrix.expand(len(bands), -1, -1), bands.flatten(2), out=out.flatten(2))
