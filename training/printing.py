"""Layers 12 to 14 and the head: from signed distances to colours."""

from dataclasses import dataclass

import numpy as np

from training.circuit import Array, Block, Setting, Signal, base_sign, spread_taps, total
from training.cutting import DISTANCES, GLOW_WASH, SKY_WASH, SOFT_DEPTH, shaped
from training.design import HALF, SHEETS, TO_LUMA_CHROMA, Design
from training.filters import BILINEAR, CENTRE, SHUT, SIDES, interpolate_positive
from training.layout import BOOST

EDGE = 2.6 / HALF  # the width of an edge before it is sharpened
STEEPEN = (0.7, 1.4)  # each zoom step adds twice this to the slope of an edge
SHIFT = 12.0  # keeps signed gains on the masks positive; the same sum is then taken off again
LUMA_RANGE, CHROMA_RANGE = (-1.25, 1.9), (-1.3, 1.3)  # keep wild mixes from black and from neon
LIFT = 4.0  # keeps luma and chroma positive in the head

# Channels at 256 x 256.
MASKS = np.arange(2 * SHEETS).reshape(SHEETS, 2)
WASHES = 20 + np.arange(6).reshape(2, 3)  # [(horizon, glow), component]
DEPTH, COVERED, HAZES = 26, 27, (28, 29)
LUMAS = (20, 23, 26)  # layer 13 is the last to read these, so it can replace them

# Channels at 512 x 512: each component everywhere, at the border and at the corners.
COMPONENTS = (LUMAS, (0, 1, 2), (3, 4, 5))
CORNER = 6
DETAILS = [c for c in range(7, 32) if c not in LUMAS]


@dataclass(frozen=True)
class Sharpening:
    """The trained weights: four convolutions from luma to the detail that bilinear x2 misses."""

    first: Array  # [5, 1, 3, 3]
    second: Array  # [5, 5, 3, 3]
    third: Array  # [22, 5, 1, 1]
    fourth: Array  # [1, 22, 3, 3]


def coverage(block: Block, sheet: int) -> Signal:
    """0 off a sheet, passing 1 just inside its edge, in round 2."""
    plain, _, *gated = DISTANCES[sheet].tolist()
    distance = block.read(plain)
    for positive, negative, gain in zip(gated[::2], gated[1::2], STEEPEN, strict=True):
        distance += (block.read_relu(positive) - block.read_relu(negative)) * gain
    return block.relu(block.convolve(block.carry(distance), BILINEAR) * (1 / EDGE) + 0.5)


def behind(block: Block, wash: Signal, cover: Signal, bare: Signal) -> Signal:
    """wash * bare, to within 1/16: the mean of a bound from below and a bound from above."""
    return (block.relu(wash - cover) + bare - block.relu(-wash - cover + 1)) * 0.5


def stack_sheets(design: Design) -> Block:
    """Layer 12 finds how much of each sheet shows."""
    block = Block(64, 32, level=BOOST**2, boost=BOOST)
    covers = [coverage(block, sheet) for sheet in range(SHEETS)]
    bare = [block.relu(-total(covers[i:]) + 1) for i in range(SHEETS)] + [Signal(3, {}, 1.0)]
    for sheet, channels in enumerate(MASKS.tolist()):
        block.write(channels, bare[sheet + 1] - bare[sheet])
    block.write(COVERED, -bare[0] + 1)
    sky, glow, depth = (
        interpolate_positive(block, block.relu(block.read(channel)))
        for channel in (SKY_WASH, GLOW_WASH, SOFT_DEPTH)
    )
    block.write(DEPTH, depth)
    spill = block.relu(glow) * 0.3  # some of the glow falls on the land
    halo = behind(block, glow, total(covers[1:]), bare[1])
    washes = behind(block, sky, total(covers), bare[0]), halo * 0.7 + spill
    for (wash, component), channel in np.ndenumerate(WASHES):
        block.write(int(channel), washes[wash] * base_sign(design.tints[wash, component]))
    return block


def weigh_masks(block: Block, copy: int, values: Array, covered: Signal) -> Signal:
    """The value of the sheet that shows, or 0 in the sky."""
    shifts = zip(MASKS[:, copy].tolist(), values + SHIFT, strict=True)
    return total(block.read(channel, gain) for channel, gain in shifts) - covered * SHIFT


def tint(block: Block, channel: int, gain: Array) -> Signal:
    """Reads a wash, which was written with the sign of the zero embedding's gain."""
    return block.read(channel, gain * base_sign(gain) * 4) * 0.25


def colour(block: Block, design: Design, component: int, covered: Signal) -> Signal:
    """One component, without the backdrop or the haze."""
    sheets = weigh_masks(block, component % 2, design.colours[:, component], covered)
    washes = enumerate(WASHES[:, component].tolist())
    return sheets + total(tint(block, c, design.tints[wash, component]) for wash, c in washes)


def limited(block: Block, x: Signal, low: float, high: float, bias: Setting = 0.0) -> Signal:
    """x + bias, rising only slowly outside a range."""
    outside = block.relu(x, 1.0, bias - high) - block.relu(-x, 1.0, low - bias)
    return block.carry(x, 1.0, bias) - outside * 0.85


def print_luma(design: Design) -> Block:
    """Layer 13 works out the haze and the luma."""
    block = Block(32, 32, level=BOOST**3)
    covered = block.read(COVERED)
    passed = np.cumsum(design.casts, axis=0)
    gap = block.carry(weigh_masks(block, 1, -passed, covered) - block.read(DEPTH), 1.0, passed[-1])
    haze = shaped(block, gap, {0.0: 0.45, 0.15: 0.45, 0.35: 0.3, 1.0: -0.9, 2.2: -0.3})
    luma = block.carry(colour(block, design, 0, covered), 1.0, design.backdrop[0])
    luma = block.finish(limited(block, luma, *LUMA_RANGE)) + block.carry(haze, design.tints[2, 0])
    block.write(LUMAS, luma * BOOST)
    haze = block.relu(haze)
    for channel, gain in zip(HAZES, design.tints[2, 1:], strict=True):
        block.write(channel, haze * base_sign(gain))
    return block


def find_detail(block: Block, luma: Signal, border: Signal, weights: Sharpening) -> list[Signal]:
    """The first three convolutions of the sharpening, shut at the border."""
    first = [block.relu(block.convolve(luma, k[0]) - border * SHUT) for k in weights.first]
    second = [
        block.relu(total(block.convolve(x, k) for x, k in zip(first, kernels, strict=True)))
        for kernels in weights.second
    ]
    mixes = weights.third[:, :, 0, 0].tolist()
    return [total(x * weight for x, weight in zip(second, mix, strict=True)) for mix in mixes]


def print_chroma(design: Design, weights: Sharpening) -> Block:
    """Layer 14 works out the chromas and starts to sharpen the luma."""
    block = Block(32, 32, level=BOOST**3, boost=BOOST)
    covered = block.read(COVERED)
    components = [Signal(3, {})]  # the shortcut brings the luma
    for component, channel in enumerate(HAZES, start=1):
        haze = tint(block, channel, design.tints[2, component])
        chroma = colour(block, design, component, covered) + haze
        chroma = limited(block, chroma, *CHROMA_RANGE, design.backdrop[component])
        components.append(block.finish(chroma))
    luma = block.carry(block.read_relu(LUMAS[0], 1.0, LIFT * BOOST) * (1 / BOOST) - LIFT)
    sides = -block.convolve(block.one(1), SIDES) + 4  # 0 inside, 1 at the border, 2 at a corner
    for channel, detail in zip(DETAILS, find_detail(block, luma, sides, weights), strict=True):
        block.write(channel, detail)
    sides = block.finish(sides)
    for x, channels in zip(components, COMPONENTS, strict=True):
        for needed, channel in enumerate(channels):
            block.write(channel, x + LIFT + ((sides - needed) * SHUT if needed else 0.0))
    block.write(CORNER, sides * 2 - 3)
    return block


def head(weights: Sharpening) -> list[Signal]:
    """Red, green and blue before tanh, from the ReLUs of layer 14's channels."""

    def channel(index: int, kernel: Array) -> Signal:
        return spread_taps(Signal(0, {(index, 0, 0): 1.0}), kernel)

    # The padding takes 1/4 of a border pixel and 7/16 of a corner.
    overshoot = channel(CORNER, CENTRE * SHUT / 4) + LIFT
    components = [
        channel(plain, BILINEAR)
        + channel(border, CENTRE / 4)
        + channel(corner, CENTRE * 3 / 16)
        - overshoot
        for plain, border, corner in COMPONENTS
    ]
    components[0] += total(channel(c, k) for c, k in zip(DETAILS, weights.fourth[0], strict=True))
    to_rgb = np.linalg.inv(TO_LUMA_CHROMA).tolist()
    return [total(x * weight for x, weight in zip(components, row, strict=True)) for row in to_rgb]


def blocks(design: Design, weights: Sharpening) -> list[Block]:
    """Layers 12 to 14."""
    return [stack_sheets(design), print_luma(design), print_chroma(design, weights)]
