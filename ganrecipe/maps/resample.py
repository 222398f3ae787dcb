"""Resizing and blurring a map, one axis at a time."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Axis, Box, Floats, Ints, Shape, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import weighted_rows
from ganrecipe.maps.stage import Need, Stage

Method = Literal["nearest", "bilinear", "bicubic", "lanczos", "gaussian"]
Direction = Literal["y", "x"]


def _cubic(distance: Floats, a: float = -0.75) -> Floats:
    """Keys' cubic, with the `a` that torch uses."""
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    return np.where(distance <= 1, near, a * (distance - 1) * (distance - 2) ** 2)


# How far each kernel reaches, and a tap's weight by its distance from the point that is sampled.
_KERNELS: dict[Method, tuple[float, Callable[[Floats], Floats]]] = {
    "nearest": (0.5, np.ones_like),
    "bilinear": (1, lambda distance: 1 - distance),
    "bicubic": (2, _cubic),
    "lanczos": (3, lambda distance: np.sinc(distance) * np.sinc(distance / 3)),
    "gaussian": (4.5, lambda distance: np.exp(-(distance**2) / 2)),
}


def resized(stage: Stage, height: int, width: int, method: Method = "bilinear") -> Stage:
    """Stretched to a size. Only lanczos, which is for pixels, smooths as it shrinks."""
    sizes: dict[Direction, int] = {"x": width, "y": height}
    for direction, size in sizes.items():
        step = getattr(stage.shape, direction).size / size
        if step != 1:
            breadth = max(step, 1) if method == "lanczos" else 1
            stage = Filtered(stage, direction, size, step, 0, method, breadth)
    return stage


def blurred(stage: Stage, direction: Direction, sigma: float) -> Stage:
    """A Gaussian blur, at a cost that does not grow with `sigma`, which is in positions.

    A wide blur is made of two of 1/√2 the width, between which few samples need to be kept.
    """
    size, wraps = getattr(stage.shape, direction)
    if sigma < 3:
        return Filtered(stage, direction, size, 1, 0, "gaussian", max(sigma, 0.15))
    count = math.ceil(size * 1.5 / sigma)
    step, half = size / count, sigma / math.sqrt(2)
    if not wraps:  # samples past each end, where the edge repeats
        step = sigma / 1.5
    beyond = 0 if wraps else 6
    coarse = Filtered(stage, direction, count + 2 * beyond, step, -beyond * step, "gaussian", half)
    return Filtered(coarse, direction, size, 1 / step, beyond, "gaussian", half / step)


class Filtered(Stage):
    """`size` samples along one axis, each for `step` positions of the source from `origin` on."""

    source: Stage
    direction: Direction
    size: int
    step: float
    origin: float
    method: Method
    breadth: float  # the factor by which the kernel is widened

    @cached_property
    def old(self) -> Axis:
        return getattr(self.source.shape, self.direction)

    @cached_property
    def shape(self) -> Shape:
        shape, new = self.source.shape, self.old.resized(self.size)
        return shape._replace(y=new) if self.direction == "y" else shape._replace(x=new)

    def needs(self, box: Box) -> list[Need]:
        start, stop = getattr(box, self.direction)
        span = Span.covering(self._taps(np.array([start, stop - 1]))[0])
        wide = box._replace(y=span) if self.direction == "y" else box._replace(x=span)
        return [Need(self.source, wide)]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        taps, weights = self._taps(getattr(box, self.direction).positions())
        dim = 1 if self.direction == "y" else 2
        lines, length = math.prod(tiles[0].shape[:dim]), tiles[0].shape[dim]
        rows = np.arange(lines)[:, None, None] * length + (taps - taps.min())
        mixed = weighted_rows(tiles[0].view(lines * length, -1), rows, weights, backend)
        return mixed.view(*box.size, -1)

    def _taps(self, positions: Ints) -> tuple[Ints, Floats]:
        """The source positions that make each output, and their weights: both [outputs, taps]."""
        reach, weight = _KERNELS[self.method]
        centres = (self.origin + (positions + 0.5) * self.step - 0.5 + 1e-9)[:, None]
        first = np.floor(centres - reach * self.breadth).astype(int) + 1
        taps = first + np.arange(math.ceil(2 * reach * self.breadth))
        distances = np.abs(taps - centres) / self.breadth
        weights = weight(distances) * (distances <= reach)
        if not self.old.wraps:
            if self.method == "lanczos":  # as image editors do; the others repeat the edge
                weights = weights * ((taps >= 0) & (taps < self.old.size))
            taps = taps.clip(0, self.old.size - 1)
        return taps, weights / weights.sum(axis=1, keepdims=True)
