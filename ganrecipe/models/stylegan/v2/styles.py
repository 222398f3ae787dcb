"""StyleGAN2's 3×3 convolutions."""

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Box, Shape
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv, TransposedConv
from ganrecipe.kernels.tiles import reframed
from ganrecipe.maps.conditions import CellWeights
from ganrecipe.models.family import Weights
from ganrecipe.models.stylegan.layers import Demodulated, repeated_noise
from ganrecipe.models.stylegan.mapping import SLOPE


def blur_kernel() -> Tensor:
    """[4, 4]. It adds up to 4, because three in four of the positions that it meets are new."""
    taps = torch.tensor([1.0, 3.0, 3.0, 1.0]) / 4
    return taps.outer(taps)


class StyledConv(Demodulated):
    """Modulation, a 3×3 convolution, demodulation, noise, bias and activation."""

    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        super().__init__(weights, prefix, backend)
        tensors = weights.read(f"{prefix}.conv", backend)
        self.noise = tensors["noise"]
        self.prepare(tensors["weight"])

    def prepare(self, weight: Tensor) -> None:
        self.conv = Conv(weight, is_strict=self.backend.is_strict)

    def convolve(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        return self.conv.between(tile, have, want)

    def __call__(
        self, tile: Tensor, before: CellWeights, after: CellWeights, shape: Shape
    ) -> Tensor:
        """The tile of `after`'s box, in a map of `shape`, from the tile of `before`'s."""
        tile = self.convolve(self.modulate(tile, before), before.box, after.box)
        out = self.demodulate(
            tile, after, tile if tile.is_contiguous() else pool.empty(tile.shape, tile)
        )
        return F.leaky_relu_(
            out.add_(repeated_noise(self.noise, after.box, shape, self.backend)), SLOPE
        )


class DoublingStyledConv(StyledConv):
    """Its convolution is transposed, with a stride of 2, and followed by a blur."""

    def prepare(self, weight: Tensor) -> None:
        self.spread = TransposedConv(weight.transpose(0, 1), None, trim=1)
        kernels = self.backend.tensor(blur_kernel()).expand(len(weight), 1, 4, 4)
        self.blur = Conv(kernels, groups=len(weight))

    def convolve(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        coarse = want.grown(2).halved()
        output = self.blur(self.spread(reframed(tile, have, coarse)))
        return reframed(output, coarse.doubled().grown(-2), want)
