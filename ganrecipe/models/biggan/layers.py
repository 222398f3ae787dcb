"""What both kinds of BigGAN share: the condition, the norms, the first layer and the last."""

from functools import cached_property, lru_cache

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Axis, Box, Shape
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv, DoublingConv, doubled
from ganrecipe.kernels.tiles import bordered, reframed
from ganrecipe.maps.conditions import CellWeights, Conditions
from ganrecipe.maps.stage import Need, Stage
from ganrecipe.models.biggan.cells import ClassCell
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import CELLS_KEPT, Weights


def normalised(weight: Tensor, u: Tensor, v: Tensor) -> Tensor:
    """The weight with its spectral norm folded in, in place: a copy would double the memory."""
    return weight.div_(u @ (weight.flatten(1) @ v))


def load_conv(weights: Weights, prefix: str, backend: Backend) -> Conv:
    tensors = weights.read(prefix, backend)
    return Conv(tensors["weight"], tensors.get("bias"), is_strict=backend.is_strict)


def load_doubling_conv(weights: Weights, prefix: str, backend: Backend) -> DoublingConv:
    return DoublingConv(**weights.read(prefix, backend))


class Encoder:
    """Turns a cell into its condition: the latent, and then the embedding of its classes."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        tensors = weights.read(prefix)
        self.embedding, self.latents = tensors["embedding"], int(tensors["latents"])
        self.condition = lru_cache(CELLS_KEPT)(self._condition)

    def _condition(self, cell: ClassCell) -> Tensor:
        indices, amounts = zip(*cell.classes, strict=True)
        classes = torch.tensor(amounts, dtype=torch.float32) @ self.embedding[list(indices)]
        latent = cell.z(self.latents)
        return torch.cat([torch.tensor(latent, dtype=torch.float32), classes])


def encoder_tensors(embedding: Tensor, latents: int) -> Tensors:
    """From the embedding, [classes, width], and the length of a latent."""
    return {"encoder.embedding": embedding, "encoder.latents": torch.tensor([float(latents)])}


class Norm:
    """A norm and the ReLU after it. For one cell, the norm is a gain and a bias per channel.

    Its tensors: `statistics` [truncations, 2, C] has means, and variances with epsilon added, for
    truncations spread evenly from 0 to 1. Gain and bias are `affine` [2, C], plus `conditional`
    [2, C, condition] times the condition if there is one.
    """

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        self.tensors, self.backend = weights.read(prefix), backend
        self.encoder = weights.part(Encoder, "encoder", backend)
        self.gain_and_bias = lru_cache(CELLS_KEPT)(self._gain_and_bias)
        self.statistics = lru_cache(4)(self._statistics)

    def __call__(
        self, tile: Tensor, blend: CellWeights, box: Box, frame: Box | None = None
    ) -> Tensor:
        """Overwrites `tile`. Given a frame round `box`, it makes a zero-padded tile of that."""
        cells = blend.cells
        if "conditional" not in self.tensors and len({cell.truncation for cell in cells}) == 1:
            cells = cells[:1]
        gains, biases = zip(*map(self.gain_and_bias, cells), strict=True)
        if frame is None and tile.is_contiguous():
            return blend.scale(tile, gains, biases, box, out=tile).relu_()
        out = bordered(box, frame or box, like=tile)
        blend.scale(tile, gains, biases, box, out[box.within(frame or box)])
        return out.relu_()

    def before(
        self, conv: Conv | DoublingConv, tile: Tensor, blend: CellWeights, want: Box
    ) -> Tensor:
        """The norm of the blend's box, and then `conv`, whose padding is written in passing."""
        frame = conv.reads(want)
        tile = self(tile, blend, blend.box, None if frame == blend.box else frame)
        return conv.between(tile, frame, want)

    def _gain_and_bias(self, cell: ClassCell) -> tuple[Tensor, Tensor]:
        mean, scale = self.statistics(cell.truncation)
        affine = self.tensors["affine"]
        if "conditional" in self.tensors:
            affine = affine + self.tensors["conditional"] @ self.encoder.condition(cell)
        gain = affine[0] * scale
        return self.backend.tensor(gain), self.backend.tensor(
            affine[1].addcmul(mean, gain, value=-1)
        )

    def _statistics(self, truncation: float) -> tuple[Tensor, Tensor]:
        """The mean, and one over the standard deviation."""
        table = self.tensors["statistics"]
        row, fraction = divmod(truncation * (len(table) - 1), 1)
        rows = table[int(row) : int(row) + 2]
        mean, variance = rows[0].lerp(rows[-1], fraction)
        return mean, variance.rsqrt()


def norm_tensors(
    prefix: str, means: Tensor, variances: Tensor, gain: Tensor, bias: Tensor
) -> Tensors:
    """A norm in the form that `Norm` reads. Gain and bias are matrices if it is conditional."""
    tensors = {"statistics": torch.stack([means, variances], dim=1)}
    if gain.ndim == 1:
        tensors["affine"] = torch.stack([gain, bias])
    else:
        tensors["affine"] = torch.stack([torch.ones(len(gain)), torch.zeros(len(gain))])
        tensors["conditional"] = torch.stack([gain, bias])
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


class Stem(Stage):
    """Layer -1: a linear function of the start of each cell's condition."""

    weights: Weights
    cells: tuple[ClassCell, ...]
    channels: int
    inputs: int
    wraps: tuple[bool, bool]

    @cached_property
    def shape(self) -> Shape:
        down, across = self.wraps
        return Shape(len(self.cells), Axis(4, down), Axis(4, across), self.channels)

    @property
    def flops(self) -> float:
        return 2 * self.inputs * self.channels

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        encoder = self.weights.part(Encoder, "encoder", backend)
        cells = self.cells[box.maps.start : box.maps.stop]
        conditions = torch.stack([encoder.condition(cell)[: self.inputs] for cell in cells])
        linear = self.weights.part(load_conv, "stem", backend)
        maps = linear(backend.tensor(conditions)[None, None]).reshape(len(cells), 4, 4, -1)
        return reframed(maps, self.shape.box._replace(maps=box.maps), box)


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

    def blends(self, box: Box, backend: Backend) -> tuple[CellWeights, CellWeights]:
        """The conditions over the input, and over the output of the first 3×3 convolution."""
        outer, middle = self.input_box(box), self.shape.clip(box.grown(1))
        before = self.conditions.over(outer, self.source.shape, backend)
        return before, self.conditions.over(middle, self.shape, backend)

    def norm(self, name: str, backend: Backend) -> Norm:
        return self.weights.part(Norm, f"{self.name}.{name}", backend)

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
        norm = self.weights.part(Norm, "head.norm", backend)
        blend = self.conditions.over(box, self.shape, backend)
        return self.weights.part(load_conv, "head.taps", backend)(norm(tiles[0], blend, box))


def head_tensors(weight: Tensor, bias: Tensor) -> Tensors:
    """The last convolution, [3, C, 3, 3], as the 27 filters of `Taps` and five of zeros."""
    filters = F.pad(weight.permute(2, 3, 0, 1).flatten(0, 2), (0, 0, 0, 5))
    return {"head.taps.weight": filters, "head.colours.bias": bias}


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
