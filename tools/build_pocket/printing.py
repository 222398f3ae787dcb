"""Layers 12 to 14 and the head: from signed distances to colours."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tools.build_pocket.circuit import Array, Block, Setting, Signal, spread_taps, total
from tools.build_pocket.cutting import (
    DEPTH_SCALE,
    DISTANCES,
    GLOW_WASH,
    PACE_SCALE,
    SKY_WASH,
    SOFT_DEPTH,
    ZOOM_STEPS,
    shaped,
)
from tools.build_pocket.design import CUTOUTS, HALF, TO_LUMA_CHROMA, Design
from tools.build_pocket.filters import BILINEAR, CENTRE, SHUT, SIDES, interpolate_positive

EDGE = 2.6 / HALF  # the width of an edge before it is sharpened
STEEPEN = (0.7, 1.4)  # each zoom step adds twice this to the slope of an edge
LUMA_RANGE, CHROMA_RANGE = (-1.25, 1.9), (-1.3, 1.3)  # keep wild mixes from black and from neon
LIFT = 2.5  # the head's norm adds this, so that its ReLU passes luma and chroma
GATE = 2 * LIFT  # opens a channel in the head
LUMA_SCALE, DETAIL_SCALE, GATED_SCALE = 0.5, 1.5, 0.3  # about as loud as the other channels

# Channels at 256 x 256.
MASKS = np.arange(2 * CUTOUTS).reshape(CUTOUTS, 2)
WASHES = 20 + np.arange(6).reshape(2, 3)  # [(horizon, glow), component]
DEPTH, HAZES, LUMAS = 26, (27, 28), (29, 30, 31)

# Channels at 512 x 512: [(luma, chroma, chroma, zero), (everywhere, at the border, at a corner)].
COMPONENTS = np.arange(12).reshape(4, 3)
DETAILS = range(12, 32)


@dataclass(frozen=True)
class Sharpening:
    """The trained weights: four convolutions from luma to the detail that bilinear x2 misses."""

    first: Array  # [4, 1, 3, 3]
    second: Array  # [4, 5, 3, 3]; the last input is the luma again
    third: Array  # [20, 4, 1, 1]
    fourth: Array  # [1, 20, 3, 3]


def coverage(block: Block, cutout: int) -> Signal:
    """0 off a cutout, passing 1 just inside its edge, in round 2."""
    plain, *gated = DISTANCES[cutout].reshape(-1, 2).tolist()
    distance = total(block.read(channel) for channel in plain) * 0.5
    for channels, zoom, gain in zip(gated, ZOOM_STEPS, STEEPEN, strict=True):
        inside, outside = (block.read_relu(c, 1.0, (1 / zoom - 1) * PACE_SCALE) for c in channels)
        distance += (inside - outside) * gain
    return block.relu(block.convolve(block.carry(distance), BILINEAR) * (1 / EDGE) + 0.5)


def behind(block: Block, wash: Signal, cover: Signal, bare: Signal) -> Signal:
    """wash * bare, to within 1/16: the mean of a bound from below and a bound from above."""
    return (block.relu(wash - cover) + bare - block.relu(-wash - cover + 1)) * 0.5


def stack_cutouts() -> Block:
    """Layer 12 finds how much of each cutout shows."""
    block = Block.at(12, 64, 32)
    covers = [coverage(block, cutout) for cutout in range(CUTOUTS)]
    bare = [block.relu(-total(covers[i:]) + 1) for i in range(CUTOUTS)] + [Signal(3, {}, 1.0)]
    for cutout, channels in enumerate(MASKS.tolist()):
        block.write(channels, bare[cutout + 1] - bare[cutout])
    sky, glow, depth = (
        interpolate_positive(block, block.relu(block.read(channel)))
        for channel in (SKY_WASH, GLOW_WASH, SOFT_DEPTH)
    )
    block.write(DEPTH, depth)
    spill = block.relu(glow) * 0.3  # some of the glow falls on the land
    halo = behind(block, glow, total(covers[1:]), bare[1])
    washes = behind(block, sky, total(covers), bare[0]), halo * 0.7 + spill
    for channels, wash in zip(WASHES.tolist(), washes, strict=True):
        block.write(channels, wash)
    return block


def tint(block: Block, channel: int, gain: Array) -> Signal:
    return block.read(channel, gain * 2) * 0.5  # times 2 to be clear of the least gain


def colour(block: Block, design: Design, component: int) -> Signal:
    """One component, without the backdrop or the haze."""
    channels = [*MASKS[:, component % 2], *WASHES[:, component]]
    gains = [*design.colours[:, component], *design.tints[:2, component]]
    return total(tint(block, int(c), gain) for c, gain in zip(channels, gains, strict=True))


def limited(block: Block, x: Signal, low: float, high: float, bias: Setting = 0.0) -> Signal:
    """x + bias, rising only slowly outside a range."""
    outside = block.relu(x, 1.0, bias - high) - block.relu(-x, 1.0, low - bias)
    return block.carry(x, 1.0, bias) - outside * 0.85


def print_luma(design: Design) -> Block:
    """Layer 13 works out the haze and the luma."""
    block = Block.at(13, 32, 32)
    passed = np.cumsum(design.casts, axis=0)
    behind_it = total(block.read(c, n) for c, n in zip(MASKS[:, 1].tolist(), passed, strict=True))
    gap = block.carry(-behind_it - block.read(DEPTH) * (1 / DEPTH_SCALE), 1.0, passed[-1])
    haze = shaped(block, gap, {0.0: 0.45, 0.15: 0.45, 0.35: 0.3, 1.0: -0.9, 2.2: -0.3})
    luma = block.carry(colour(block, design, 0), 1.0, design.backdrop[0])
    luma = block.finish(limited(block, luma, *LUMA_RANGE)) + block.carry(haze, design.tints[2, 0])
    block.write(LUMAS, luma * LUMA_SCALE)
    block.write(HAZES, block.relu(haze))
    return block


def find_detail(block: Block, luma: Signal, sides: Signal, weights: Sharpening) -> list[Signal]:
    """The luma and `sides` in round 3, then the sharpening's first three convolutions."""
    first = [block.relu(block.convolve(luma, k[0]) - sides * SHUT) for k in weights.first]
    luma, sides = block.carry(luma), block.carry(sides)
    # The luma's kernels sum to zero, so its constant drops out wherever the border is not shut.
    sums = [total(map(spread_taps, [*first, luma], kernels)) for kernels in weights.second]
    second = [block.relu(x - sides * (4 * SHUT)) for x in sums]
    mixes = weights.third[:, :, 0, 0].tolist()
    details = [total(x * weight for x, weight in zip(second, mix, strict=True)) for mix in mixes]
    return [block.carry(luma), block.carry(sides), *details]


def print_chroma(design: Design, weights: Sharpening) -> Block:
    """Layer 14 works out the chromas and starts to sharpen the luma."""
    block = Block.at(14, 32, 32)
    chromas = []
    for component, channel in enumerate(HAZES, start=1):
        chroma = colour(block, design, component) + tint(block, channel, design.tints[2, component])
        chroma = limited(block, chroma, *CHROMA_RANGE, design.backdrop[component])
        chromas.append(block.finish(chroma))
    luma = block.carry(total(block.read(c) for c in LUMAS) * (1 / len(LUMAS) / LUMA_SCALE))
    sides = -block.convolve(block.one(1), SIDES) + 4  # 0 inside, 1 at the border, 2 at a corner
    luma, sides, *details = find_detail(block, luma, sides, weights)
    for channel, detail in zip(DETAILS, details, strict=True):
        block.write(channel, detail * DETAIL_SCALE)
    for x, (plain, *gated) in zip(
        [luma, *chromas, Signal(3, {})], COMPONENTS.tolist(), strict=True
    ):
        block.write(plain, x)
        block.write(gated, (x + sides * GATE) * GATED_SCALE)
    return block


def head_norm() -> tuple[Array, Array]:
    """Gains and biases. Offsets live here, where hacks on layer 14 cannot scale them."""
    gains, biases = np.ones(32), np.zeros(32)
    gains[COMPONENTS[:, 1:]] = 1 / GATED_SCALE
    gains[COMPONENTS[-1, 0]] = 0  # a constant, which noise would only spoil
    biases[COMPONENTS] = LIFT - GATE * np.arange(3)
    return gains, biases


def head(weights: Sharpening) -> list[Signal]:
    """Red, green and blue before tanh, from the ReLUs of layer 14's channels."""

    def filtered(channels: Iterable[int], kernels: Iterable[Array]) -> Signal:
        units = (Signal(0, {(channel, 0, 0): 1.0}) for channel in channels)
        return total(map(spread_taps, units, kernels))

    kernels = BILINEAR, CENTRE / 4, CENTRE * 3 / 16  # padding takes 1/4 at a side, 7/16 at a corner
    *lifted, zero = (filtered(channels, kernels) for channels in COMPONENTS.tolist())
    components = [x - zero for x in lifted]
    components[0] += filtered(DETAILS, weights.fourth[0] / DETAIL_SCALE)
    to_rgb = np.linalg.inv(TO_LUMA_CHROMA).tolist()
    return [total(x * weight for x, weight in zip(components, row, strict=True)) for row in to_rgb]


def blocks(design: Design, weights: Sharpening) -> list[Block]:
    """Layers 12 to 14."""
    return [stack_cutouts(), print_luma(design), print_chroma(design, weights)]
