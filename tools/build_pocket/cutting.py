"""Layers 6 to 11: from each cutout's coordinates to the signed distance from its edge."""

from collections.abc import Sequence

import numpy as np

from tools.build_pocket.circuit import Array, Block, Signal, total
from tools.build_pocket.design import BENDS, CUTOUTS, GRAIN, HALF, PERIODS, SKY, Design
from tools.build_pocket.filters import (
    ACROSS,
    BILINEAR,
    DOWN,
    SHUT,
    along,
    ends,
    interpolate,
    interpolate_positive,
    replace_border,
)
from tools.build_pocket.layout import FIRST_SINGLE, POSITION, SEAM, SINGLES, curve_channels, single

# Channels at 32 x 32, beside the layout's.
FIRST_CUTS = FIRST_SINGLE + len(SINGLES)

# Channels at 64 x 64. Layer 10 keeps the lower half, so that half stays empty.
CUTS = 64 + np.arange(2 * CUTOUTS).reshape(CUTOUTS, 2)
RIPPLES = 84 + np.arange(4 * (CUTOUTS - 1)).reshape(CUTOUTS - 1, 2, 2)  # [cutout - 1, cut, grain]
SKY_IN, PACE, GRAINS_IN, SKY_OUT, GLOW_OUT, SUN_RIPPLE = 120, 121, (122, 123), 124, 125, 126

# Channels at 128 x 128.
DISTANCES = np.arange(6 * CUTOUTS).reshape(CUTOUTS, 6)  # twice plain, then twice for each zoom step
SKY_WASH, GLOW_WASH, SOFT_DEPTH = 60, 61, 62

ZOOM_STEPS = (1.7, 3.6)  # enlargements from which edges are steepened, to stay as sharp
OVERLAP = 2.4 / HALF  # a trimmed cutout overhangs, or the one under it would show as a rim

# Hacks act in proportion to the spread of the channels, so none may be much louder than the rest.
OUTSIDE, INSIDE = 0.5, 0.3  # distances stop here; haze reaches less far than OUTSIDE
RIPPLE_SCALE, DEPTH_SCALE, PACE_SCALE = 0.25, 0.25, 0.75


def trace(block: Block, channels: Sequence[int], ramps: Array, bends: Sequence[int]) -> Signal:
    """A polyline of the coordinate in `channels`."""
    straight = block.read(channels[0], *ramps[0])
    corners = zip(channels[1:], ramps[1:], bends, strict=True)
    return straight + total(block.read_relu(c, *ramp) * sign for c, ramp, sign in corners)


def cut_cutouts(block: Block, design: Design, cut: int) -> list[Signal]:
    """One cut of every cutout, in round 1. In a seam its relief shrinks to nothing."""
    seam_across, seam_down = (block.read(single(SEAM + axis)) for axis in (ACROSS, DOWN))
    cuts = []
    for cutout in range(CUTOUTS):
        f = trace(block, curve_channels(cutout, ACROSS), design.across[cutout, cut], BENDS[ACROSS])
        g = trace(block, curve_channels(cutout, DOWN), design.down[cutout, cut], BENDS[DOWN])
        relief = block.relu(f - seam_across) - block.relu(-f - seam_across)
        cuts.append(relief + block.carry(g) - block.carry(seam_down, design.shy[cutout]))
    return cuts


def measure_pace(block: Block, position: Signal) -> Signal:
    """1 in a plain picture, and 1 / n once a hack has enlarged it n times."""
    rise = block.convolve(block.carry(position), along(DOWN, -8, 0, 8))
    border = ends(block, 1, DOWN) * SHUT
    pace = block.relu(rise - border) + block.relu(-rise - border)
    return block.relu(pace) - block.relu(pace - 1)


def first_cuts(design: Design) -> Block:
    """Layer 6. It also replaces the position by the pace."""
    block = Block.at(6, 256, 256)
    for cutout, cut in enumerate(cut_cutouts(block, design, 0)):
        block.write(FIRST_CUTS + cutout, cut)
    position = block.read(single(POSITION + DOWN))
    pace = measure_pace(block, position)
    block.write(single(POSITION + DOWN), pace - block.finish(position))
    return block


def second_cuts(design: Design) -> Block:
    """Layer 7. It also interpolates all that the later layers need."""
    block = Block.at(7, 256, 128)
    coarse = dict(zip(CUTS[:, 1].tolist(), cut_cutouts(block, design, 1), strict=True))
    moves = {int(CUTS[cutout, 0]): FIRST_CUTS + cutout for cutout in range(CUTOUTS)}
    moves |= {SKY_IN: single(SKY), PACE: single(POSITION + DOWN)}
    moves |= {channel: single(GRAIN + i) for i, channel in enumerate(GRAINS_IN)}
    coarse |= {target: block.carry(block.read(source)) for target, source in moves.items()}
    for channel, smooth in zip(coarse, interpolate(block, list(coarse.values())), strict=True):
        block.write(channel, smooth)
    return block


def fold(block: Block, x: Signal, times: int) -> Signal:
    """As x goes from 0 to 1, this runs between 0 and 1 `times` times."""
    changes = np.diff(np.diff(np.arange(times + 1.0) % 2), prepend=0, append=0).tolist()
    return shaped(block, x * times, dict(enumerate(changes)))


def ripple(block: Block, x: Signal, wave: Array) -> Signal:
    """32 periods of a symmetrical wave, centred on x = 0."""
    phase = fold(block, fold(block, x * (PERIODS / 32) + 0.5, 4), 8)
    corners = zip(wave[1:], BENDS[DOWN], strict=True)
    return block.carry(phase, *wave[0]) + total(block.relu(phase, *r) * s for r, s in corners)


def shaped(block: Block, x: Signal, bends: dict[float, float]) -> Signal:
    """A polyline that starts at 0 and changes its slope by `bends[x]` at each x."""
    return total(block.relu(x - at) * change for at, change in bends.items())


def add_detail(design: Design) -> Block:
    """Layer 9 unites cuts, folds the grains into ripples, and eases the sky and the glow."""
    block = Block.at(9, 128, 128)
    for cutout in range(1, CUTOUTS):
        first, second = (block.read(channel) for channel in CUTS[cutout].tolist())
        block.write(int(CUTS[cutout, 0]), block.relu(second - first, design.joins[cutout, 1]))
    waves = [ripple(block, block.read(c), w) for c, w in zip(GRAINS_IN, design.waves, strict=True)]
    for grain, wave in enumerate(waves):
        block.write(RIPPLES[..., grain].ravel().tolist(), wave * RIPPLE_SCALE)
    block.write(SUN_RIPPLE, waves[1] * RIPPLE_SCALE)
    sky = {-0.2: 0.4, 0.15: 0.5, 0.45: 0.3, 0.9: -0.7, 1.06: -0.5}
    block.write(SKY_OUT, shaped(block, block.read(SKY_IN), sky))
    glow = {-0.2: 0.1, 0.1: 0.25, 0.35: 0.45, 0.58: 0.65, 0.78: 0.7, 1.0: -2.15}
    block.write(GLOW_OUT, shaped(block, block.read(int(CUTS[0, 1])), glow))
    return block


def rippled_cut(block: Block, design: Design, cutout: int, cut: int) -> Signal:
    """A cut with its ripples, interpolated. The padding scales it but leaves its edge in place."""
    channels = RIPPLES[cutout - 1, cut].tolist() if cutout else [SUN_RIPPLE]
    gains = design.grains[cutout, cut, -len(channels) :] * 16  # clear of the least gain
    # The usual headroom, over the least gain, would round enough to move edges.
    ripples = total(block.read_relu(c, g, 1.0) - 1 for c, g in zip(channels, gains, strict=True))
    plain = block.read_relu(int(CUTS[cutout, cut]), 1.0, OUTSIDE) - OUTSIDE
    coarse = -block.relu(-plain - ripples * (1 / 16 / RIPPLE_SCALE) + INSIDE) + INSIDE
    return block.convolve(coarse, BILINEAR)


def intersect(block: Block, design: Design, cutout: int) -> Signal:
    first = rippled_cut(block, design, cutout, 0)
    if cutout == 0:
        return block.carry(first)
    second = rippled_cut(block, design, cutout, 1)
    return block.carry(first) - block.relu(first - second, design.joins[cutout, 0])


def trim(
    block: Block, design: Design, outlines: Sequence[Signal], cutout: int, pace: Signal
) -> Signal:
    distance = block.carry(outlines[cutout])
    for places in (1, 2):
        if cutout > places:
            overhang = outlines[cutout] - outlines[cutout - places] - pace * OVERLAP
            distance -= block.relu(overhang, design.trims[cutout, places - 1])
    return distance


def join_cuts(design: Design) -> Block:
    """Layer 10 intersects cuts and trims cutouts, at 128 x 128 so that corners are sharp."""
    block = Block.at(10, 128, 64)
    outlines = [intersect(block, design, cutout) for cutout in range(CUTOUTS)]
    pace = block.carry(block.carry(block.read(PACE)))
    slowing = (-block.carry(pace) + 1) * PACE_SCALE
    for cutout, channels in enumerate(DISTANCES.tolist()):
        distance = trim(block, design, outlines, cutout, pace)
        gated = [distance + slowing, -distance + slowing] * len(ZOOM_STEPS)
        for channel, signal in zip(channels, [distance, distance, *gated], strict=True):
            block.write(channel, signal)
    for source, target in ((SKY_OUT, SKY_WASH), (GLOW_OUT, GLOW_WASH)):
        block.write(target, interpolate_positive(block, block.relu(block.read(source))))
    return block


def soften(design: Design) -> Block:
    """Layer 11 counts the cutouts in front that leave a point bare, with their edges blurred.

    The same count with sharp edges, less this one, is the haze beside each cutout.
    """
    block = Block.at(11, 64, 64)
    covers = []
    for (wide, narrow), casts in zip(DISTANCES[1:, :2].tolist(), design.casts[1:], strict=True):
        gain = casts * design.haze_falloff
        near = block.read_relu(narrow, gain * 2.2, casts)
        covers.append(block.read_relu(wide, gain, casts) * 0.5 + near * 0.5)
    bare = [block.relu(-total(covers[i:]) + 1, c) for i, c in enumerate(design.casts[1:])]
    block.write(SOFT_DEPTH, replace_border(block, block.relu(total(bare))) * DEPTH_SCALE)
    return block


def blocks(design: Design) -> list[Block]:
    """Layers 6, 7 and 9 to 11."""
    return [step(design) for step in (first_cuts, second_cuts, add_detail, join_cuts, soften)]
