"""BigGAN's self-attention, over the whole map or within overlapping windows."""

import itertools
import math
from functools import cached_property
from typing import NamedTuple

from ganrecipe import limits
from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.errors import Invalid
from ganrecipe.geometry import Axis, Box, Shape, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.attention import attended
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv
from ganrecipe.kernels.tiles import channels_first, channels_last
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.points import soft_step
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights, load_conv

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

    start: int  # in keys
    keys: Span
    queries: Span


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
        if len(rows) == len(columns) == 1:
            return output.add_to(features, attended(queries, keys, backend))
        total = pool.empty((*box.size, keys.shape[-1] - queries.shape[-1]), like=features).zero_()
        down = self._says(rows, box.y, self.keys.shape.y, backend)
        across = self._says(columns, box.x, self.keys.shape.x, backend)
        for (row, y), (column, x) in itertools.product(down, across):
            asking = slice(None), row.queries.within(box.y), column.queries.within(box.x)
            seen = keys[:, row.keys.within(have.y), column.keys.within(have.x)]
            total[asking].addcmul_(attended(queries[asking], seen, backend), y[:, None] * x)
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
            return [WindowPart(0, Span(0, axis.size), span)]
        first, last = int((span.start / 2 - width) // stride), int(span.stop / 2 // stride) + 1
        if not axis.wraps:
            first, last = max(first, 0), min(last, count - 1)
        parts = []
        for index in range(first, last + 1):
            start = math.floor(index * stride + 1e-9)
            window = axis.clip(Span(start, start + width))
            queries = span.overlap(Span(2 * window.start, 2 * window.stop))
            parts += [WindowPart(start, window, queries)] if queries.length else []
        return parts

    def _says(
        self, parts: list[WindowPart], span: Span, axis: Axis, backend: Backend
    ) -> list[tuple[WindowPart, Tensor]]:
        """Each window, with its weight in each of its queries: [queries, 1]."""
        width = self._spacing(axis)[0]
        at = (backend.positions(span, backend.real)[:, None] + 0.5) / 2  # in keys
        if len(parts) == 1:
            return [(parts[0], torch.ones_like(at, dtype=backend.dtype))]
        inside = torch.stack([width / 2 - (at - (p.start + width / 2)).abs() for p in parts])
        says = soft_step(inside - (width // 4) / 2, width // 4)
        says = (says / says.sum(0)).to(backend.dtype)
        return [(p, say[p.queries.within(span)]) for p, say in zip(parts, says, strict=True)]


def _load_output(weights: Weights, prefix: str, backend: Backend) -> Conv | None:
    """None in a model whose attention is turned off, as pocket's is."""
    weight = weights.read(prefix)["weight"]
    return Conv(backend.tensor(weight)) if weight.any() else None


def _keys_box(box: Box, rows: list[WindowPart], columns: list[WindowPart]) -> Box:
    return Box(box.maps, rows[0].keys.hull(rows[-1].keys), columns[0].keys.hull(columns[-1].keys))
