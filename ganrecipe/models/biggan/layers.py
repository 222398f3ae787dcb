"""The stages that both kinds of BigGAN share: the first layer, a residual block, and the last."""

from functools import cached_property

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Axis, Box, Shape
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv, DoublingConv, doubled
from ganrecipe.kernels.tiles import reframed
from ganrecipe.maps.conditions import CellWeights, Conditions
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.models.biggan.encoder import Encoder
from ganrecipe.models.biggan.norms import Norms
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights, load_conv


def normalised(weight: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """The weight with its spectral norm folded in, in place: a copy would double the memory."""
    return weight.div_(u @ (weight.flatten(1) @ v))


def load_doubling_conv(weights: Weights, prefix: str, backend: Backend) -> DoublingConv:
    return DoublingConv(**weights.read(prefix, backend), is_strict=backend.is_strict)


class Stem(Stage):
    """Layer -1: a linear function of the start of each cell's condition."""

    weights: Weights
    conditions: Conditions
    channels: int
    inputs: int
    wraps: tuple[bool, bool]

    @cached_property
    def shape(self) -> Shape:
        down, across = self.wraps
        return Shape(len(self.conditions.cells.all), Axis(4, down), Axis(4, across), self.channels)

    @property
    def flops(self) -> float:
        return 2 * self.inputs * self.channels

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        encoder = self.weights.part(Encoder, "encoder", backend)
        blend = self.conditions.over(box, self.shape, backend)
        conditions = blend.spread(blend.group.once(encoder)[0], box)[..., : self.inputs]
        return reframed(self.maps(conditions, backend), self.shape.box._replace(maps=box.maps), box)

    def maps(self, conditions: Tensor, backend: Backend) -> Tensor:
        linear = self.weights.part(load_conv, "stem", backend)
        maps = linear(conditions.to(backend.dtype).reshape(1, 1, -1, self.inputs))
        return maps.reshape(-1, 4, 4, self.channels)


class Block(Stage):
    """A residual block with two 3×3 convolutions, which may double the size before them."""

    source: Stage
    weights: Weights
    name: str
    conditions: Conditions
    channels: int
    doubles: bool

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape.scaled(2 if self.doubles else 1, self.channels)

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, self.input_box(box))]

    def input_box(self, box: Box) -> Box:
        wide = self.shape.clip(box.grown(2))
        return wide.halved() if self.doubles else wide

    def middle_box(self, box: Box) -> Box:
        """The output of the first 3×3 convolution."""
        return self.shape.clip(box.grown(1))

    def blends(self, box: Box, backend: Backend) -> tuple[CellWeights, CellWeights]:
        """The conditions over the input box and over the middle one."""
        outer, middle = self.input_box(box), self.middle_box(box)
        before = self.conditions.over(outer, self.source.shape, backend)
        return before, self.conditions.over(middle, self.shape, backend) if self.doubles else before

    def norms(self, backend: Backend) -> Norms:
        return self.weights.part(Norms, f"{self.name}.norms", backend)

    def conv(self, name: str, backend: Backend) -> Conv:
        return self.weights.part(load_conv, f"{self.name}.{name}", backend)

    def first_conv(self, backend: Backend) -> Conv | DoublingConv:
        """The first 3×3 convolution, which does the doubling."""
        if self.doubles:
            return self.weights.part(load_doubling_conv, f"{self.name}.conv1", backend)
        return self.conv("conv1", backend)

    def shortcut(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        return doubled(tile, have, want) if self.doubles else pool.dense(reframed(tile, have, want))


class Taps(Stage):
    """The last norm, and what each of the nine taps of the last convolution makes of it.

    A convolution to three channels wastes most of each vector register; one to 27 does not.
    """

    source: Stage
    weights: Weights
    conditions: Conditions

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape._replace(channels=32)

    @property
    def flops(self) -> float:
        return 2 * 32 * self.source.shape.channels

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        norms = self.weights.part(Norms, "head.norms", backend)
        tile = norms.apply(0, tiles[0], self.conditions.over(box, self.shape, backend), box)
        return self.weights.part(load_conv, "head.taps", backend)(tile)


def head_tensors(weight: Tensor, bias: Tensor) -> Tensors:
    """The last convolution, [3, C, 3, 3], as the 27 filters of `Taps` and five of zeros."""
    filters = F.pad(weight.permute(2, 3, 0, 1).flatten(0, 2), (0, 0, 0, 5))
    return {"head.taps.weight": filters, "head.colours.bias": bias}


def head_weight(filters: Tensor) -> Tensor:
    """The last convolution again, from the filters of `Taps`."""
    return filters[:27].unflatten(0, (3, 3, 3)).permute(2, 3, 0, 1)


class Colours(Stage):
    """Adds up the taps that reach each pixel."""

    taps: Taps

    @cached_property
    def shape(self) -> Shape:
        return self.taps.shape._replace(channels=3)

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.taps, self.shape.clip(box.grown(1)))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        taps = reframed(tiles[0], self.shape.clip(box.grown(1)), box.grown(1))
        if taps.dtype != torch.float32:  # even a draft's pixels need more than eight bits
            taps = pool.empty(taps.shape, like=taps.new_empty(0, dtype=torch.float32)).copy_(taps)
        rows = taps[:, :-2, :, :9] + taps[:, 1:-1, :, 9:18] + taps[:, 2:, :, 18:27]
        total = rows[:, :, :-2, :3] + rows[:, :, 1:-1, 3:6] + rows[:, :, 2:, 6:]
        total += self.taps.weights.part(_load_bias, "head.colours", backend)
        return total.tanh() + 0 * total  # NaN, and not white, where the features overflowed


def _load_bias(weights: Weights, prefix: str, backend: Backend) -> Tensor:
    return weights.read(prefix, backend)["bias"]
