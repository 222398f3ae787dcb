"""3×3 convolutions by Winograd's method, with 36 products for 4×4 positions in place of 144.

A patch of the input and the filter are both carried to a basis in which convolving is multiplying
point by point. If the input is first doubled in size, 11 of those points are always zero.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Floats
from ganrecipe.kernels import pool
from ganrecipe.kernels.tiles import picked, unblocked

# These lose little to rounding. With 1 and two opposite pairs, doubling the input makes the last
# point zero, which is the one at infinity.
_NUMBERS = 1, 0.35, -0.35, 2, -2
_SIDE = 4  # of a patch of output

Kernel = Callable[[Tensor], Tensor]


def _powers(count: int) -> Floats:
    """Evaluates a polynomial of `count` terms at the numbers and at infinity."""
    return np.vstack([np.vander(_NUMBERS, count, increasing=True), np.eye(count)[-1]])


@cache
def _transforms(doubles: bool) -> list[Tensor]:
    """The matrices for a patch of input, for a filter, and for a patch of output."""
    inputs, filters, outputs = np.linalg.inv(_powers(_SIDE + 2)).T, _powers(3), _powers(_SIDE)
    if doubles:
        inputs, filters, outputs = inputs[:-1, ::2] + inputs[:-1, 1::2], filters[:-1], outputs[:-1]
    return [torch.tensor(np.kron(m, m)).float().contiguous() for m in (inputs, filters, outputs.T)]


class Winograd:
    """A convolution without padding. `weight` is [out, in, 3, 3]; `grouped` makes a 1×1 one."""

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor | None,
        grouped: Callable[[Tensor, Tensor, int], Kernel],
        doubles: bool = False,
    ) -> None:
        self.to_points, to_filters, self.to_output = _transforms(doubles)
        self.scale = 2 if doubles else 1
        filters = (to_filters @ weight.view(-1, 9).T).view(-1, weight.shape[1], 1, 1)
        biases = weight.new_zeros(len(filters))
        if bias is not None:  # every power of the first number is 1, so this reaches all outputs
            biases[: len(bias)] = bias
        self.multiply = grouped(filters, biases, len(to_filters))

    def __call__(self, tile: Tensor) -> Tensor:
        maps, height, width = len(tile), *(self.scale * side - 2 for side in tile.shape[1:3])
        z = _transformed(self.to_points, self._patches(tile))
        z = self.multiply(z.view(1, 1, len(z), -1)).view(*z.shape[:2], -1)
        z = _transformed(self.to_output, z).view(maps, -(-height // _SIDE), -(-width // _SIDE), -1)
        return unblocked(z, _SIDE)[:, :height, :width]

    def _patches(self, tile: Tensor) -> Tensor:
        """[patches, positions, channels]. Those that reach past the tile repeat its edge."""
        side, step = (_SIDE + 2) // self.scale, _SIDE // self.scale
        y, x = (
            (torch.arange(0, size - side + step, step)[:, None] + torch.arange(side)).clamp_(
                max=size - 1
            )
            for size in tile.shape[1:3]
        )
        y, x = torch.broadcast_tensors(y[:, None, :, None], x[:, None, :])
        return picked(tile, y.reshape(-1, side**2), x.reshape(-1, side**2)).flatten(0, 1)


def _transformed(matrix: Tensor, patches: Tensor) -> Tensor:
    out = pool.empty((len(patches), len(matrix), patches.shape[-1]), like=patches)
    return torch.bmm(matrix.expand(len(patches), -1, -1), patches, out=out)
