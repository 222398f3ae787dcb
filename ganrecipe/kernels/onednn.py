"""Convolutions on x86 processors, straight through oneDNN.

This uses operators that torch keeps private, because those take weights that are already packed,
and can add to a tile in place. Nothing else calls them, and where a release of torch has changed
them, its public functions are used instead.
"""

import platform
import threading
from collections.abc import Callable
from functools import cache, partial

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.kernels import gradients
from ganrecipe.kernels.tiles import channels_first, channels_last

_NONE, _ONE, _TWO = [0, 0], [1, 1], [2, 2]
_NOTHING_AFTER = "none", (), ""  # no fused activation
_SPARE_WEIGHTS = 1 << 18  # elements that a convolution may hold in copies packed in other layouts


def suits(weight: Tensor) -> bool:
    """The private operators have no gradients."""
    if gradients.is_recording.get():
        return False
    return weight.is_cpu and platform.machine().lower() in ("x86_64", "amd64") and _works()


@cache
def _works() -> bool:
    """Whether each of the private operators is there, and gives what torch's public ones do."""
    image, weight = (
        torch.arange(64.0).view(1, 4, 4, 4).sin(),
        torch.arange(64.0).view(4, 4, 2, 2).cos(),
    )
    tile, plain = channels_last(image).contiguous(), channels_last(F.conv2d(image, weight))
    transposed = channels_last(F.conv_transpose2d(image, weight, None, 2))
    try:
        conv = OnednnConv(weight, None, 1)
        found = conv(tile), conv.add_to(-plain, tile), OnednnTransposed(weight, None, [0, 0])(tile)
        return all(map(partial(torch.allclose, atol=1e-4), found, (plain, 0 * plain, transposed)))
    except (AttributeError, RuntimeError, TypeError):
        return False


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
        self.waits, self.lock = may_wait, threading.Lock()

    def suiting(self, image: Tensor) -> Tensor:
        with self.lock:
            return self._suiting(image)

    def _suiting(self, image: Tensor) -> Tensor:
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


class OnednnConv:
    def __init__(self, weight: Tensor, bias: Tensor | None, groups: int) -> None:
        pack = torch.ops.mkldnn._reorder_convolution_weight
        self.weight = _Packed(weight, lambda w, s: pack(w, _NONE, _ONE, _ONE, groups, s), True)
        self.settings = bias, _NONE, _ONE, _ONE, groups

    def __call__(self, tile: Tensor) -> Tensor:
        image, convolve = channels_first(tile), torch.ops.mkldnn._convolution_pointwise.default
        weight = self.weight.suiting(image)
        return channels_last(convolve(image, weight, *self.settings, *_NOTHING_AFTER))

    def add_to(self, total: Tensor, tile: Tensor) -> Tensor:
        total, image = channels_first(total.contiguous()), channels_first(tile)
        add, weight = torch.ops.mkldnn._convolution_pointwise_.binary, self.weight.suiting(image)
        return channels_last(add(total, image, weight, *self.settings, "add", 1.0, None, (), None))


class OnednnTransposed:
    def __init__(self, weight: Tensor, bias: Tensor | None, trim: list[int]) -> None:
        pack = torch.ops.mkldnn._reorder_convolution_transpose_weight
        self.weight = _Packed(  # packing takes [in, out], and gives [out, in] back
            weight.transpose(0, 1),
            lambda w, s: pack(w.transpose(0, 1).contiguous(), trim, _NONE, _TWO, _ONE, 1, s),
            may_wait=False,
        )
        self.settings = bias, trim, _NONE, _TWO, _ONE, 1, *_NOTHING_AFTER

    def __call__(self, tile: Tensor) -> Tensor:
        image = channels_first(tile)
        convolve = torch.ops.mkldnn._convolution_transpose_pointwise.default
        return channels_last(convolve(image, self.weight.suiting(image), *self.settings))
