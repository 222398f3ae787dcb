"""The stages of StyleGAN3. Their maps include the margins."""

import math
from functools import cached_property

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Axis, Box, Shape, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv
from ganrecipe.kernels.tiles import channels_first, channels_last, filtered, reframed
from ganrecipe.maps.conditions import CellGroup, CellWeights, Conditions
from ganrecipe.maps.sampling import Motion
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.models.family import Weights, load_conv
from ganrecipe.models.stylegan.layers import Demodulated, Style, ToColour, as_pixels, clamped
from ganrecipe.models.stylegan.mapping import SLOPE

Margins = tuple[int, int]  # positions on each side, down and across


def _fractions(span: Span, size: int, margin: int, backend: Backend) -> Tensor:
    """The centres of some positions, from 0 to 1 across the part within the margins."""
    return (backend.positions(span, backend.real) + (0.5 - margin)) / (size - 2 * margin)


class Waves(Stage):
    """Layer -1: sums of plane waves, which each cell's w turns and shifts."""

    weights: Weights
    conditions: Conditions
    channels: int
    side: int
    margins: Margins
    wraps: tuple[bool, bool]
    motions: tuple[Motion, ...] = ()  # the last hack's first

    @cached_property
    def shape(self) -> Shape:
        y, x = (Axis(self.side + 2 * m, w) for m, w in zip(self.margins, self.wraps, strict=True))
        return Shape(len(self.conditions.cells.all), y, x, self.channels)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        sizes = self.shape.box.size[1:]
        y, x = (
            _fractions(*each, backend) for each in zip(box[1:], sizes, self.margins, strict=True)
        )
        y, x = y.view(1, -1, 1), x.view(1, 1, -1)
        for motion in self.motions:
            y, x = motion.origin(y, x)
        field = self.weights.part(_Field, "input", backend)
        blend = self.conditions.over(box, self.shape, backend)
        across, down, phase = blend.spread(blend.group.once(field.waves), box).unbind(-2)
        turns = phase + (x - 0.5).float()[..., None] * across + (y - 0.5).float()[..., None] * down
        return field.mix(turns.mul_(2 * math.pi).sin_().to(backend.dtype).expand(*box.size, -1))


class _Field(Style):
    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        tensors = weights.read(f"{prefix}.field")
        self.mix, self.plain = (
            Conv(backend.tensor(tensors["mix"])),
            backend.tensor(tensors["waves"], torch.float32),
        )

    def waves(self, group: CellGroup) -> Tensor:
        """[cells, 3, channels]: each wave's frequency across and down, and its phase."""
        styles, (across, down, phase) = self.styles(group), self.plain
        cos, sin, x, y = (styles / styles[:, :2].norm(dim=1, keepdim=True))[..., None].unbind(1)
        across, down = across * cos + down * sin, down * cos - across * sin
        return torch.stack([across, down, phase - across * x - down * y], dim=1)


class _Modulated(Demodulated):
    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        self.conv = load_conv(weights, f"{prefix}.conv", backend)


class FullConv(Stage):
    """A modulated convolution, with every output that any input reaches."""

    source: Stage
    weights: Weights
    name: str
    conditions: Conditions
    channels: int
    kernel: int
    margins: Margins  # of the source

    @cached_property
    def added(self) -> Margins:
        _, y, x, _ = self.source.shape
        return self.kernel // 2 * (not y.wraps), self.kernel // 2 * (not x.wraps)

    @cached_property
    def own_margins(self) -> Margins:
        return self.margins[0] + self.added[0], self.margins[1] + self.added[1]

    @cached_property
    def shape(self) -> Shape:
        (_, y, x, _), (down, across) = self.source.shape, self.added
        shape = self.source.shape.resized(y.size + 2 * down, x.size + 2 * across)
        return shape._replace(channels=self.channels)

    @property
    def flops(self) -> float:
        return 2 * self.kernel**2 * self.source.shape.channels * self.channels

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, self.source.shape.clip(self._level(box).grown(self.kernel // 2)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        layer, have = self.weights.part(_Modulated, self.name, backend), self.needs(box)[0].box
        tile = layer.modulate(tiles[0], self._blend(have, self.source.shape, self.margins, backend))
        tile = layer.conv.between(tile, have, self._level(box))
        after = self._blend(box, self.shape, self.own_margins, backend)
        return layer.demodulate(tile, after, pool.empty(tile.shape, tile))

    def _level(self, box: Box) -> Box:
        """The same places, counted as the source counts them."""
        return box.shifted(-self.added[0], -self.added[1])

    def _blend(self, box: Box, shape: Shape, margins: Margins, backend: Backend) -> CellWeights:
        """A margin has the conditions of the nearest edge."""
        inner = shape.resized(shape.y.size - 2 * margins[0], shape.x.size - 2 * margins[1])
        return self.conditions.over(box.shifted(-margins[0], -margins[1]), inner, backend)


class FilteredActivation(Stage):
    """The activation, on a map that is enlarged to twice the output's size and reduced again."""

    source: FullConv
    scale: int
    taps: tuple[int, int]  # of the filters that enlarge and that reduce
    margins: Margins
    clamp: float | None

    @cached_property
    def shape(self) -> Shape:
        sizes = zip(
            self.source.shape.box.size[1:], self.source.own_margins, self.margins, strict=True
        )
        return self.source.shape.resized(
            *((n - 2 * old) * self.scale + 2 * new for n, old, new in sizes)
        )

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, self.source.shape.clip(self._reads(box)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        filters = self.source.weights.part(_load_filters, f"{self.source.name}.filters", backend)
        reads = self._reads(box)
        tile = pool.dense(reframed(tiles[0], self.source.shape.clip(reads), reads))
        for dim in (2, 1):
            at = backend.positions(
                self._enlarged(box[dim], dim - 1).shifted(-2 * self.scale * reads[dim].start)
            )[:, None]
            nearest = at // (2 * self.scale) - backend.positions(
                (0, self.taps[0] // (2 * self.scale))
            )
            tile = filtered(tile, dim, nearest, filters["up"][at - 2 * self.scale * nearest])
        tile, down = clamped(F.leaky_relu_(tile, SLOPE), self.clamp), filters["down"]
        if down.ndim == 2:  # a round filter, which cannot be applied one direction at a time
            kernels = down.expand(tile.shape[3], 1, -1, -1)
            return channels_last(
                F.conv2d(channels_first(tile), kernels, stride=2, groups=len(kernels))
            )
        for dim in (1, 2):
            starts = 2 * backend.positions((0, box[dim].length))[:, None]
            tile = filtered(tile, dim, starts + backend.positions((0, len(down))), down)
        return tile

    def _enlarged(self, span: Span, axis: int) -> Span:
        """The part of the enlarged map that these outputs read. Input j lies at 2 · scale · j."""
        up, (first, second) = 2 * self.scale, self.taps
        # NVlabs pad the enlarged map so that the centres of the input and of the output coincide.
        padding = (
            4 * self.margins[axis] - 2 * self.source.own_margins[axis] * up + first + second - 3
        )
        start = 2 * span.start + first - 1 - (padding + up) // 2
        return Span(start, start + 2 * (span.length - 1) + second)

    def _reads(self, box: Box) -> Box:
        up, spans = 2 * self.scale, map(self._enlarged, box[1:], (0, 1))
        y, x = (Span(s.start // up - self.taps[0] // up + 1, (s.stop - 1) // up + 1) for s in spans)
        return Box(box.maps, y, x)


def _load_filters(weights: Weights, prefix: str, backend: Backend) -> dict[str, Tensor]:
    return weights.read(prefix, backend)


class ScaledRGB(Stage):
    source: Stage
    weights: Weights
    conditions: Conditions
    colours: int
    clamp: float | None
    scale: float

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape._replace(channels=self.colours)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        blend = self.conditions.over(box, self.source.shape, backend)
        colours = self.weights.part(ToColour, "colour", backend)(tiles[0], blend)
        return as_pixels(clamped(colours, self.clamp) * self.scale)
