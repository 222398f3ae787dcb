"""Convolutions of tiles, with their weights laid out once for the device.

On x86 processors they go straight to oneDNN, through operators that torch keeps private: those
take weights that are already packed, and can add to a tile in place. Nothing else calls them.
"""

import platform
from collections.abc import Callable
from functools import partial

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Box, Span
from ganrecipe.kernels import pool
from ganrecipe.kernels.tiles import channels_first, channels_last, picked, reframed
from ganrecipe.kernels.winograd import Kernel, Winograd

_NONE, _ONE, _TWO = [0, 0], [1, 1], [2, 2]
_NOTHING_AFTER = "none", (), ""  # no fused activation
_SPARE_WEIGHTS = 1 << 18  # elements that a convolution may hold in copies packed in other layouts
_HEAVY = 1 << 23  # elements in a weight that takes longer to fetch than to use
_WINOGRAD = 128, 384  # channels; fewer do not repay its passes, and more take too much memory
_THIN = 32  # channels, below which oneDNN doubles some even widths ten times slower than odd ones
_LONG_SUM = 4096  # channels from which oneDNN's AVX2 kernels are three times slower at some widths


def uses_onednn(weight: Tensor) -> bool:
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return x86 and weight.is_cpu and torch.backends.mkldnn.is_available()


def lacks_avx512() -> bool:
    """Then a plain matrix product is as fast as oneDNN at its best."""
    return torch.backends.cpu.get_cpu_capability() != "AVX512"


class _Packed:
    """A weight in the layout that oneDNN wants for the input at hand.

    That layout depends on the input's shape. Given another, oneDNN converts it on every call,
    and between some layouts that takes a hundred times as long as the convolution.
    """

    def __init__(
        self, weight: Tensor, pack: Callable[[Tensor, list[int]], Tensor], may_wait: bool
    ) -> None:
        """Packing may wait for a second use: a render of one cell has none, and so copies less."""
        self.latest, self.pack = weight, pack
        self.layouts: dict[tuple[int, ...], bytes] = {}  # by shape; many shapes share one
        self.copies: dict[bytes | None, Tensor] = {}
        self.waits = may_wait

    def suiting(self, image: Tensor) -> Tensor:
        if self.waits:
            self.waits = False
            return self.latest
        if self.layouts.get(image.shape) not in self.copies:
            if len(self.copies) * self.latest.numel() > _SPARE_WEIGHTS:
                self.copies.clear()
            self.latest = self.pack(self.latest.to_dense(), list(image.shape))
            layout = torch.ops.mkldnn._get_mkldnn_serialized_md(self.latest).numpy().tobytes()
            self.layouts[image.shape], self.copies[layout] = layout, self.latest
        return self.copies[self.layouts[image.shape]]


class Conv:
    """A convolution without padding. `weight` is [out, in / groups, k, k], or a matrix."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None, groups: int = 1) -> None:
        weight = weight[:, :, None, None] if weight.ndim == 2 else weight
        self.bias, self.groups, self.reach = bias, groups, weight.shape[-1] // 2
        self.kernel = self._best_kernel(weight)

    def __call__(self, tile: Tensor) -> Tensor:
        if not isinstance(self.kernel, _Packed):
            return self.kernel(pool.dense(tile))
        image = channels_first(pool.dense(tile))
        convolve = torch.ops.mkldnn._convolution_pointwise.default
        settings = _NONE, _ONE, _ONE, self.groups, *_NOTHING_AFTER
        return channels_last(convolve(image, self.kernel.suiting(image), self.bias, *settings))

    def add_to(self, total: Tensor, tile: Tensor) -> Tensor:
        """`total + self(tile)`, which may overwrite `total`."""
        if not isinstance(self.kernel, _Packed):
            return total.add_(self(tile))
        total, image = channels_first(total.contiguous()), channels_first(pool.dense(tile))
        add = torch.ops.mkldnn._convolution_pointwise_.binary
        settings = _NONE, _ONE, _ONE, self.groups, "add", 1.0, None, (), None
        return channels_last(add(total, image, self.kernel.suiting(image), self.bias, *settings))

    def _best_kernel(self, weight: Tensor) -> _Packed | Kernel:
        (fewest, most), bias, groups = sorted(weight.shape[:2]), self.bias, self.groups
        weight = weight.contiguous()
        if not uses_onednn(weight):
            return lambda z: channels_last(F.conv2d(channels_first(z), weight, bias, groups=groups))
        if weight.dtype == torch.float32 and groups == 1:
            if weight.shape[2:] == (3, 3) and _WINOGRAD[0] <= fewest and most <= _WINOGRAD[1]:
                return Winograd(weight, bias, Conv)
            if self.reach == 0 and weight.shape[1] >= _LONG_SUM and lacks_avx512():
                return partial(F.linear, weight=weight.flatten(1), bias=bias)
        pack = torch.ops.mkldnn._reorder_convolution_weight
        return _Packed(weight, lambda w, s: pack(w, _NONE, _ONE, _ONE, groups, s), may_wait=True)

    def reads(self, want: Box) -> Box:
        return want.grown(self.reach)

    def between(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        """The output for `want`. What `have` lacks lies off the canvas, and counts as zero."""
        return self(reframed(tile, have, self.reads(want)))


class TransposedConv:
    """A transposed convolution of stride 2, less `trim` positions at each side of its output.

    `weight` is [in, out, k, k].
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, trim: int) -> None:
        self.bias, self.trim = bias, [trim, trim]
        self.weight: Tensor | _Packed = weight.contiguous()
        if uses_onednn(weight):  # which takes [in, out], and gives [out, in] back
            pack, edge = torch.ops.mkldnn._reorder_convolution_transpose_weight, self.trim
            self.weight = _Packed(
                self.weight.transpose(0, 1),
                lambda w, s: pack(w.transpose(0, 1).contiguous(), edge, _NONE, _TWO, _ONE, 1, s),
                may_wait=False,
            )

    def __call__(self, tile: Tensor) -> Tensor:
        image = channels_first(pool.dense(tile))
        if not isinstance(self.weight, _Packed):
            return channels_last(F.conv_transpose2d(image, self.weight, self.bias, 2, self.trim))
        convolve = torch.ops.mkldnn._convolution_transpose_pointwise.default
        settings = self.trim, _NONE, _TWO, _ONE, 1, *_NOTHING_AFTER
        return channels_last(convolve(image, self.weight.suiting(image), self.bias, *settings))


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
