"""NVlabs' layout of StyleGAN3's weights, brought to the form that the stages read."""

import itertools
import math
import re
from functools import cached_property

from ganrecipe.deferred import torch
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Shapes, Tensors
from ganrecipe.models.stylegan.layouts import GAIN, StyleLayout, in_colour, prefixed

_LAYER = re.compile(r"(synthesis\.L([0-9]{1,2})_([0-9]{1,4})_([0-9]{1,4})\.)weight")
_INPUT = "synthesis.input."


class AliasFree(StyleLayout):
    """A file that has no settings is taken to have those of NVlabs' training script."""

    sign, average = f"{_INPUT}freqs", "mapping.w_avg"
    dense = "mapping.fc{}.weight", "mapping.fc{}.bias"
    unused = "size", ".transform"

    @cached_property
    def named(self) -> list[tuple[str, int, int]]:
        """Each layer's prefix, side with margins, and channels. The last one makes the colours."""
        found = sorted(filter(None, map(_LAYER.fullmatch, self.tensors)), key=lambda m: int(m[2]))
        if len(found) < 3:
            raise BadCheckpoint("lacks the layers of a StyleGAN3")
        return [(match[1], int(match[3]), int(match[4])) for match in found]

    @cached_property
    def maps(self) -> list[tuple[int, int, int]]:
        margin = int(self._number("synthesis.margin_size", 10))
        maps = [(wide, side - 2 * margin, margin) for _, side, wide in self.named[:-2]]
        _, side, wide = self.named[-2]
        maps = [(self.checkpoint.size(self.sign, 0), *maps[0][1:]), *maps, (wide, side, 0)]
        for (_, old, _), (_, new, _), (start, _, _) in zip(
            maps, maps[1:], self.named, strict=False
        ):
            if old < 1 or new % old or self.setting(f"{start}down_factor", usual=2) != 2:
                raise BadCheckpoint("is a StyleGAN3 with sampling rates that ganrecipe cannot draw")
        return maps

    @cached_property
    def filters(self) -> list[tuple[int, ...]]:
        ends = ("weight", 2), ("up_filter", 0), ("down_filter", 0)
        size = self.checkpoint.size
        return [
            tuple(size(start + end, dim) for end, dim in ends) for start, _, _ in self.named[:-1]
        ]

    def synthesis_settings(self) -> dict[str, object]:
        return {
            "maps": self.maps,
            "filters": self.filters,
            "styles": len(self.named) + 1,
            "colours": max(3, self.colours(f"{self.named[-1][0]}bias")),
            "clamp": self.setting(f"{self.named[0][0]}conv_clamp", "conv_clamp", usual=256),
            "output_scale": self._number("synthesis.output_scale", 0.25),
        }

    def synthesis_shapes(self) -> Shapes:
        first, width = self.maps[0][0], self.mapping[-1]
        shapes: Shapes = {"weight": (first, first), "freqs": (first, 2), "phases": (first,)}
        shapes |= {"affine.weight": (4, width), "affine.bias": (4,)}
        shapes = {_INPUT + end: shape for end, shape in shapes.items()}
        layers = itertools.zip_longest(self.named, self.maps, self.filters, self.maps[1:])
        for (start, _, out), (wide, old, _), filters, after in layers:
            kernel, up, down = filters or (1, 0, 0)
            own: Shapes = {"weight": (out, wide, kernel | 1, kernel | 1), "bias": (out,)}
            own |= {"affine.weight": (wide, width), "affine.bias": (wide,), "magnitude_ema": ()}
            if filters:
                own["up_filter"] = (up - up % (2 * after[1] // old),)
                own["down_filter"] = (down,) * min(2, self.tensors[f"{start}down_filter"].ndim)
            shapes |= {start + end: shape for end, shape in own.items()}
        return shapes

    def synthesis_tensors(self) -> Tensors:
        folded = prefixed("input", self._input())
        for index in range(len(self.named) - 1):
            folded |= prefixed(str(index), self._layer(index))
        start = self.named[-1][0]
        weight = self.tensors[f"{start}weight"] * self.tensors[f"{start}magnitude_ema"].rsqrt()
        colours = in_colour(weight / math.sqrt(weight.shape[1]), self.tensors[f"{start}bias"])
        return folded | prefixed("colour", colours | self._style(start, len(self.named)))

    def _input(self) -> Tensors:
        """Waves that are too fine for the map are faded out, by an amount that no turn changes."""
        weight, freqs, phases = (self.tensors[_INPUT + e] for e in ("weight", "freqs", "phases"))
        band, highest = self._number(f"{_INPUT}bandwidth", 2), self.maps[0][1] / 2
        amplitudes = (1 - (freqs.norm(dim=1) - band) / (highest - band)).clamp(0, 1)
        field = {"mix": weight * amplitudes / math.sqrt(len(weight))}
        field["waves"] = torch.vstack([freqs.T, phases])
        return self._style(_INPUT, 0) | prefixed("field", field)

    def _layer(self, index: int) -> Tensors:
        start, up = self.named[index][0], 2 * self.maps[index + 1][1] // self.maps[index][1]
        weight, down = self.tensors[f"{start}weight"], self.tensors[f"{start}down_filter"]
        weight *= weight.square().mean((1, 2, 3), keepdim=True).rsqrt()
        return self._style(start, index + 1) | {
            "output.energy": weight.square().sum((2, 3)),
            "output.bias": GAIN * self.tensors[f"{start}bias"],
            "conv.weight": weight * self.tensors[f"{start}magnitude_ema"].rsqrt(),
            "filters.up": up * self.tensors[f"{start}up_filter"],
            "filters.down": down.flip(list(range(down.ndim))),
        }

    def _style(self, start: str, row: int) -> Tensors:
        return self.style(f"{start}affine.weight", f"{start}affine.bias", row)

    def _number(self, name: str, usual: float) -> float:
        value = self.setting(name, usual=usual)
        if not isinstance(value, int | float) or not abs(value) < 1e6:
            raise BadCheckpoint(f"has a {name} that is not an ordinary number")
        return value
