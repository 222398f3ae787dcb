"""What the layouts of all StyleGANs share: their settings, and their mapping network."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from ganrecipe.deferred import Tensor, torch
from ganrecipe.errors import quoted
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Checkpoint, Note, Shapes, Tensors
from ganrecipe.models.stylegan.cells import normal_latent
from ganrecipe.models.stylegan.mapping import EACH, NEITHER, TOGETHER, samples

GAIN = math.sqrt(2)  # of every activation; it is folded into what comes before

_ON, _OFF = (True, "True"), (False, "False")  # safetensors keeps every setting as text

# Settings that change the picture, and the values that ganrecipe draws. They are from NVlabs' code.
_REQUIRED: dict[str, Sequence[Note]] = {
    **dict.fromkeys(["activation", "nonlinearity", "mapping_nonlinearity"], ("lrelu",)),
    **dict.fromkeys(["use_noise", "use_styles", "use_instance_norm", "use_wscale"], _ON),
    "use_pixel_norm": _OFF,
    "architecture": ["skip"],
    "resample_kernel": [(1, 3, 3, 1), (0.125, 0.375, 0.375, 0.125)],
    "blur_filter": [(1, 2, 1), (0.25, 0.5, 0.25)],
    "mapping_func": ["G_mapping"],
    "synthesis_func": ["G_synthesis_stylegan2", "G_synthesis"],
}

# The keys that may hold the embedding of classes, and whether it has its own bias and norm.
_LABELS = {
    "mapping.embed.weight": True,
    "mapping.LabelEmbed/weight": True,
    "mapping.LabelConcat/weight": False,
    "mapping.label_weight": False,
}


class StyleLayout:
    """A layout names its tensors. Their shapes are those of NVlabs' PyTorch code."""

    sign: ClassVar[str]  # a key that only this layout has
    average: ClassVar[str]
    dense: ClassVar[tuple[str, str]]  # the mapping's weight and bias, with {} for the layer
    dense_numbers: ClassVar[range] = range(100)
    unused: ClassVar[tuple[str, ...]] = ()  # the ends of keys that are not read
    cutoff: ClassVar[int | None] = None  # the rows of w from this one on are not truncated

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint, self.tensors = checkpoint, checkpoint.tensors

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        return cls.sign in checkpoint.tensors

    def synthesis_settings(self) -> dict[str, object]:
        raise NotImplementedError

    def synthesis_shapes(self) -> Shapes:
        """Of keys that are optional, only those that the file has."""
        raise NotImplementedError

    def synthesis_tensors(self) -> Tensors:
        raise NotImplementedError

    def dense_gains(self, rate: float) -> tuple[float, float]:
        """The factors on the mapping's stored weights and biases."""
        return GAIN * rate, GAIN * rate

    def settings(self) -> dict[str, object]:
        """The architecture's fields."""
        for name, value in self.checkpoint.notes.items():
            setting, is_linear = name.rpartition(".")[2], ".affine." in name or ".embed." in name
            if not is_linear and value not in _REQUIRED.get(setting, [value]):
                raise BadCheckpoint(
                    f"has the setting {setting} = {quoted(value)}, and ganrecipe can draw only"
                    f" {quoted(_REQUIRED[setting][0])}"
                )
        mapping = self.mapping[0] - self.labels[1], *self.mapping[1:]
        return {"mapping": mapping, "classes": self.labels[0]} | self.synthesis_settings()

    def setting(self, *names: str, usual: Note = None) -> Note:
        """The first of these that the file has. TensorFlow repeats a network's in its parts."""
        notes = self.checkpoint.notes
        return next((notes[name] for name in names if name in notes), usual)

    @cached_property
    def mapping(self) -> list[int]:
        layers = range(self.checkpoint.count(lambda index: self._dense(index)[0]))
        widths = [self.checkpoint.size(self._dense(index)[0], 0) for index in layers]
        return [self.checkpoint.size(self._dense(0)[0], 1), *widths]

    @cached_property
    def labels(self) -> tuple[int, int, str]:
        """The number of classes, the width of their embedding, and its key."""
        key = next((key for key in _LABELS if key in self.tensors), "")
        sizes = [self.checkpoint.size(key, dim) if key else 0 for dim in (0, 1)]
        classes, width = sizes if key.endswith("label_weight") else sizes[::-1]
        return classes, width, key

    def fold(self, styles: int) -> Tensors:
        """Check every key and shape, and give the tensors that the stages read."""
        self._check_shapes()
        layers = self._dense_layers() | self._label_layers()
        stored = self.tensors.get(self.average)
        layers["average"] = samples(layers).mean(0) if stored is None else stored
        cutoff = self.setting("truncation_cutoff", usual=self.cutoff)
        cutoff = cutoff if isinstance(cutoff, int | float) else styles
        layers["truncates"] = (torch.arange(styles) < cutoff).float()
        return prefixed("mapping", layers) | self.synthesis_tensors()

    def style(self, weight: str, bias: str, row: int) -> Tensors:
        """The linear function of one row of w that gives a layer its style."""
        matrix = self.tensors[weight].div_(math.sqrt(self.mapping[-1]))
        return {
            "style.weight": matrix,
            "style.bias": self.tensors[bias],
            "style.row": torch.tensor([float(row)]),
        }

    def noise(self, key: str, number: int, size: tuple[int, ...]) -> Tensor:
        """A stored map of noise, or a fixed one if the file has none."""
        if key in self.tensors:
            return self.tensors[key]
        return torch.from_numpy(normal_latent(number, math.prod(size))).view(size)

    def colours(self, bias: str) -> int:
        """The channels of the picture as it is stored: grey, RGB or RGBA."""
        count = self.tensors[bias].numel() if bias in self.tensors else 3
        return count if count in (1, 4) else 3

    def _dense(self, index: int) -> tuple[str, ...]:
        return tuple(key.format(self.dense_numbers[min(index, 40)]) for key in self.dense)

    def _dense_layers(self) -> Tensors:
        rate = self.setting(
            "mapping.fc0.bias_gain", "mapping_lrmul", "mapping.mapping_lrmul", usual=0.01
        )
        if not isinstance(rate, int | float) or not 0 < rate <= 1000:
            raise BadCheckpoint(f"has an impossible mapping_lrmul, {quoted(rate)}")
        layers, gains = dict[str, Tensor](), self.dense_gains(rate)
        for index, wide in enumerate(self.mapping[:-1]):
            weight, bias = (
                self.tensors[k] * g for k, g in zip(self._dense(index), gains, strict=True)
            )
            layers |= {f"{index}.weight": weight / math.sqrt(wide), f"{index}.bias": bias}
        return layers

    def _label_layers(self) -> Tensors:
        classes, width, key = self.labels
        normalises = self.setting("normalize_latents", "mapping.normalize_latents", usual=True)
        way = (
            NEITHER if normalises in (*_OFF, None) else EACH if _LABELS.get(key, True) else TOGETHER
        )
        layers: Tensors = {"normalises": torch.tensor([float(way)])}
        if not key:
            return layers
        weight = self.tensors[key] if key.endswith("label_weight") else self.tensors[key].T
        bias = self.tensors.get(key.removesuffix("weight") + "bias", torch.zeros(width))
        scale = math.sqrt(classes) if _LABELS[key] else 1
        return layers | {"labels": weight / scale, "labels_bias": bias}

    def _check_shapes(self) -> None:
        """The layouts add different dimensions of length 1, which are dropped here."""
        shapes, (_, width, key) = self.synthesis_shapes(), self.labels
        for index, (wide, out) in enumerate(itertools.pairwise(self.mapping)):
            shapes.update(zip(self._dense(index), [(out, wide), (out,)], strict=True))
        if key:
            shapes[key] = tuple(self.tensors[key].shape[:2])
            shapes |= {key.removesuffix("weight") + "bias": (width,)} if _LABELS[key] else {}
        if (average := self.tensors.get(self.average)) is not None:
            shapes[self.average] = (self.mapping[-1],)
            self.tensors[self.average] = (
                average[0] if average.ndim == 2 else average
            )  # a copy a row
        for name, shape in shapes.items():
            tensor = self.tensors.get(name)
            if tensor is not None and tensor.squeeze().shape == tuple(n for n in shape if n != 1):
                self.tensors[name] = tensor.reshape(shape)
        self.checkpoint.without(*self.unused).require(shapes)


def from_tensorflow(checkpoint: Checkpoint) -> Checkpoint:
    """With its matrices and filters turned the way that torch has them."""

    def turned(key: str, tensor: Tensor) -> Tensor:
        if key.endswith("weight") and tensor.ndim in (2, 4):
            return tensor.T if tensor.ndim == 2 else tensor.permute(3, 2, 0, 1)
        return tensor

    return checkpoint._replace(tensors={k: turned(k, t) for k, t in checkpoint.tensors.items()})


def in_colour(weight: Tensor, bias: Tensor) -> Tensors:
    """A grey model's one channel becomes three."""
    count = max(3, len(bias))
    return {"conv.weight": weight.expand(count, -1, 1, 1), "conv.bias": bias.expand(count)}


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}
