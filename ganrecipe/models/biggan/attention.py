"""BigGAN's self-attention, over the whole map or within overlapping windows."""

import itertools
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ganrecipe import limits
from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.errors import Invalid
from ganrecipe.geometry import Axis, Box, Floats, Shape, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv
from ganrecipe.kernels.tiles import channels_first, channels_last
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.regions import soft_step
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.models.biggan.layers import load_conv
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights

_GLOBAL_AREA = 16  # cells, up to which the default is the model's own attention
_DEFAULT_WINDOW = 1  # cells: as much as a position saw when the model was trained


def attend(source: Stage, weights: Weights, name: str, canvas: Canvas, side: int) -> Stage:
    """Attention over `source`, in which a cell is `side` positions wide."""
    cells = source.shape.y.size * source.shape.x.size / side**2
    window = canvas.attention
    if window == "auto":
        window = "global" if cells <= _GLOBAL_AREA else _DEFAULT_WINDOW
    if window == "global" and cells > limits.GLOBAL_ATTENTION:
        raise Invalid(
            f"Global attention covers at most {limits.GLOBAL_ATTENTION} cells of area, and this"
            f" canvas has {cells:.0f}",
            "Remove this setting, or write attention: {window: 2}.",
            at=("attention",),
        )
    width = None if isinstance(window, str) else max(4, round(window * side / 2))
    return Attention(source, Keys(source, weights, name), width)


def attention_tensors(name: str, convs: list[Tensor], gamma: Tensor) -> Tensors:
    """The four 1×1 convolutions in the form that the stages read."""
    query, key, value, output = convs
    return {
        f"{name}.query.weight": query,
        f"{name}.keys.weight": torch.cat([key, value]),
        f"{name}.output.weight": gamma.reshape(()) * output,
    }


class Keys(Stage):
    """Keys and then values, max-pooled 2×2. An odd last row or column is pooled alone."""

    source: Stage
    weights: Weights
    name: str

    @cached_property
    def shape(self) -> Shape:
        _, y, x = self.source.shape.box.halved()
        channels = self.source.shape.channels
        return self.source.shape.resized(y.stop, x.stop)._replace(
            channels=channels // 8 + channels // 2
        )

    @property
    def flops(self) -> float:
        return 8 * self.source.shape.channels * self.shape.channels

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, box.doubled().overlap(self.source.shape.box))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        keys = self.weights.part(load_conv, f"{self.name}.keys", backend)(tiles[0])
        return channels_last(F.max_pool2d(channels_first(keys), 2, ceil_mode=True))


class WindowPart(NamedTuple):
    """Where a window meets a request, along one axis."""

    keys: Span
    queries: Span
    weights: Floats  # the window's say in each of those queries


class Attention(Stage):
    source: Stage
    keys: Keys
    window: int | None  # its width in keys; None for the whole map

    @property
    def flops(self) -> float:
        channels, pooled = self.shape.channels, self.keys.shape
        keys = 1.0
        for axis in (pooled.y, pooled.x):
            width, stride, _ = self._spacing(axis)
            keys *= width * width / stride
        return 2 * pooled.channels * (channels + keys)

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, box), Need(self.keys, _keys_box(box, *self._parts(box)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        features, keys = tiles
        weights, name = self.keys.weights, self.keys.name
        output = weights.part(_load_output, f"{name}.output", backend)
        if output is None:
            return features
        queries = weights.part(load_conv, f"{name}.query", backend)(features)
        rows, columns = self._parts(box)
        have = _keys_box(box, rows, columns)
        total = pool.empty((*box.size, keys.shape[-1] - queries.shape[-1]), like=features).zero_()
        for cell, row, column in itertools.product(range(len(features)), rows, columns):
            asking = cell, row.queries.within(box.y), column.queries.within(box.x)
            seen = keys[cell, row.keys.within(have.y), column.keys.within(have.x)]
            say = backend.tensor(np.outer(row.weights, column.weights)[..., None])
            total[asking].addcmul_(_look_up(queries[asking], seen, backend), say)
        return output.add_to(features, total)

    def _spacing(self, axis: Axis) -> tuple[int, float, int]:
        """The windows' width and stride in keys, and their number. They overlap by a quarter."""
        if self.window is None or axis.size <= self.window:
            return axis.size, axis.size, 1
        stride = self.window - self.window // 4
        if axis.wraps:  # a little closer, to come out even
            count = math.ceil(axis.size / stride)
            return self.window, axis.size / count, count
        return self.window, stride, 1 + math.ceil((axis.size - self.window) / stride)

    def _parts(self, box: Box) -> tuple[list[WindowPart], list[WindowPart]]:
        return self._along(box.y, self.keys.shape.y), self._along(box.x, self.keys.shape.x)

    def _along(self, span: Span, axis: Axis) -> list[WindowPart]:
        width, stride, count = self._spacing(axis)
        if count == 1:
            return [WindowPart(Span(0, axis.size), span, np.ones(span.length))]
        first, last = int((span.start / 2 - width) // stride), int(span.stop / 2 // stride) + 1
        if not axis.wraps:
            first, last = max(first, 0), min(last, count - 1)
        at = (span.positions() + 0.5) / 2  # in keys
        windows, says = [], []
        for index in range(first, last + 1):
            start = math.floor(index * stride + 1e-9)
            windows.append(axis.clip(Span(start, start + width)))
            inside = np.minimum(at - start, start + width - at)
            says.append(soft_step(inside - (width // 4) / 2, width // 4))
        parts, total = [], np.sum(says, axis=0)
        for window, say in zip(windows, says, strict=True):
            queries = span.overlap(Span(2 * window.start, 2 * window.stop))
            if queries.length:
                parts.append(WindowPart(window, queries, (say / total)[queries.within(span)]))
        return parts


def _load_output(weights: Weights, prefix: str, backend: Backend) -> Conv | None:
    """None in a model whose attention is turned off, as pocket's is."""
    weight = weights.read(prefix)["weight"]
    return Conv(backend.tensor(weight)) if weight.any() else None


def _keys_box(box: Box, rows: list[WindowPart], columns: list[WindowPart]) -> Box:
    return Box(box.maps, rows[0].keys.hull(rows[-1].keys), columns[0].keys.hull(columns[-1].keys))


def _look_up(queries: Tensor, seen: Tensor, backend: Backend) -> Tensor:
    """softmax(queries · keys) · values, a few queries at a time: the whole matrix is too large.

    `queries` is [h, w, Q], `seen` is [H, W, Q + V], and the result is [h, w, V].
    """
    height, width, depth = queries.shape
    seen = seen.flatten(0, 1)
    score, average = Conv(seen[:, :depth]), Conv(seen[:, depth:].T)
    # Batches of one size, so that the keys and values are laid out only once.
    count = math.ceil(height * width / max(256, backend.elements // len(seen)))
    padded = F.pad(queries.flatten(0, 1), (0, 0, 0, -(height * width) % count))
    answers = pool.empty((len(padded), seen.shape[1] - depth), like=queries)
    for batch, answer in zip(padded.chunk(count), answers.chunk(count), strict=True):
        scores = score(batch[None, None])
        answer.copy_(average(torch.softmax(scores, dim=-1, out=scores))[0, 0])
    return answers[: height * width].unflatten(0, (height, width))
