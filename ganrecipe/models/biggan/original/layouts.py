"""The three conversions of the original BigGAN, brought to one form.

They differ in ways that no shape betrays: the order of the condition, of the first map and of
the spectral norm's vector, and the norms' epsilons.
"""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.models.biggan import layers
from ganrecipe.models.biggan.attention import attention_tensors
from ganrecipe.models.biggan.encoder import encoder_tensors
from ganrecipe.models.biggan.norms import NormWeights, norm_tensors
from ganrecipe.models.checkpoints.checkpoint import Checkpoint, Shapes, Tensors

_CLASSES, _EMBEDDING = 1000, 128


def published_attention(blocks: int) -> int:
    """The block that attention follows: at 128×128 in the 256 model, else at 64×64."""
    return 4 if blocks == 6 else 3


class Names(NamedTuple):
    """A layout's keys, or their parts."""

    embedding: str
    stem: str
    convs: tuple[str, str, str]  # in a block: first, second, shortcut
    norms: tuple[str, str]  # in a block
    affine: tuple[str, str]  # a norm's gain and bias
    inner_norm: str  # between a norm and its statistics
    statistics: tuple[str, str]
    attention_output: str
    head_norm: str
    head_gain: str
    head: str
    weight: str  # after a layer's name
    bias: str


class Layout:
    names: ClassVar[Names]
    unused: ClassVar[tuple[str, ...]]  # the endings of keys that play no part in drawing
    has_every_truncation: ClassVar[bool] = False

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint.without(*self.unused)
        self.tensors = self.checkpoint.tensors
        self.epsilon = self.head_epsilon = 1e-4

    def block(self, index: int) -> str:
        raise NotImplementedError

    def vector_shapes(self, layer: str, shape: tuple[int, ...]) -> Shapes:
        """The vectors that estimate the spectral norm of a weight of this shape."""
        raise NotImplementedError

    def weight(self, layer: str) -> Tensor:
        """Normalised by one step of the power method, from the stored u."""
        [key] = self.vector_shapes(layer, (0,))
        weight = self.tensors[layer + self.names.weight]
        v = self.unit(self.tensors[key].flatten() @ weight.flatten(1))
        return layers.normalised(weight, self.unit(weight.flatten(1) @ v), v)

    def unit(self, vector: Tensor) -> Tensor:
        return F.normalize(vector, dim=0, eps=1e-4)

    @cached_property
    def channels(self) -> tuple[int, ...]:
        def key(index: int) -> str:
            return f"{self.block(index)}.{self.names.convs[0]}{self.names.weight}"

        outputs = [self.checkpoint.size(key(i), 0) for i in range(self.checkpoint.count(key))]
        return self.checkpoint.size(key(0), 1), *outputs

    @property
    def chunk(self) -> int:
        return self.checkpoint.size(self.names.stem + self.names.weight, 1)

    @property
    def attends_at(self) -> int | None:
        return min(published_attention(len(self.channels) - 1), len(self.channels) - 2)

    @property
    def attention(self) -> str:
        return "attention"

    def fold(self) -> Tensors:
        """Check every key and shape, and give the tensors that the stages read."""
        names = self.names
        if (gamma := f"{self.attention}.gamma") in self.tensors:  # a scalar in some files
            self.tensors[gamma] = self.tensors[gamma].flatten()
        self.checkpoint.require(self._shapes())
        blocks = len(self.channels) - 1
        folded = encoder_tensors(self.embedding(), self.chunk * len(self.channels), blocks)
        for name, layer, _ in self._linears():
            folded[f"{name}.weight"] = self.weight(layer)
            folded[f"{name}.bias"] = self.tensors[layer + names.bias]
        for index in range(blocks):
            norms = [self._norm(index, name) for name in names.norms]
            folded |= norm_tensors(index, index + 1, norms)
        if self.attends_at is not None:
            convs = [self.weight(layer) for layer in self._attention_shapes()]
            folded |= attention_tensors("attention", convs, self.tensors[gamma])
        gain, bias = (self.tensors[f"{names.head_norm}.{a}"] for a in (names.head_gain, "bias"))
        statistics = self._statistics(names.head_norm, self.head_epsilon)
        folded |= norm_tensors("head", 0, [NormWeights(*statistics, gain, bias)])
        return folded | layers.head_tensors(folded.pop("head.weight"), folded.pop("head.bias"))

    def embedding_shape(self) -> tuple[int, int]:
        return _CLASSES, _EMBEDDING

    def embedding(self) -> Tensor:
        return self.tensors[self.names.embedding]

    def split(self, matrix: Tensor) -> tuple[Tensor, Tensor]:
        """The columns that read a block's chunk of z, and those that read the class."""
        return matrix[:, : self.chunk], matrix[:, self.chunk :]

    def _widened(self, matrix: Tensor, block: int) -> Tensor:
        """A block's matrix as one that reads the whole condition: all of z, then the class."""
        latent, classes = self.split(matrix)
        before, after = block + 1, len(self.channels) - block - 2
        return torch.cat([F.pad(latent, (before * self.chunk, after * self.chunk)), classes], 1)

    def _norm(self, index: int, name: str) -> NormWeights:
        norm = f"{self.block(index)}.{name}"
        gain, bias = (self._widened(self.weight(f"{norm}.{a}"), index) for a in self.names.affine)
        means, variances = self._statistics(norm + self.names.inner_norm, self.epsilon)
        return NormWeights(means, variances, gain, bias)

    def _statistics(self, norm: str, epsilon: float) -> tuple[Tensor, Tensor]:
        """Stored rows are for truncations from 0.02 on, so the first also stands for 0."""
        stored = (torch.atleast_2d(self.tensors[f"{norm}.{s}"]) for s in self.names.statistics)
        means, variances = (torch.cat([rows[:1], rows]) for rows in stored)
        return means, variances + epsilon

    def _linears(self) -> Iterator[tuple[str, str, tuple[int, ...]]]:
        """The layers that have a bias: our name, theirs, and the weight's shape."""
        yield "stem", self.names.stem, (16 * self.channels[0], self.chunk)
        for index, (wide, out) in enumerate(itertools.pairwise(self.channels)):
            first, second, shortcut = (f"{self.block(index)}.{c}" for c in self.names.convs)
            yield f"{index}.conv1", first, (out, wide, 3, 3)
            yield f"{index}.conv2", second, (out, out, 3, 3)
            yield f"{index}.shortcut", shortcut, (out, wide, 1, 1)
        yield "head", self.names.head, (3, self.channels[-1], 3, 3)

    def _norms(self) -> Iterator[tuple[str, int]]:
        """The conditional norms, and their channels."""
        for index in range(len(self.channels) - 1):
            for step, norm in enumerate(self.names.norms):
                yield f"{self.block(index)}.{norm}", self.channels[index + step]

    def _attention_shapes(self) -> Shapes:
        if self.attends_at is None:
            return {}
        wide = self.channels[self.attends_at + 1]
        key, value = (max(1, wide // 8), wide), (max(1, wide // 2), wide)
        shapes = {"theta": key, "phi": key, "g": value, self.names.attention_output: value[::-1]}
        return {f"{self.attention}.{name}": (*shape, 1, 1) for name, shape in shapes.items()}

    def _shapes(self) -> Shapes:
        names, last = self.names, self.channels[-1]
        rows = (50,) if self.has_every_truncation else ()
        weights = self._attention_shapes()
        shapes: Shapes = {f"{self.attention}.gamma": (1,)} if weights else {}
        shapes[names.embedding] = self.embedding_shape()
        for _, layer, shape in self._linears():
            weights[layer], shapes[layer + names.bias] = shape, shape[:1]
        for norm, wide in self._norms():
            weights |= {f"{norm}.{a}": (wide, self.chunk + _EMBEDDING) for a in names.affine}
            shapes |= {f"{norm}{names.inner_norm}.{s}": (*rows, wide) for s in names.statistics}
        shapes |= {f"{names.head_norm}.{a}": (last,) for a in (names.head_gain, "bias")}
        shapes |= {f"{names.head_norm}.{s}": (*rows, last) for s in names.statistics}
        for layer, shape in weights.items():
            shapes |= {layer + names.weight: shape} | self.vector_shapes(layer, shape)
        return shapes


class Ivclab(Layout):
    names = Names(
        embedding="linear.weight",
        stem="g_z.g_linear",
        convs=("conv0", "conv1", "conv_sc"),
        norms=("hyperbn", "hyperbn_1"),
        affine=("gamma", "beta"),
        inner_norm=".crossreplicabn",
        statistics=("standing_means", "standing_vars"),
        attention_output="o_conv",
        head_norm="scaledcrossreplicabn",
        head_gain="weight",
        head="conv_2d",
        weight=".weight_orig",
        bias=".bias",
    )
    unused = ".running_mean", ".running_var", ".num_batches_tracked"
    has_every_truncation = True

    def block(self, index: int) -> str:
        return f"gblock_{index}" if index else "gblock"

    def vector_shapes(self, layer: str, shape: tuple[int, ...]) -> Shapes:
        return {f"{layer}.weight_u": shape[:1], f"{layer}.weight_v": (math.prod(shape[1:]),)}

    def weight(self, layer: str) -> Tensor:
        weight, u, v = (self.tensors[f"{layer}.weight_{end}"] for end in ("orig", "u", "v"))
        # v is in TensorFlow's order, with the channels last.
        return layers.normalised(weight, u, v.view(-1, weight.shape[1]).T.flatten())


class Ganalyze(Layout):
    names = Names(
        embedding="linear.weight",
        stem="G_linear",
        convs=("conv0", "conv1", "conv_sc"),
        norms=("HyperBN", "HyperBN_1"),
        affine=("gamma_embed", "beta_embed"),
        inner_norm=".bn",
        statistics=("running_mean", "running_var"),
        attention_output="o_conv",
        head_norm="ScaledCrossReplicaBN",
        head_gain="weight",
        head="colorize",
        weight=".module.weight_bar",
        bias=".module.bias",
    )
    unused = ".weight_v", ".num_batches_tracked"

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        if "GBlock.6.conv0.module.bias" in self.tensors:  # the 512 model has torch's default
            self.head_epsilon = 1e-5

    def block(self, index: int) -> str:
        return f"GBlock.{index}"

    def vector_shapes(self, layer: str, shape: tuple[int, ...]) -> Shapes:
        return {f"{layer}.module.weight_u": shape[:1]}

    def unit(self, vector: Tensor) -> Tensor:
        return vector / (vector.norm() + 1e-4)

    def embedding_shape(self) -> tuple[int, int]:
        return _EMBEDDING, _CLASSES

    def embedding(self) -> Tensor:
        return super().embedding().T


class Brock(Layout):
    names = Names(
        embedding="shared.weight",
        stem="linear",
        convs=("conv1", "conv2", "conv_sc"),
        norms=("bn1", "bn2"),
        affine=("gain", "bias"),
        inner_norm="",
        statistics=("stored_mean", "stored_var"),
        attention_output="o",
        head_norm="output_layer.0",
        head_gain="gain",
        head="output_layer.2",
        weight=".weight",
        bias=".bias",
    )
    unused = (".sv0",)

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.head_epsilon = 1e-5
        # Training logs singular values, which start at 1, and has a smaller epsilon.
        if (checkpoint.tensors.get("linear.sv0", torch.ones(1)) != 1).any():
            self.epsilon = 1e-5

    def block(self, index: int) -> str:
        return f"blocks.{index}.0"

    def vector_shapes(self, layer: str, shape: tuple[int, ...]) -> Shapes:
        return {f"{layer}.u0": (1, shape[0])}

    @property
    def attends_at(self) -> int | None:
        blocks = range(len(self.channels) - 1)
        return next((i for i in blocks if f"blocks.{i}.1.theta.weight" in self.tensors), None)

    @property
    def attention(self) -> str:
        return f"blocks.{self.attends_at}.1"

    def split(self, matrix: Tensor) -> tuple[Tensor, Tensor]:
        return matrix[:, _EMBEDDING:], matrix[:, :_EMBEDDING]

    def fold(self) -> Tensors:
        folded = super().fold()
        for key in ("stem.weight", "stem.bias"):  # its first map has the channels first
            folded[key] = folded[key].unflatten(0, (-1, 16)).transpose(0, 1).flatten(0, 1)
        return folded


def layout_of(checkpoint: Checkpoint) -> Layout | None:
    for layout in (Ivclab, Ganalyze, Brock):
        names = layout.names
        if {names.embedding, names.stem + names.weight} <= checkpoint.tensors.keys():
            return layout(checkpoint)
    return None
