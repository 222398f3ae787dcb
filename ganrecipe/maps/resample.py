"""Resizing and blurring a map, one axis at a time."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Axis, Box, Shape, Span
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import filtered
from ganrecipe.maps.stage import Need, Stage

Method = Literal["nearest", "bilinear", "bicubic", "lanczos", "gaussian"]
Direction = Literal["y", "x"]


def _cubic(distance: Tensor, a: float = -0.75) -> Tensor:
    """Keys' cubic, with the `a` that torch uses."""
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    return torch.where(distance <= 1, near, a * (distance - 1) * (distance - 2) ** 2)


# How far each kernel reaches, and a tap's weight by its distance from the point that is sampled.
_KERNELS: dict[Method, tuple[float, Callable[[Tensor], Tensor]]] = {
    "nearest": (0.5, lambda distance: torch.ones_like(distance)),
    "bilinear": (1, lambda distance: 1 - distance),
    "bicubic": (2, _cubic),
    "lanczos": (3, lambda distance: distance.sinc() * (distance / 3).sinc()),
    "gaussian": (4.5, lambda distance: (-(distance**2) / 2).exp()),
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


def magnified(stage: Stage, direction: Direction, size: int, extent: float) -> Stage:
    """The middle `extent` of some pixels, as `size` of them."""
    origin, step = (getattr(stage.shape, direction).size - extent) / 2, extent / size
    return Filtered(stage, direction, size, step, origin, "lanczos", max(step, 1))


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
        span = self._read(getattr(box, self.direction))
        wide = box._replace(y=span) if self.direction == "y" else box._replace(x=span)
        return [Need(self.source, wide)]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        taps, weights = self._taps(getattr(box, self.direction), backend)
        return filtered(tiles[0], 1 if self.direction == "y" else 2, taps, weights)

    @property
    def _reach(self) -> float:
        return _KERNELS[self.method][0] * self.breadth

    def _centre(self, position: Any) -> Any:
        return self.origin + (position + 0.5) * self.step - 0.5 + 1e-9

    def _read(self, span: Span) -> Span:
        """The positions of the source that these outputs are made from."""
        ends = self._centre(span.start), self._centre(span.stop - 1)
        first, last = (math.floor(centre - self._reach) + 1 for centre in ends)
        last += math.ceil(2 * self._reach) - 1
        if not self.old.wraps:
            first, last = (min(max(tap, 0), self.old.size - 1) for tap in (first, last))
        return Span(first, last + 1)

    def _taps(self, span: Span, backend: Backend) -> tuple[Tensor, Tensor]:
        """The positions within `_read` that make each output, and weights: [outputs, taps]."""
        centres, read = self._centre(backend.positions(span, backend.real)), self._read(span)
        centres, count = centres[:, None], math.ceil(2 * self._reach)
        taps = (centres - self._reach).floor_() + backend.positions((1, 1 + count))
        reach, weight = _KERNELS[self.method]
        distances = (taps - centres).abs_() / self.breadth
        weights = weight(distances) * (distances <= reach)
        if self.method == "lanczos" and not self.old.wraps:  # as image editors do
            weights *= (taps >= 0) & (taps < self.old.size)
        taps = (taps - read.start).clamp_(0, read.length - 1)  # so the others repeat the edge
        return taps, weights / weights.sum(dim=1, keepdim=True)
