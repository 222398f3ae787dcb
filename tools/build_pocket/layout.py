"""Layers -1 to 5: the coordinates of every cutout, as smooth fields that hacks can bend."""

import numpy as np

from tools.build_pocket.circuit import LEVELS, Z_DIM, Array, Block, Signal, total
from tools.build_pocket.design import (
    BENDS,
    CUTOUTS,
    FIELDS,
    GRAIN,
    GRID_X,
    GRID_Y,
    MOTIONS,
    SKY,
    Design,
)
from tools.build_pocket.filters import ACROSS, DOWN, SHUT, along, ends, extrapolate, interpolate

# After the design's fields come three pairs, each across and down: the position within the cell,
# how far that is outside the cell's middle, and the seams that layer 4 finds from the two.
POSITION, OUTSIDE, SEAM = FIELDS, FIELDS + 2, FIELDS + 4
MIDDLE = 0.25
COPIES = 8  # up to layer 4 a field is the mean of this many channels, which tempers noise
FIRST_MOTION = 256  # layer 3 drops the channels from here on

# From layer 5 on, u and v have one channel for each ReLU of their curves.
CURVE_WIDTHS = (1 + len(BENDS[0]), 1 + len(BENDS[1]))
FIRST_SINGLE = CUTOUTS * sum(CURVE_WIDTHS)
SINGLES = (SKY, SKY + 1, SKY + 2, POSITION + DOWN, SEAM + ACROSS, SEAM + DOWN)


def copies(field: int) -> range:
    return range(field * COPIES, (field + 1) * COPIES)


def curve_channels(cutout: int, axis: int) -> range:
    start = cutout * sum(CURVE_WIDTHS) + axis * CURVE_WIDTHS[0]
    return range(start, start + CURVE_WIDTHS[axis])


def single(field: int) -> int:
    return FIRST_SINGLE + SINGLES.index(field)


def motion_maps(field: int) -> Array:
    """[motion, z, 4, 4]: what each latent adds to each of a field's motions."""
    maps = np.zeros((MOTIONS, Z_DIM, 4, 4))
    own = 13 + 5 * field
    for i in range(4):
        maps[i, i] = 1  # the sun's shift and the subject's
        maps[4, 4 + i, :, i] = 1  # swell
        maps[5, 8 + i, i, :] = 1  # meander
        maps[7, own + 1 + i, :, i] = 1  # sway
    maps[6, own] = 1
    maps[8, 12] = GRID_Y if field in (*range(1, SKY, 2), GRAIN + 1) else GRID_X  # zoom
    return maps


def first_map(design: Design) -> tuple[Array, Array]:
    """The weight and bias of the linear layer that makes layer -1."""
    weight, bias = np.zeros((512, 4, 4, 2 * Z_DIM)), np.zeros((512, 4, 4))
    for field, looks in enumerate(design.maps):
        bias[copies(field)] = looks[..., 0]
        changes = looks[..., 1:] - looks[..., :1]
        weight[copies(field), :, :, Z_DIM : Z_DIM + changes.shape[-1]] = changes
        start = FIRST_MOTION + field * MOTIONS
        weight[start : start + MOTIONS, :, :, :Z_DIM] = motion_maps(field).transpose(0, 2, 3, 1)
    for axis, position in enumerate((GRID_X, GRID_Y)):
        bias[copies(POSITION + axis)] = position
        bias[copies(OUTSIDE + axis)] = np.abs(position) - MIDDLE
    weight, bias = weight * LEVELS[-1], bias * LEVELS[-1]
    return weight.transpose(1, 2, 0, 3).reshape(-1, 2 * Z_DIM), bias.transpose(1, 2, 0).ravel()


def read_field(block: Block, field: int) -> Signal:
    return total(block.read(channel) for channel in copies(field)) * (1 / COPIES)


def move(design: Design) -> Block:
    """Layer 0 adds the seed's motions, each as strongly as the class asks."""
    block = Block.at(0, 512, 512)
    for field, gains in enumerate(design.motions):
        start = FIRST_MOTION + field * MOTIONS
        shifts = (block.read(start + i, gain * 4) for i, gain in enumerate(gains))
        block.write(copies(field), total(shifts) * 0.25)  # times 4 to be clear of the least gain
    return block


def enlarge(block: Block) -> Block:
    """Layers 1 and 3 turn the shortcut's nearest x2 into bilinear x2."""
    coarse = [block.carry(read_field(block, field)) for field in range(SEAM)]
    for field, smooth in enumerate(interpolate(block, coarse)):
        block.write(copies(field), smooth - block.finish(coarse[field]))
    return block


def extend(block: Block, count: int) -> Block:
    """Layers 2 and 4 restore the slopes that interpolation flattened at the border."""
    signals = [block.carry(read_field(block, field)) for field in range(count)]
    for field, correction in enumerate(extrapolate(block, signals)):
        block.write(copies(field), correction)
    return block


def find_seam(block: Block, axis: int) -> Signal:
    """Positive between two packed cells, where coordinates run backwards.

    Left alone, a seam would hold a squeezed mirror image of the scene. There, and nowhere in a
    lone cell, the blended `OUTSIDE` exceeds what the blended position implies, at any scale.
    """
    position = read_field(block, POSITION + axis)
    implied = block.relu(position - MIDDLE) + block.relu(-position - MIDDLE)
    excess = block.relu(block.carry(read_field(block, OUTSIDE + axis)) - implied)
    fall = block.convolve(block.carry(position), along(axis, 1, 0, -1))
    backwards = block.relu(fall * 16 - ends(block, 1, axis) * (4 * SHUT))
    return (block.relu(excess) - block.relu(excess - backwards)) * 4


def mark_seams() -> Block:
    """Layer 4."""
    block = extend(Block.at(4, 256, 256), FIELDS)
    for axis in (ACROSS, DOWN):
        block.write(copies(SEAM + axis), find_seam(block, axis))
    return block


def fan_out() -> Block:
    """Layer 5 interpolates the fields and deals them out to the curves."""
    block = Block.at(5, 256, 256)
    targets: dict[int, range | int] = {f: curve_channels(*divmod(f, 2)) for f in range(SKY)}
    targets |= {field: single(field) for field in SINGLES}
    fields = [read_field(block, field) for field in targets]
    coarse = [block.carry(x) for x in fields[:-2]]
    coarse += [block.relu(seam - 0.15) * 0.4 for seam in fields[-2:]]  # noise alone is not a seam
    for channels, smooth in zip(targets.values(), interpolate(block, coarse), strict=True):
        block.write(channels, smooth)
    return block


def blocks(design: Design) -> list[Block]:
    """Layers 0 to 5."""
    return [
        move(design),
        enlarge(Block.at(1, 512, 512)),
        extend(Block.at(2, 512, 512), SEAM),
        enlarge(Block.at(3, 512, 256)),
        mark_seams(),
        fan_out(),
    ]
