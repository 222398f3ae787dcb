"""The pieces that the layers of several StyleGANs are made of."""

from functools import cached_property

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Axis, Box, Shape
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.conditions import CellGroup, CellWeights
from ganrecipe.maps.stage import Stage
from ganrecipe.models.family import Weights, load_conv
from ganrecipe.models.stylegan.mapping import MappingNetwork

_CONTRAST = 127.5 / 128  # NVlabs' pixels are 128 + 127.5 x, and the engine's 128 + 128 x


class Constant(Stage):
    """Layer -1: the same learned map for every cell."""

    weights: Weights
    cells: int
    size: tuple[int, int]  # height and width
    channels: int
    wraps: tuple[bool, bool]

    @cached_property
    def shape(self) -> Shape:
        y, x = map(Axis, self.size, self.wraps)
        return Shape(self.cells, y, x, self.channels)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        constant = self.weights.part(_load_constant, "constant", backend)
        return constant[box.within(self.shape.box)[1:]].repeat(box.maps.length, 1, 1, 1)


def _load_constant(weights: Weights, prefix: str, backend: Backend) -> Tensor:
    return weights.read(prefix, backend)["map"]


class Style:
    """A linear function of one row of w."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        tensors, self.backend = weights.read(f"{prefix}.style"), backend
        self.row = int(tensors.pop("row"))
        self.affine = {name: backend.tensor(t, torch.float32) for name, t in tensors.items()}
        self.mapping = weights.part(MappingNetwork, "mapping", backend)

    def styles(self, group: CellGroup) -> Tensor:
        return F.linear(group.once(self.mapping)[self.row], **self.affine)

    def modulate(self, tile: Tensor, blend: CellWeights) -> Tensor:
        """Scales the tile of the blend's box in place, channel by channel.

        Scaling the features and not the weights lets each position have a style of its own.
        """
        return tile.mul_(blend.spread(blend.group.once(self.styles).to(tile.dtype), blend.box))


class ToColour(Style):
    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        self.conv = load_conv(weights, f"{prefix}.conv", backend)

    def __call__(self, tile: Tensor, blend: CellWeights) -> Tensor:
        return self.conv(self.modulate(tile, blend))


class Demodulated(Style):
    """A modulated convolution whose outputs are brought back to one size, and then biased."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        tensors = weights.read(f"{prefix}.output")
        self.energy = backend.tensor(tensors["energy"], torch.float32)  # [out, in]
        self.bias = backend.tensor(tensors["bias"])

    def demodulate(self, tile: Tensor, blend: CellWeights, out: Tensor) -> Tensor:
        gains = blend.spread(blend.group.once(self._demodulations), blend.box)
        return torch.addcmul(self.bias, tile, gains, out=out)

    def _demodulations(self, group: CellGroup) -> Tensor:
        variances = F.linear(group.once(self.styles).square(), self.energy)
        return ((variances + 1e-8) / 2).rsqrt().to(self.backend.dtype)  # with the activation's gain


def repeated_noise(noise: Tensor, box: Box, shape: Shape, backend: Backend) -> Tensor:
    """The stored noise, repeated from the map's corner: [height, width, 1]."""
    y, x = (
        backend.positions(span) % axis.size % length
        for span, axis, length in zip(box[1:], (shape.y, shape.x), noise.shape, strict=True)
    )
    return noise.index_select(0, y).index_select(1, x)[..., None]


def clamped(tile: Tensor, limit: float | None) -> Tensor:
    return tile if limit is None else tile.clamp_(-limit, limit)


def as_pixels(colours: Tensor) -> Tensor:
    colours = _CONTRAST * colours
    return colours.clamp(-1, 1) + 0 * colours  # NaN where the features overflowed
