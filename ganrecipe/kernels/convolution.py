"""Convolutions of tiles, with their weights laid out once for the device."""

from functools import partial

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Box, Span
from ganrecipe.kernels import onednn, pool
from ganrecipe.kernels.tiles import channels_first, channels_last, picked, reframed
from ganrecipe.kernels.winograd import Kernel, Winograd

_HEAVY = 1 << 23  # elements in a weight that takes longer to fetch than to use
_WINOGRAD = 128, 384  # channels; fewer do not repay its passes, and more take too much memory
_THIN = 32  # channels, below which oneDNN doubles some even widths ten times slower than odd ones
_LONG_SUM = 4096  # channels from which oneDNN's AVX2 kernels are three times slower at some widths


def lacks_avx512() -> bool:
    """Then a plain matrix product is as fast as oneDNN at its best."""
    return torch.backends.cpu.get_cpu_capability() != "AVX512"


class Conv:
    """A convolution without padding. `weight` is [out, in / groups, k, k], or a matrix.

    If it `is_strict`, its rounding does not depend on where in a map the tile lies.
    """

    def __init__(
        self, weight: Tensor, bias: Tensor | None = None, groups: int = 1, is_strict: bool = True
    ) -> None:
        weight = weight[:, :, None, None] if weight.ndim == 2 else weight
        self.reach = weight.shape[-1] // 2
        self.kernel = _best_kernel(weight.contiguous(), bias, groups, is_strict)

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


def _best_kernel(weight: Tensor, bias: Tensor | None, groups: int, is_strict: bool) -> Kernel:
    if not onednn.suits(weight):
        return lambda z: channels_last(F.conv2d(channels_first(z), weight, bias, groups=groups))
    if weight.dtype == torch.float32 and groups == 1:
        fewest, most = sorted(weight.shape[:2])
        is_wide = _WINOGRAD[0] <= fewest and most <= _WINOGRAD[1]
        if weight.shape[2:] == (3, 3) and is_wide and not is_strict:
            return Winograd(weight, bias, Conv)
        if weight.shape[-1] == 1 and weight.shape[1] >= _LONG_SUM and lacks_avx512():
            return partial(F.linear, weight=weight.flatten(1), bias=bias)
    return onednn.OnednnConv(weight, bias, groups)


class TransposedConv:
    """A transposed convolution of stride 2, less `trim` positions at each side of its output.

    `weight` is [in, out, k, k].
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, trim: int) -> None:
        weight = weight.contiguous()
        self.kernel: Kernel
        if onednn.suits(weight):
            self.kernel = onednn.OnednnTransposed(weight, bias, [trim, trim])
        else:
            convolve = partial(F.conv_transpose2d, weight=weight, bias=bias, stride=2, padding=trim)
            self.kernel = lambda z: channels_last(convolve(channels_first(z)))

    def __call__(self, tile: Tensor) -> Tensor:
        return self.kernel(pool.dense(tile))


class DoublingConv:
    """Nearest ×2 and then a 3×3 convolution, as one transposed 4×4 with 4/9 of the work.

    That has 16/9 of the weights, so the heaviest, which only meet tiny maps, stay as they are.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.conv: Conv | TransposedConv
        self.is_thin = weight.shape[1] < _THIN
        if weight.numel() > _HEAVY:
            self.conv = Conv(weight, bias)
            return
        # A position becomes two, so it meets each pair of neighbouring taps together.
        pairs = weight.new_tensor([[0, 0, 1], [0, 1, 1], [1, 1, 0], [1, 0, 0]])
        taps = weight.flatten(2) @ torch.kron(pairs, pairs).T
        self.conv = TransposedConv(taps.unflatten(2, (4, 4)).transpose(0, 1), bias, trim=2)

    def reads(self, want: Box) -> Box:
        box = want.grown(1).halved()
        spare = self.is_thin and box.x.length % 2 == 0  # a column, to make the width odd
        return box._replace(x=Span(box.x.start, box.x.stop + spare))

    def between(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        """As `Conv.between`, but `have` is at half the resolution of `want`."""
        coarse = self.reads(want)
        tile = reframed(tile, have, coarse)
        if isinstance(self.conv, Conv):
            return self.conv(doubled(tile, coarse, want.grown(1)))
        output = self.conv(tile)
        return reframed(output, coarse.doubled().grown(-1), want)


def doubled(tile: Tensor, have: Box, want: Box) -> Tensor:
    """The tile of `want` in the nearest ×2 enlargement of the tile of `have`."""
    y, x = want.y.positions() // 2 - have.y.start, want.x.positions() // 2 - have.x.start
    return picked(tile, y, x)
