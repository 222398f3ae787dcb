"""Continues a finished picture past its edges, and leaves what is within them as it is."""

import itertools
from collections.abc import Callable
from functools import cached_property

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Box, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import assembled
from ganrecipe.maps.growth import Sum
from ganrecipe.maps.layout import Window
from ganrecipe.maps.sampling import Reframing, Sampled
from ganrecipe.maps.stage import Need, Stage


def continued(picture: Stage, draw_wide: Callable[[], Stage]) -> Stage:
    """`draw_wide` gives nearly the same picture, with a margin on both sides of either axis.

    Each side has stages of its own. A tile that two sides shared would cover all between them.
    """
    above, below, before, after = (_corrected(draw_wide(), picture) for _ in range(4))
    return Inset(above, below, before, after, picture)


def _corrected(wide: Stage, picture: Stage) -> Stage:
    """What it gets wrong within the edges is reflected onto its margins, so that they meet."""
    (_, y, x), (_, height, width) = _centred(picture, wide), wide.shape.box.size
    error = Sum(picture, Window(wide, y.length, x.length, y.start, x.start), -1)
    outwards = Reframing.of(picture.shape, -y.start, -x.start, height, width, "reflect")
    return Sum(wide, Sampled(error, height, width, outwards), 1)


def _centred(inner: Stage, outer: Stage) -> Box:
    (_, height, width), (_, high, wide) = inner.shape.box.size, outer.shape.box.size
    return Box.at((wide - width) // 2, (high - height) // 2, width, height)


class Inset(Stage):
    """A picture in the middle of a larger one, which comes from another stage on each side."""

    above: Stage
    below: Stage
    before: Stage
    after: Stage
    inner: Stage

    @cached_property
    def inside(self) -> Box:
        return _centred(self.inner, self.above)

    def needs(self, box: Box) -> list[Need]:
        return [self._need(Box(box.maps, y, x)) for y, x in itertools.product(*self._spans(box))]

    def _need(self, part: Box) -> Need:
        _, y, x = self.inside
        if not y.start <= part.y.start < y.stop:
            return Need(self.above if part.y.start < y.start else self.below, part)
        if not x.start <= part.x.start < x.stop:
            return Need(self.before if part.x.start < x.start else self.after, part)
        return Need(self.inner, part.shifted(-y.start, -x.start))

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        return assembled(tiles, len(self._spans(box)[1]))

    def _spans(self, box: Box) -> list[list[Span]]:
        """Down and across, the box cut at the inner picture's edges."""
        cuts = (
            sorted({*span, *(edge for edge in edges if span.start < edge < span.stop)})
            for span, edges in zip(box[1:], self.inside[1:], strict=True)
        )
        return [list(itertools.starmap(Span, itertools.pairwise(each))) for each in cuts]
