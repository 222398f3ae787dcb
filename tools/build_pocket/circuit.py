"""Writes arithmetic on feature maps as the weights of a BigGAN-deep block.

A block is four rounds of norm, ReLU and convolution. Each channel of a round is a *unit*, and a
`Signal` is a linear combination of one round's units, which the next convolution can compute.

A *setting* is a number that depends on the class: an array with one value for each look, where
look 0 is the zero embedding and look i is embedding dimension i - 1.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Setting = float | Array

Z_DIM = 128
HEADROOM = 8.0  # a ReLU is linear for signals above -HEADROOM once this is added to them
LEAST_GAIN = 0.01  # a norm multiplies the zero embedding's gain, so that gain cannot be zero

# How loud the features are from each of these layers on, which replace their input (see `Block`).
# Hacks measure in standard deviations, so the scale is free: starting low keeps squares in range.
# Powers of two add no rounding.
LEVELS = {-1: 2.0**-17, 5: 2.0**-6, 7: 2.0**4, 12: 2.0**13, 14: 2.0**22}


@dataclass(frozen=True)
class Signal:
    """A constant plus a weighted sum of the units of round `depth`."""

    depth: int
    taps: dict[tuple[int, int, int], float]  # (unit, row offset, column offset): weight
    constant: float = 0.0

    def __add__(self, other: Signal | float) -> Signal:
        if not isinstance(other, Signal):
            return Signal(self.depth, self.taps, self.constant + other)
        if other.depth != self.depth:
            raise ValueError(f"cannot add signals of rounds {self.depth} and {other.depth}")
        taps = dict(self.taps)
        for tap, weight in other.taps.items():
            taps[tap] = taps.get(tap, 0.0) + weight
        return Signal(self.depth, taps, self.constant + other.constant)

    def __mul__(self, factor: float) -> Signal:
        taps = {tap: weight * factor for tap, weight in self.taps.items()}
        return Signal(self.depth, taps, self.constant * factor)

    def __neg__(self) -> Signal:
        return self * -1.0

    def __sub__(self, other: Signal | float) -> Signal:
        return self + -other


def total(signals: Iterable[Signal]) -> Signal:
    first, *others = signals
    return sum(others, first)


@dataclass(frozen=True)
class Unit:
    """relu((source - mean) * (1 + scale . embedding) + offset . embedding)"""

    source: Signal | None  # None in round 0, where unit i reads input channel i
    mean: float
    scale: Array
    offset: Array


@dataclass
class Block:
    """One block, wired by calls. Its input channels hold their values times `level`.

    A block can only add to its input. To replace it, the block writes `boost` times louder, which
    leaves the old contents too faint to see.
    """

    inputs: int
    outputs: int
    level: float = 1.0
    boost: float = 1.0
    rounds: list[dict[int, Unit]] = field(default_factory=lambda: [{}, {}, {}, {}])
    written: dict[int, Signal] = field(default_factory=dict)
    ones: dict[int, Signal] = field(default_factory=dict)

    @classmethod
    def at(cls, layer: int, inputs: int, outputs: int) -> Block:
        level = LEVELS[max(start for start in LEVELS if start < layer)]
        return cls(inputs, outputs, level, LEVELS.get(layer, level) / level)

    def read_relu(self, channel: int, gain: Setting = 1.0, bias: Setting = 0.0) -> Signal:
        """relu(gain * channel + bias). A block reads each channel once."""
        if channel in self.rounds[0]:
            raise ValueError(f"channel {channel} is read twice")
        if np.ravel(gain)[0] < 0:
            raise ValueError(f"channel {channel} has a negative gain at the zero embedding")
        return self._add_unit(0, channel, None, gain, bias, self.level)

    def read(self, channel: int, gain: Setting = 1.0, bias: Setting = 0.0) -> Signal:
        """gain * channel + bias"""
        sign = base_sign(gain)
        return (self.read_relu(channel, gain * sign, bias * sign + HEADROOM) - HEADROOM) * sign

    def relu(self, x: Signal, gain: Setting = 1.0, bias: Setting = 0.0) -> Signal:
        """relu(gain * x + bias), one round later."""
        depth = x.depth + 1
        index = len(self.rounds[depth])
        if index == self.inputs // 4:
            raise ValueError(f"round {depth} has only {index} units")
        sign = base_sign(gain)
        return self._add_unit(depth, index, x * sign, gain * sign, bias, 1.0)

    def carry(self, x: Signal, gain: Setting = 1.0, bias: Setting = 0.0) -> Signal:
        """gain * x + bias, one round later."""
        return self.relu(x, gain, bias + HEADROOM) - HEADROOM

    def finish(self, x: Signal) -> Signal:
        """x, carried to the last round."""
        return x if x.depth == 3 else self.finish(self.carry(x))

    def one(self, depth: int) -> Signal:
        """1 on the canvas and, unlike a constant, 0 in the padding around it."""
        if depth not in self.ones:
            self.ones[depth] = self.relu(Signal(depth - 1, {}, 1.0))
        return self.ones[depth]

    def convolve(self, x: Signal, kernel: ArrayLike) -> Signal:
        """x under a 3 x 3 kernel, padded with zeros. Only rounds 1 and 2 have such kernels."""
        if x.constant:
            x = x - x.constant + self.one(x.depth) * x.constant
        return spread_taps(x, kernel)

    def write(self, channels: int | Iterable[int], x: Signal) -> None:
        """Adds x to output channels."""
        x = self.finish(x)
        for channel in [channels] if isinstance(channels, int) else channels:
            self.written[channel] = x * (self.level * self.boost)

    def _add_unit(
        self, depth: int, index: int, x: Signal | None, gain: Setting, bias: Setting, level: float
    ) -> Signal:
        gains, biases = np.broadcast_arrays(np.atleast_1d(gain), bias)
        base = max(float(gains[0]), LEAST_GAIN)  # moves into the weights that read this unit
        mean = -float(biases[0]) * level / base
        ratios = gains[1:] / base
        offsets = biases[1:] * level / base + mean * ratios
        self.rounds[depth][index] = Unit(x, mean, ratios - 1, offsets)
        return Signal(depth, {(index, 0, 0): base / level})


def base_sign(gain: Setting) -> float:
    return -1.0 if np.ravel(gain)[0] < 0 else 1.0


def spread_taps(x: Signal, kernel: ArrayLike) -> Signal:
    """The units of x, without its constant, under a 3 x 3 kernel."""
    taps = {
        (unit, row - 1, column - 1): weight * float(value)
        for (unit, _, _), weight in x.taps.items()
        for (row, column), value in np.ndenumerate(np.asarray(kernel))
        if value
    }
    return Signal(x.depth, taps)


def convolution(rows: dict[int, Signal], shape: tuple[int, int, int]) -> tuple[Array, Array]:
    """The weight [outputs, inputs, side, side] and bias that compute one signal a row."""
    outputs, inputs, side = shape
    weight, bias = np.zeros((outputs, inputs, side, side)), np.zeros(outputs)
    for index, signal in rows.items():
        bias[index] = signal.constant
        for (unit, row, column), value in signal.taps.items():
            if max(abs(row), abs(column)) > side // 2:
                raise ValueError(f"round {signal.depth} cannot read neighbouring positions")
            weight[index, unit, row + side // 2, column + side // 2] = value
    return weight, bias


def norm(units: dict[int, Unit], channels: int) -> tuple[Array, Array, Array]:
    """The means [channels], and the scale and offset weights [channels, z + embedding]."""
    means = np.zeros(channels)
    scale, offset = np.zeros((2, channels, 2 * Z_DIM))
    for index, unit in units.items():
        means[index] = unit.mean
        scale[index, Z_DIM : Z_DIM + len(unit.scale)] = unit.scale
        offset[index, Z_DIM : Z_DIM + len(unit.offset)] = unit.offset
    return means, scale, offset
