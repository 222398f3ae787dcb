"""Resampling inside a block. Convolutions pad with zeros; these undo the frame that would make."""

from collections.abc import Sequence

import numpy as np

from tools.build_pocket.circuit import HEADROOM, Array, Block, Signal, total

SHUT = 16.0  # subtracted from a signal to hold its ReLU shut; more would cost precision

ACROSS, DOWN = 0, 1
BILINEAR = np.outer([1, 2, 1], [1, 2, 1]) / 16  # after nearest x2, this is bilinear x2
SIDES = np.array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
DIAGONALS = np.array([[1.0, 0, 1], [0, 0, 0], [1, 0, 1]])
CENTRE = np.array([[0.0, 0, 0], [0, 1, 0], [0, 0, 0]])


def along(axis: int, *weights: float) -> Array:
    """A kernel of three weights along one axis."""
    kernel = np.outer([0.0, 1, 0], weights)
    return kernel if axis == ACROSS else kernel.T


def ends(block: Block, depth: int, axis: int) -> Signal:
    """1 at the first and last position along an axis, otherwise 0."""
    return block.convolve(block.one(depth), along(axis, -1, 2, -1))


def only_at(block: Block, mask: Signal, signals: Sequence[Signal]) -> list[Signal]:
    """Each signal, from -4 to 4, where the mask is 1, and 0 where it is 0, one round later."""
    offset = block.relu(mask) * (HEADROOM / 2)
    return [block.relu(x + HEADROOM / 2 + (mask - 1) * HEADROOM) - offset for x in signals]


def interpolate(block: Block, signals: Sequence[Signal]) -> list[Signal]:
    """Bilinear x2 from round 1 to round 3, repeating the border. Takes two units a signal."""
    for axis in (ACROSS, DOWN):
        lost = only_at(block, ends(block, signals[0].depth, axis), signals)
        blurred = [block.carry(block.convolve(x, along(axis, 0.25, 0.5, 0.25))) for x in signals]
        signals = [x + padding * 0.25 for x, padding in zip(blurred, lost, strict=True)]
    return list(signals)


def interpolate_positive(block: Block, x: Signal) -> Signal:
    """Bilinear x2 from round 1 to round 2, for a smooth signal that is never negative."""
    inside = block.convolve(block.one(1), DIAGONALS - SIDES) + 1
    lost = block.convolve(x, (13 * CENTRE - 3 * SIDES) / 16)  # 1/4 at a side, 7/16 at a corner
    return block.relu(block.convolve(x, BILINEAR)) + block.relu(lost - inside * SHUT)


def extrapolate(block: Block, signals: Sequence[Signal]) -> list[Signal]:
    """What to add to freshly interpolated signals so that slopes run on to the border."""
    for_axes = []
    for axis in (ACROSS, DOWN):
        steps = [block.convolve(x, along(axis, -1, 1, -1)) for x in signals]
        for_axes.append(only_at(block, ends(block, 1, axis), steps))
    return [across + down for across, down in zip(*for_axes, strict=True)]


def replace_border(block: Block, x: Signal) -> Signal:
    """A positive signal of round 2, with its outermost positions copied from further in."""
    across, down = ends(block, 2, ACROSS), ends(block, 2, DOWN)
    corner = block.convolve(block.one(2), np.outer([-1, 2, -1], [-1, 2, -1]))
    regions = [
        (CENTRE, corner - across - down + 1),
        (along(ACROSS, 1, 0, 1), across - corner),
        (along(DOWN, 1, 0, 1), down - corner),
        (DIAGONALS, corner),
    ]
    return total(block.relu(block.convolve(x, k) + (mask - 1) * (4 * SHUT)) for k, mask in regions)
