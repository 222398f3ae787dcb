"""The layouts of StyleGAN2's weights, brought to one form."""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Checkpoint, Shapes, Tensors
from ganrecipe.models.stylegan.layouts import (
    GAIN,
    StyleLayout,
    from_tensorflow,
    in_colour,
    prefixed,
)
from ganrecipe.models.stylegan.v2.styles import blur_kernel

_BLURS = ".resample_filter", ".kernel"


class ConvNames(NamedTuple):
    """Of a modulated convolution. One that makes colours has no noise."""

    weight: str
    bias: str
    style_weight: str
    style_bias: str
    noise: str
    noise_gain: str


class ConvSlot(NamedTuple):
    """A modulated convolution."""

    layer: int
    role: str  # first, second or colour

    @property
    def number(self) -> int:
        """Among the 3×3 convolutions."""
        return 2 * self.layer - (self.role == "first")

    @property
    def style(self) -> int:
        """Which copy of w it reads. A block's colours share theirs with the next block's start."""
        return self.number + (self.role == "colour")


class SkipLayout(StyleLayout):
    unused = (*_BLURS, "lod", "init_res")

    def keys(self, place: ConvSlot) -> ConvNames:
        raise NotImplementedError

    @property
    def constant(self) -> str:
        return self.sign

    def synthesis_settings(self) -> dict[str, object]:
        for blur in (tensor for key, tensor in self.tensors.items() if key.endswith(_BLURS)):
            if blur.shape != (4, 4) or not torch.allclose(4 * blur / blur.sum(), blur_kernel()):
                raise BadCheckpoint("has a resampling filter other than StyleGAN2's 1, 3, 3, 1")
        clamps = "synthesis.b4.conv1.conv_clamp", "conv_clamp", "synthesis.conv_clamp"
        return {
            "channels": self.channels,
            "size": self.size(0),
            "styles": 2 * len(self.channels),
            "colours": max(3, self._colours),
            "clamp": self.setting(*clamps),
        }

    def size(self, layer: int) -> tuple[int, ...]:
        return tuple(side << layer for side in self.tensors[self.constant].shape[-2:])

    @cached_property
    def channels(self) -> list[int]:
        def key(layer: int) -> str:
            return self.keys(ConvSlot(layer, "second")).bias

        layers = range(max(1, self.checkpoint.count(key)))
        return [self.checkpoint.size(key(layer), 0) for layer in layers]

    @property
    def _colours(self) -> int:
        return self.colours(self.keys(ConvSlot(0, "colour")).bias)

    def synthesis_shapes(self) -> Shapes:
        shapes: Shapes = {self.constant: (self.channels[0], *self.size(0))}
        for place, shape in self._places():
            keys, (out, wide) = self.keys(place), shape[:2]
            shapes |= {keys.weight: shape, keys.bias: (out,)}
            shapes |= {keys.style_weight: (wide, self.mapping[-1]), keys.style_bias: (wide,)}
            if place.role != "colour":
                shapes[keys.noise_gain] = ()
                shapes |= {keys.noise: self.size(place.layer)} if keys.noise in self.tensors else {}
        return shapes

    def synthesis_tensors(self) -> Tensors:
        folded = {"constant.map": self.tensors[self.constant].permute(1, 2, 0)}
        for place, _ in self._places():
            folded |= prefixed(f"{place.layer}.{place.role}", self._fold_conv(place))
        return folded

    def _fold_conv(self, place: ConvSlot) -> Tensors:
        keys = self.keys(place)
        weight, bias = self.tensors[keys.weight], self.tensors[keys.bias]
        weight /= math.sqrt(weight[0].numel())
        folded = self.style(keys.style_weight, keys.style_bias, place.style)
        if place.role == "colour":
            return folded | in_colour(weight, bias)
        noise = self.noise(keys.noise, place.number, self.size(place.layer))
        folded |= {
            "conv.weight": weight,
            "conv.noise": GAIN * self.tensors[keys.noise_gain] * noise,
        }
        return folded | {"output.energy": weight.square().sum((2, 3)), "output.bias": GAIN * bias}

    def _places(self) -> Iterator[tuple[ConvSlot, tuple[int, ...]]]:
        """Each convolution, and the shape of its weight."""
        for layer, wide in enumerate(self.channels):
            if layer:
                yield ConvSlot(layer, "first"), (wide, self.channels[layer - 1], 3, 3)
            yield ConvSlot(layer, "second"), (wide, wide, 3, 3)
            yield ConvSlot(layer, "colour"), (self._colours, wide, 1, 1)


class Nvlabs(SkipLayout):
    """Its forks for other proportions keep these names, and change only the shapes."""

    sign, average = "synthesis.b4.const", "mapping.w_avg"
    dense = "mapping.fc{}.weight", "mapping.fc{}.bias"

    def keys(self, place: ConvSlot) -> ConvNames:
        name = {"first": "conv0", "second": "conv1", "colour": "torgb"}[place.role]
        ends = "weight", "bias", "affine.weight", "affine.bias", "noise_const", "noise_strength"
        return ConvNames(*(f"synthesis.b{4 << place.layer}.{name}.{end}" for end in ends))


class Rosinality(SkipLayout):
    sign, average = "input.input", "latent_avg"
    dense, dense_numbers = ("style.{}.weight", "style.{}.bias"), range(1, 100)

    def keys(self, place: ConvSlot) -> ConvNames:
        if place.role == "colour":
            name, bias = f"to_rgbs.{place.layer - 1}" if place.layer else "to_rgb1", "bias"
        else:
            name, bias = f"convs.{place.number - 1}" if place.layer else "conv1", "activate.bias"
        ends = "conv.weight", bias, "conv.modulation.weight", "conv.modulation.bias"
        keys = [f"{name}.{end}" for end in ends]
        return ConvNames._make([*keys, f"noises.noise_{place.number}", f"{name}.noise.weight"])


class TensorFlow(SkipLayout):
    """A block is named after its size. Forks for other proportions write its height first."""

    average, dense = "dlatent_avg", ("mapping.Dense{}/weight", "mapping.Dense{}/bias")

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(from_tensorflow(checkpoint))
        for key, tensor in self.tensors.items():
            if key.endswith("Conv0_up/weight") and tensor.ndim == 4:
                self.tensors[key] = tensor.flip(2, 3)
            elif key.endswith("mod_bias"):
                self.tensors[key] = tensor + 1
        self.first = self._first_block(checkpoint) or (4, 4)

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        is_modulated = any(key.endswith("/mod_weight") for key in checkpoint.tensors)
        return is_modulated and cls._first_block(checkpoint) is not None

    @staticmethod
    def _first_block(checkpoint: Checkpoint) -> tuple[int, int] | None:
        pattern = re.compile(r"synthesis\.([0-9]{1,3})x([0-9]{1,3})/Const/const")
        found = next(filter(None, map(pattern.fullmatch, checkpoint.tensors)), None)
        return found and (int(found[1]), int(found[2]))

    @property
    def constant(self) -> str:
        return f"{self._block(0)}/Const/const"

    def _block(self, layer: int) -> str:
        return f"synthesis.{self.first[0] << layer}x{self.first[1] << layer}"

    def keys(self, place: ConvSlot) -> ConvNames:
        second = "Conv1" if place.layer else "Conv"
        name = {"first": "Conv0_up", "second": second, "colour": "ToRGB"}[place.role]
        start = f"{self._block(place.layer)}/{name}/"
        keys = [start + end for end in ("weight", "bias", "mod_weight", "mod_bias")]
        return ConvNames._make([*keys, f"synthesis.noise{place.number}", f"{start}noise_strength"])
