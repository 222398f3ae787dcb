"""Convolutions of tiles, with their weights laid out once for the device."""

from functools import partial

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Box
from ganrecipe.kernels import onednn, pool
from ganrecipe.kernels.tiles import channels_first, channels_last, picked, reframed, unblocked
from ganrecipe.kernels.winograd import Kernel, Winograd

_HEAVY = 1 << 23  # elements in a weight that takes longer to fetch than to use
# Channels between which Winograd's method pays. More would take too much memory.
_WINOGRAD, _DOUBLING_WINOGRAD = (64, 384), (128, 384)


class Conv:
    """A convolution without padding. `weight` is [out, in / groups, k, k], or a matrix.

    If it `is_strict`, its rounding does not depend on where in a map the tile lies.
    """

    def __init__(
        self, weight: Tensor, bias: Tensor | None = None, groups: int = 1, is_strict: bool = True
    ) -> None:
        weight = weight[:, :, None, None] if weight.ndim == 2 else weight
        self.reach = weight.shape[-1] // 2
        self.kernel = (
            Winograd(weight.contiguous(), bias, Conv)
            if not is_strict and _suits_winograd(weight, *_WINOGRAD)
            else _direct(weight, bias, groups)
        )

    def __call__(self, tile: Tensor) -> Tensor:
        return self.kernel(pool.dense(tile))

    def add_to(self, total: Tensor, tile: Tensor) -> Tensor:
        """`total + self(tile)`, which may overwrite `total`."""
        if isinstance(self.kernel, onednn.OnednnConv):
            return self.kernel.add_to(total, pool.dense(tile))
        return total.add_(self(tile))

    def reads(self, want: Box) -> Box:
        return want.grown(self.reach)

    def between(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        """The output for `want`. What `have` lacks lies off the canvas, and counts as zero."""
        return self(reframed(tile, have, self.reads(want)))


def _suits_winograd(weight: Tensor, fewest: int, most: int) -> bool:
    is_wide = all(fewest <= channels <= most for channels in weight.shape[:2])
    is_usual = weight.shape[2:] == (3, 3) and weight.dtype == torch.float32
    return is_wide and is_usual and onednn.suits(weight)


def _direct(weight: Tensor, bias: Tensor | None, groups: int) -> Kernel:
    if onednn.suits(weight):
        return onednn.OnednnConv(weight.contiguous(), bias, groups)
    if weight.shape[2:] == (1, 1) and groups == 1:
        return partial(F.linear, weight=weight.flatten(1), bias=bias)
    weight = _laid_out_as_tiles(weight)
    return lambda z: channels_last(F.conv2d(channels_first(z), weight, bias, groups=groups))


def _laid_out_as_tiles(weight: Tensor) -> Tensor:
    """Or cuDNN would convert it on every call."""
    return weight.contiguous(memory_format=torch.channels_last)


class TransposedConv:
    """A transposed convolution of stride 2, less `trim` positions at each side of its output.

    `weight` is [in, out, k, k].
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, trim: int) -> None:
        self.kernel: Kernel
        if onednn.suits(weight):
            self.kernel = onednn.OnednnTransposed(weight.contiguous(), bias, [trim, trim])
        else:
            weight = _laid_out_as_tiles(weight)
            convolve = partial(F.conv_transpose2d, weight=weight, bias=bias, stride=2, padding=trim)
            self.kernel = lambda z: channels_last(convolve(channels_first(z)))

    def __call__(self, tile: Tensor) -> Tensor:
        return self.kernel(pool.dense(tile))


class DoublingConv:
    """Nearest ×2 and then a 3×3 convolution.

    Each square of four outputs reads only 2×2 inputs, so one 2×2 convolution can make them with
    4/9 of the work. That has 16/9 of the weights, which the heaviest layers cannot afford.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, is_strict: bool = True) -> None:
        self.kernel: Kernel
        if not is_strict and _suits_winograd(weight, *_DOUBLING_WINOGRAD):
            self.kernel = Winograd(weight.contiguous(), bias, Conv, doubles=True)
        elif weight.numel() > _HEAVY:
            plain = Conv(weight, bias)
            self.kernel = lambda z: plain(unblocked(z.repeat(1, 1, 1, 4), 2))
        else:
            squares = Conv(_for_squares(weight), None if bias is None else bias.repeat(4))
            self.kernel = lambda z: unblocked(squares(z), 2)

    def reads(self, want: Box) -> Box:
        return want.grown(1).halved()

    def between(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        """As `Conv.between`, but `have` is at half the resolution of `want`."""
        coarse = self.reads(want)
        output = self.kernel(pool.dense(reframed(tile, have, coarse)))
        return reframed(output, coarse.doubled().grown(-1), want)


def _for_squares(weight: Tensor) -> Tensor:
    """[4 · out, in, 2, 2]. Taps that meet the same input, once that is doubled, are added up."""
    sums = weight.new_tensor([[1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 1]]).view(2, 2, 3)
    taps = torch.einsum("ayi,bxj->abijyx", sums, sums).reshape(4, 9, 4)
    return (weight.reshape(-1, 9) @ taps).view(-1, weight.shape[1], 2, 2)


def doubled(tile: Tensor, have: Box, want: Box) -> Tensor:
    """The tile of `want` in the nearest ×2 enlargement of the tile of `have`."""
    inner = want.shifted(-2 * have.y.start, -2 * have.x.start)
    y, x = (torch.arange(*span, device=tile.device) >> 1 for span in inner[1:])
    return picked(tile, y[:, None], x)
