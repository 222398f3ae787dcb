"""What a layer is conditioned on, position by position."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Floats, Shape, Span
from ganrecipe.identity import Node
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.regions import Points, Regions

# All that a generator needs to draw one unbent picture. Only its own family looks inside it.
Cell = Any


class CellWeights(NamedTuple):
    """The cells that have a share in a box, and the shares: [maps, height, width, cells].

    A dimension along which the shares do not vary has length 1.
    """

    cells: tuple[Cell, ...]
    shares: "Tensor | None"  # None for a single cell
    box: Box
    steady: Span  # rows that are all alike, which are much cheaper to scale

    def scale(
        self, tile: Tensor, gains: Sequence[Tensor], biases: Sequence[Tensor], box: Box, out: Tensor
    ) -> Tensor:
        """Put tile · gain + bias in `out`, given each cell's gain and bias per channel."""
        if len(gains) == 1:
            return torch.addcmul(biases[0], tile, gains[0], out=out)
        steady = self.steady.overlap(box.y)
        around = Span(box.y.start, steady.start), steady, Span(steady.stop, box.y.stop)
        for rows in around if steady.length else [box.y]:
            if rows.length:
                part = box._replace(y=Span(rows.start, rows.start + 1) if rows is steady else rows)
                gain, bias = self.spread(gains, part), self.spread(biases, part)
                index = slice(None), rows.within(box.y)
                torch.addcmul(bias, tile[index], gain, out=out[index])
        return out

    def spread(self, vectors: Sequence[Tensor], box: Box) -> Tensor:
        """Each cell's vector blended over `box`, in a shape that broadcasts to that tile."""
        if self.shares is None or len(vectors) == 1:
            return vectors[0]
        index = zip(box.within(self.box), self.shares.shape, strict=False)
        shares = self.shares[tuple(part if size > 1 else slice(None) for part, size in index)]
        out = pool.empty((*shares.shape[:3], len(vectors[0])), like=shares)
        torch.mm(shares.flatten(0, 2), torch.stack(list(vectors)), out=out.flatten(0, 2))
        return out


class Conditions(Node):
    cells: tuple[Cell, ...]
    regions: Regions

    def over(self, box: Box, shape: Shape, backend: Backend) -> CellWeights:
        shares = self.regions.shares(Points.of(box, shape))
        cells = tuple(self.cells[cell] for cell in shares)
        if len(cells) == 1:
            return CellWeights(cells, None, box, box.y)
        stacked = np.stack(np.broadcast_arrays(*shares.values()), axis=-1, dtype=np.float32)
        return CellWeights(
            cells, backend.tensor(stacked), box, _steady(stacked).shifted(box.y.start)
        )


def _steady(shares: Floats) -> Span:
    """The longest run of equal rows, if the shares vary both ways and it is worth having."""
    if min(shares.shape[1:3]) < 16:
        return Span(0, 0)
    changes = np.flatnonzero((shares[:, 1:] != shares[:, :-1]).any(axis=(0, 2, 3))) + 1
    cuts = np.concatenate([[0], changes, shares.shape[1:2]])
    longest = np.diff(cuts).argmax()
    run = Span(int(cuts[longest]), int(cuts[longest + 1]))
    return run if run.length >= 8 else Span(0, 0)
