"""Has the model draw on past the canvas's edge, for a bleed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ganrecipe.geometry import Box
from ganrecipe.hacks.base import Context
from ganrecipe.hacks.packing import Pack
from ganrecipe.maps.bleed import continued
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.growth import with_detail
from ganrecipe.maps.resample import magnified
from ganrecipe.maps.stage import Stage
from ganrecipe.plan.chain import Chain

_COARSENESS = 8  # pixels to a position, at the earliest layer from which it draws on


def with_margins(picture: Stage, chain: Chain, down: int, across: int) -> Stage:
    """`picture` is what `chain` has just built, at its last size. The margins are in its pixels."""
    return continued(picture, partial(_wide, chain, picture.shape.box, down, across))


def _wide(chain: Chain, box: Box, down: int, across: int) -> Stage:
    _, height, width = box.size
    size, extent = (height + 2 * down, width + 2 * across), (down / height, across / width)
    early = (n for n, layer in chain.layers.items() if layer.side * _COARSENESS <= chain.side)
    start = max(-1, *early, *chain.residuals, *(n for n, hacks in chain.hacks.items() if hacks))
    last, small = chain.canvases[max(chain.layers)]
    grown = min(n for n, (canvas, _) in chain.canvases.items() if canvas.growth == last.growth)
    wide = _drawn_on(chain, chain.canvases[max(start, grown)][0], max(start, grown), extent, size)
    if small:
        canvas, plain = chain.canvases[start]
        reduced = [round(side / by) for side, by in zip(size, last.growth, strict=True)]
        wide = with_detail(_drawn_on(chain, plain or canvas, start, extent, reduced), wide)
    return wide


def _drawn_on(
    chain: Chain, canvas: Canvas, layer: int, margins: tuple[float, float], size: Sequence[int]
) -> Stage:
    """The features are reflected after `layer`, and the later layers draw the pixels from those.

    `margins` are fractions of the canvas, and the result has `size` with them.
    """
    if not canvas.packed:
        canvas = Pack(feather=0).bend(canvas, Context(0, 0))
    _, height, width = canvas.features.shape.box.size
    top, left = (math.ceil(n) + 2 * (n > 0) for n in (margins[0] * height, margins[1] * width))
    canvas = canvas.reframed(-top, -left, height + 2 * top, width + 2 * left, "reflect")
    scale = chain.side / canvas.side
    for later in range(layer + 1, max(chain.layers) + 1):
        canvas = chain.advance(replace(canvas, attention="auto"), later)
    pixels = chain.model.architecture.finish(chain.model.weights, canvas)
    pixels = magnified(pixels, "x", size[1], scale * width * (1 + 2 * margins[1]))
    return magnified(pixels, "y", size[0], scale * height * (1 + 2 * margins[0]))
