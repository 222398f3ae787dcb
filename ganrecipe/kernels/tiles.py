"""Cutting, padding and gathering the positions of a tile."""

import numpy as np

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Box, Floats, Ints
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend


def reframed(tile: Tensor, have: Box, want: Box) -> Tensor:
    """The tile of `want`, cut from the tile of `have`, with zeros where that does not reach."""
    if have == want:
        return tile
    common = have.overlap(want)
    inner = tile if common == have else tile[common.within(have)]
    if common == want:
        return inner
    out = bordered(common, want, like=tile)
    out[common.within(want)] = inner
    return out


def bordered(inner: Box, outer: Box, like: Tensor) -> Tensor:
    """A tile of `outer` that is zero around `inner`, and uninitialised within it."""
    out = pool.empty((*outer.size, like.shape[-1]), like)
    for dim in (1, 2):
        part, length = inner[dim].within(outer[dim]), outer[dim].length
        for start, stop in (0, part.start), (part.stop, length):
            if start < stop:
                out.narrow(dim, start, stop - start).zero_()
    return out


def picked(tile: Tensor, y: Ints, x: Ints) -> Tensor:
    """These rows and columns of a tile, which may repeat."""
    maps, height, width, _ = tile.shape
    rows = (np.arange(maps)[:, None, None] * height + y[:, None]) * width + x
    return pool.rows(tile, torch.as_tensor(rows, device=tile.device))


def channels_first(tile: Tensor) -> Tensor:
    """A view of a tile as [N, C, H, W], which torch's image functions expect."""
    return tile.permute(0, 3, 1, 2)


def channels_last(image: Tensor) -> Tensor:
    return image.permute(0, 2, 3, 1)


def weighted_rows(matrix: Tensor, rows: Ints, weights: Floats, backend: Backend) -> Tensor:
    """The sum over t of weights[..., t] · matrix[rows[..., t]], in one pass: [sums, columns]."""
    indices = backend.indices(rows)
    amounts = backend.tensor(weights, matrix.dtype).expand_as(indices).flatten(0, -2)
    return F.embedding_bag(indices.flatten(0, -2), matrix, mode="sum", per_sample_weights=amounts)
