"""Continues a finished picture past its edges, and leaves what is within them as it is."""

import itertools
from functools import cached_property

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Shape, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.growth import Sum
from ganrecipe.maps.layout import Window
from ganrecipe.maps.sampling import Reframing, Sampled
from ganrecipe.maps.stage import Need, Stage


def continued(picture: Stage, wide: Stage) -> Stage:
    """`wide` is nearly the same picture, drawn with a margin on both sides of either axis.

    What it gets wrong within the edges is reflected onto its margins, so that they meet exactly.
    """
    (_, height, width), (_, high, broad) = picture.shape.box.size, wide.shape.box.size
    top, left = (high - height) // 2, (broad - width) // 2
    error = Sum(picture, Window(wide, height, width, top, left), -1)
    outwards = Reframing.of(picture.shape, -top, -left, high, broad, "reflect")
    return Inset(Sum(wide, Sampled(error, high, broad, outwards), 1), picture, top, left)


class Inset(Stage):
    """One picture laid on another, of which only the rest is computed."""

    outer: Stage
    inner: Stage
    top: int
    left: int

    @cached_property
    def shape(self) -> Shape:
        return self.outer.shape

    def needs(self, box: Box) -> list[Need]:
        inside = self.inner.shape.box.shifted(self.top, self.left)
        parts = (Box(box.maps, y, x) for y, x in itertools.product(*self._spans(box)))
        return [
            Need(self.inner, part.shifted(-self.top, -self.left))
            if part.overlap(inside) == part
            else Need(self.outer, part)
            for part in parts
        ]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        if len(tiles) == 1:
            return tiles[0]
        across = len(self._spans(box)[1])
        rows = [torch.cat(tiles[n : n + across], dim=2) for n in range(0, len(tiles), across)]
        return torch.cat(rows, dim=1)

    def _spans(self, box: Box) -> list[list[Span]]:
        """Down and across, the box cut at the inner picture's edges."""
        inside = self.inner.shape.box.shifted(self.top, self.left)
        cuts = (
            sorted({*span, *(edge for edge in edges if span.start < edge < span.stop)})
            for span, edges in zip(box[1:], inside[1:], strict=True)
        )
        return [list(itertools.starmap(Span, itertools.pairwise(each))) for each in cuts]
