"""The three layouts of StyleGAN2's weights, brought to one form."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

from ganrecipe.deferred import Tensor, torch
from ganrecipe.errors import quoted
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Checkpoint, Note, Shapes, Tensors
from ganrecipe.models.stylegan2.cells import normal_latent
from ganrecipe.models.stylegan2.styles import GAIN, blur_kernel, mapped

_SAMPLES = 4096  # that are averaged for a file without a mean w, as rosinality's script does
_BLURS = ".resample_filter", ".kernel"

# Parts of keys that give away a relative which would draw something else.
_RELATIVES = {
    "a class-conditional StyleGAN2": ("mapping.embed.", "LabelEmbed", "LabelConcat"),
    "a StyleGAN2 of the resnet kind": (".skip.", "/Skip/"),
    "a first StyleGAN, or one that grew progressively": ("ToRGB_lod",),
}

# Settings that change the picture, and the values that ganrecipe draws. They are from NVlabs' code.
_REQUIRED: dict[str, list[Note]] = {
    "activation": ["lrelu"],
    "nonlinearity": ["lrelu"],
    "mapping_nonlinearity": ["lrelu"],
    "architecture": ["skip"],
    "use_noise": [True, "True"],  # safetensors keeps every setting as text
    "resample_kernel": [(1, 3, 3, 1), (0.125, 0.375, 0.375, 0.125)],
    "mapping_func": ["G_mapping"],
    "synthesis_func": ["G_synthesis_stylegan2", "G_synthesis"],
}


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
    def side(self) -> int:
        return 4 << self.layer

    @property
    def number(self) -> int:
        """Among the 3×3 convolutions."""
        return 2 * self.layer - (self.role == "first")

    @property
    def style(self) -> int:
        """Which copy of w it reads. A block's colours share theirs with the next block's start."""
        return self.number + (self.role == "colour")


class StyleLayout:
    """A layout names its tensors. Their shapes are those of NVlabs' PyTorch code."""

    constant: ClassVar[str]
    average: ClassVar[str]
    dense: ClassVar[str]  # the start of the mapping's keys, with {} for the layer
    first_dense: ClassVar[int] = 0

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint, self.tensors = checkpoint, checkpoint.tensors

    def keys(self, place: ConvSlot) -> ConvNames:
        raise NotImplementedError

    def settings(self) -> dict[str, object]:
        """The architecture's fields."""
        self._refuse_relatives()
        return {
            "channels": self.channels,
            "mapping": self.mapping,
            "clamp": self._setting(
                "synthesis.b4.conv1.conv_clamp", "conv_clamp", "synthesis.conv_clamp"
            ),
            "mapping_rate": self._setting(
                "mapping.fc0.bias_gain", "mapping_lrmul", "mapping.mapping_lrmul", usual=0.01
            ),
        }

    def _setting(self, *names: str, usual: Note = None) -> Note:
        """The first of these that the file has. TensorFlow repeats a network's in its parts."""
        notes = self.checkpoint.notes
        return next((notes[name] for name in names if name in notes), usual)

    @cached_property
    def channels(self) -> list[int]:
        def key(layer: int) -> str:
            return self.keys(ConvSlot(layer, "second")).bias

        layers = range(max(1, self.checkpoint.count(key)))
        return [self.checkpoint.size(key(layer), 0) for layer in layers]

    @cached_property
    def mapping(self) -> list[int]:
        layers = range(self.checkpoint.count(lambda index: self._dense(index)[0]))
        widths = [self.checkpoint.size(self._dense(index)[0], 0) for index in layers]
        return [self.checkpoint.size(self._dense(0)[0], 1), *widths]

    def fold(self, rate: float) -> Tensors:
        """Check every key and shape, and give the tensors that the stages read."""
        self._check_shapes()
        normalises = self._setting("normalize_latents", "mapping.normalize_latents", usual=True)
        layers = {"normalises": torch.tensor([float(normalises not in (False, None, "False"))])}
        for index, wide in enumerate(self.mapping[:-1]):
            weight, bias = (self.tensors[key] * (GAIN * rate) for key in self._dense(index))
            layers |= {f"{index}.weight": weight / math.sqrt(wide), f"{index}.bias": bias}
        layers["average"] = self._average(layers)
        folded = {f"mapping.{name}": tensor for name, tensor in layers.items()}
        folded["constant.map"] = self.tensors[self.constant].permute(1, 2, 0)
        for place, _ in self._places():
            named = self._fold_conv(place).items()
            folded |= {f"{place.layer}.{place.role}.{name}": tensor for name, tensor in named}
        return folded

    def _check_shapes(self) -> None:
        """The layouts add different dimensions of length 1, which are dropped here."""
        shapes = self._shapes()
        for key, shape in shapes.items():
            tensor = self.tensors.get(key)
            if tensor is not None and tensor.squeeze().shape == tuple(n for n in shape if n != 1):
                self.tensors[key] = tensor.reshape(shape)
        self.checkpoint.without(*_BLURS).require(shapes)

    def _fold_conv(self, place: ConvSlot) -> Tensors:
        keys = self.keys(place)
        weight, bias, style_weight, style_bias = (self.tensors[key] for key in keys[:4])
        weight /= math.sqrt(weight[0].numel())
        style_weight /= math.sqrt(self.mapping[-1])
        cutoff = self._setting("truncation_cutoff")  # the styles from this one on are not truncated
        truncates = not isinstance(cutoff, int | float) or place.style < cutoff
        folded = {"style.weight": style_weight, "style.bias": style_bias}
        folded["style.truncates"] = torch.tensor([float(truncates)])
        if place.role == "colour":  # a grey model's one channel becomes three
            return folded | {"conv.weight": weight.expand(3, -1, 1, 1), "conv.bias": bias.expand(3)}
        noise = self.tensors.get(keys.noise)
        if noise is None:
            noise = torch.from_numpy(normal_latent(place.number, place.side**2))
        noise = GAIN * self.tensors[keys.noise_gain] * noise.view(place.side, place.side)
        return folded | {"conv.weight": weight, "conv.bias": GAIN * bias, "conv.noise": noise}

    def _average(self, layers: Tensors) -> Tensor:
        if self.average in self.tensors:
            return self.tensors[self.average]
        z = torch.from_numpy(normal_latent(0, _SAMPLES * self.mapping[0]))
        return mapped(z.view(_SAMPLES, -1), layers).mean(0)

    def _dense(self, index: int) -> tuple[str, str]:
        start = self.dense.format(self.first_dense + index)
        return f"{start}weight", f"{start}bias"

    def _places(self) -> Iterator[tuple[ConvSlot, tuple[int, ...]]]:
        """Each convolution, and the shape of its weight."""
        colour = self.tensors.get(self.keys(ConvSlot(0, "colour")).bias)
        colours = 1 if colour is not None and colour.numel() == 1 else 3
        for layer, wide in enumerate(self.channels):
            if layer:
                yield ConvSlot(layer, "first"), (wide, self.channels[layer - 1], 3, 3)
            yield ConvSlot(layer, "second"), (wide, wide, 3, 3)
            yield ConvSlot(layer, "colour"), (colours, wide, 1, 1)

    def _shapes(self) -> Shapes:
        shapes: Shapes = {self.constant: (self.channels[0], 4, 4)}
        optional: Shapes = {self.average: (self.mapping[-1],)}
        for index, (wide, out) in enumerate(itertools.pairwise(self.mapping)):
            shapes.update(zip(self._dense(index), [(out, wide), (out,)], strict=True))
        for place, shape in self._places():
            keys, (out, wide) = self.keys(place), shape[:2]
            shapes |= {keys.weight: shape, keys.bias: (out,)}
            shapes |= {keys.style_weight: (wide, self.mapping[-1]), keys.style_bias: (wide,)}
            if place.role != "colour":
                shapes[keys.noise_gain], optional[keys.noise] = (), (place.side, place.side)
        return shapes | {key: shape for key, shape in optional.items() if key in self.tensors}

    def _refuse_relatives(self) -> None:
        for relative, signs in _RELATIVES.items():
            if any(sign in key for sign in signs for key in self.tensors):
                raise BadCheckpoint(f"is {relative}, which ganrecipe cannot draw")
        for name, value in self.checkpoint.notes.items():
            setting = name.rpartition(".")[2]
            if ".affine." not in name and value not in _REQUIRED.get(setting, [value]):
                raise BadCheckpoint(
                    f"has the setting {setting} = {quoted(value)}, and ganrecipe can draw only"
                    f" {quoted(_REQUIRED[setting][0])}"
                )
        for blur in (tensor for key, tensor in self.tensors.items() if key.endswith(_BLURS)):
            if blur.shape != (4, 4) or not torch.allclose(4 * blur / blur.sum(), blur_kernel()):
                raise BadCheckpoint("has a resampling filter other than StyleGAN2's 1, 3, 3, 1")


class Nvlabs(StyleLayout):
    constant, average, dense = "synthesis.b4.const", "mapping.w_avg", "mapping.fc{}."

    def keys(self, place: ConvSlot) -> ConvNames:
        name = {"first": "conv0", "second": "conv1", "colour": "torgb"}[place.role]
        ends = "weight", "bias", "affine.weight", "affine.bias", "noise_const", "noise_strength"
        return ConvNames(*(f"synthesis.b{place.side}.{name}.{end}" for end in ends))


class Rosinality(StyleLayout):
    constant, average, dense, first_dense = "input.input", "latent_avg", "style.{}.", 1

    def keys(self, place: ConvSlot) -> ConvNames:
        if place.role == "colour":
            name, bias = f"to_rgbs.{place.layer - 1}" if place.layer else "to_rgb1", "bias"
        else:
            name, bias = f"convs.{place.number - 1}" if place.layer else "conv1", "activate.bias"
        ends = "conv.weight", bias, "conv.modulation.weight", "conv.modulation.bias"
        keys = [f"{name}.{end}" for end in ends]
        return ConvNames._make([*keys, f"noises.noise_{place.number}", f"{name}.noise.weight"])


class TensorFlow(StyleLayout):
    constant, average, dense = "synthesis.4x4/Const/const", "dlatent_avg", "mapping.Dense{}/"

    def __init__(self, checkpoint: Checkpoint) -> None:
        tensors = checkpoint.without("lod").tensors
        turned = {key: self._turned(key, tensor) for key, tensor in tensors.items()}
        super().__init__(checkpoint._replace(tensors=turned))

    def keys(self, place: ConvSlot) -> ConvNames:
        second = "Conv1" if place.layer else "Conv"
        name = {"first": "Conv0_up", "second": second, "colour": "ToRGB"}[place.role]
        start = f"synthesis.{place.side}x{place.side}/{name}/"
        keys = [start + end for end in ("weight", "bias", "mod_weight", "mod_bias")]
        return ConvNames._make([*keys, f"synthesis.noise{place.number}", f"{start}noise_strength"])

    @staticmethod
    def _turned(key: str, tensor: Tensor) -> Tensor:
        if key.endswith("weight") and tensor.ndim == 4:
            return (tensor.flip(0, 1) if "Conv0_up" in key else tensor).permute(3, 2, 0, 1)
        if key.endswith("weight") and tensor.ndim == 2:
            return tensor.T
        return tensor + 1 if key.endswith("mod_bias") else tensor


def layout_of(checkpoint: Checkpoint) -> StyleLayout | None:
    layouts = Nvlabs, Rosinality, TensorFlow
    return next((kind(checkpoint) for kind in layouts if kind.constant in checkpoint.tensors), None)
