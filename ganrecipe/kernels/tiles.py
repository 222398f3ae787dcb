"""Cutting, padding and gathering the positions of a tile."""

import math

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Box
from ganrecipe.kernels import pool

_SMALL = 1 << 23  # elements that a GPU clears in less time than it takes to start on four borders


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
    if inner != outer and not out.is_cpu and out.numel() < _SMALL:
        return out.zero_()
    for dim in (1, 2):
        part, length = inner[dim].within(outer[dim]), outer[dim].length
        for start, stop in (0, part.start), (part.stop, length):
            if start < stop:
                out.narrow(dim, start, stop - start).zero_()
    return out


def picked(tile: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """These rows and columns of each map in a tile. They broadcast to [maps, height, width]."""
    maps, height, width, _ = tile.shape
    tops = torch.arange(0, maps * height, height, device=tile.device).view(-1, 1, 1)
    return pool.rows(tile, (tops + y) * width + x)


def unblocked(tile: Tensor, side: int) -> Tensor:
    """From a tile whose channels hold a square of side × side positions, the tile of those."""
    maps, height, width, _ = tile.shape
    squares = tile.view(maps, height, width, side, -1).transpose(2, 3)
    return pool.copy(squares).view(maps, side * height, side * width, -1)


def channels_first(tile: Tensor) -> Tensor:
    """A view of a tile as [N, C, H, W], which torch's image functions expect."""
    return tile.permute(0, 3, 1, 2)


def channels_last(image: Tensor) -> Tensor:
    return image.permute(0, 2, 3, 1)


def weighted_rows(matrix: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    """The sum over t of weights[..., t] · matrix[rows[..., t]], in one pass: [..., columns]."""
    rows, weights = torch.broadcast_tensors(rows, weights.to(matrix.dtype))
    sums = F.embedding_bag(
        rows.flatten(0, -2), matrix, mode="sum", per_sample_weights=weights.flatten(0, -2)
    )
    return sums.view(*rows.shape[:-1], -1)


def filtered(tile: Tensor, dim: int, taps: Tensor, weights: Tensor) -> Tensor:
    """Weighted sums of the rows (`dim` 1) or columns of a dense tile. `taps` is [sums, terms]."""
    lines, length = math.prod(tile.shape[:dim]), tile.shape[dim]
    starts = torch.arange(0, lines * length, length, dtype=torch.int32, device=tile.device)
    sums = weighted_rows(tile.view(lines * length, -1), starts.view(-1, 1, 1) + taps.int(), weights)
    return sums.view(*tile.shape[:dim], len(taps), *tile.shape[dim + 1 :])


def assembled(tiles: list[Tensor], across: int) -> Tensor:
    """One tile from several, which are given row by row."""
    if len(tiles) == 1:
        return tiles[0]
    rows = [torch.cat(tiles[n : n + across], dim=2) for n in range(0, len(tiles), across)]
    return torch.cat(rows, dim=1)
