"""The generator that is trained: the renderer's own stages, given weights that have gradients.

A stage asks its `Weights` for convolutions and norms, and says how they are put together. The
ones that it gets here take whole maps, overwrite nothing, and use the statistics of the batch.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ganrecipe.geometry import Box
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import channels_first, channels_last
from ganrecipe.maps.conditions import Cells, Conditions
from ganrecipe.maps.regions import Separate
from ganrecipe.maps.stage import Stage
from ganrecipe.models.biggan import layers
from ganrecipe.models.biggan.attention import Attention, Keys
from ganrecipe.models.biggan.deep.architecture import BigGANDeep, Bottleneck
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights

_TRAINED = ".weight", ".bias", ".conditional", ".embedding", "head.norms.affine"
_CONSTANT = 1e-8  # the variance below which a channel counts as never written


class Generator(nn.Module):
    """`tensors` are in the form that stages read, and are copied."""

    def __init__(self, architecture: BigGANDeep, tensors: Tensors, backend: Backend) -> None:
        super().__init__()
        self.architecture, self.backend = architecture, backend.with_gradients()
        self.fixed = {name: t for name, t in tensors.items() if not name.endswith(_TRAINED)}
        self.trained = {n: self._parameter(n, t) for n, t in tensors.items() if n not in self.fixed}
        self.norms = {
            name.removesuffix(".widths"): self._norms(name.removesuffix(".widths"))
            for name in tensors
            if name.endswith(".widths")
        }
        # torch finds them through these, since it allows no dots in their names.
        self.weights = nn.ParameterList(self.trained[name] for name in sorted(self.trained))
        self.statistics = nn.ModuleList(self.norms[name] for name in sorted(self.norms))
        self.condition: Any = None  # of the batch that is being drawn
        self.stem, self.stages = _stages(architecture, _LiveWeights(self))

    def _parameter(self, name: str, tensor: Tensor) -> nn.Parameter:
        tensor = layers.head_weight(tensor) if name == "head.taps.weight" else tensor
        layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
        parameter = nn.Parameter(tensor.to(self.backend.device, memory_format=layout, copy=True))
        if name.endswith(".weight") and not tensor.flatten(1).any(1).all():
            # A channel that the model leaves unwritten stays so; see `start.from_scratch`.
            is_written = parameter.detach().flatten(1).any(1).view(-1, *[1] * (tensor.ndim - 1))
            parameter.register_hook(lambda gradient: gradient * is_written)
        return parameter

    def _norms(self, prefix: str) -> nn.ModuleList:
        """They start with the statistics of truncation 1."""
        norms, eps = nn.ModuleList(), self.architecture.eps
        widths = self.fixed[f"{prefix}.widths"].int().tolist()
        for mean, variance in self.fixed[f"{prefix}.statistics"][-1].split(widths, dim=1):
            norm = nn.BatchNorm2d(len(mean), eps, affine=False)
            norm.running_mean, norm.running_var = mean.clone(), variance - eps
            norms.append(norm)
        return norms.to(self.backend.device)

    def forward(self, latents: Tensor, labels: Tensor) -> Tensor:
        """Pictures before their tanh, [N, 3, H, W]. `labels` has a weight for each class."""
        self.condition = torch.cat([latents, labels @ self.trained["encoder.embedding"]], dim=1)
        tile = self.stem.maps(self.condition, self.backend)
        for stage in self.stages:
            tiles = [tile]
            if isinstance(stage, Attention):
                tiles.append(stage.keys.compute(stage.keys.shape.box, tiles, self.backend))
            tile = stage.compute(stage.shape.box, tiles, self.backend)
        self.condition = None  # which would keep this step's graph alive
        return channels_first(tile).float()

    def tensors(self) -> Tensors:
        """A copy of the model as it is now, in the form that stages read."""
        tensors = self.fixed | {n: t.detach().to("cpu", copy=True) for n, t in self.trained.items()}
        tensors |= layers.head_tensors(tensors["head.taps.weight"], tensors["head.colours.bias"])
        for prefix, norms in self.norms.items():
            mean = torch.cat([norm.get_buffer("running_mean") for norm in norms])
            variance = torch.cat([norm.get_buffer("running_var") for norm in norms])
            # Otherwise, what a hack adds to an unwritten channel would be magnified a hundredfold.
            variance = torch.where(variance < _CONSTANT, 1, variance) + self.architecture.eps
            rows = self.architecture.n_stats, 1, 1
            tensors[f"{prefix}.statistics"] = torch.stack([mean, variance]).cpu().repeat(rows)
        return tensors


def _stages(architecture: BigGANDeep, weights: Weights) -> tuple[layers.Stem, list[Stage]]:
    """They are planned for one cell, and given a batch of them."""
    conditions, width = Conditions(Cells((None,)), Separate()), architecture.channel_width
    stem = architecture.start(weights, conditions, (False, False))
    stages: list[Stage] = [stem]
    for number, block in enumerate(architecture.modules()):
        given = stages[-1], weights, str(number)
        stages.append(
            _WholeBottleneck(*given, conditions, block[2] * width, block[0])
            if block
            else Attention(stages[-1], Keys(*given), None)
        )
    return stem, [*stages[1:], layers.Taps(stages[-1], weights, conditions)]


def _doubled(tile: Tensor) -> Tensor:
    with torch.autocast("cuda", enabled=False):  # which would widen it to float32
        return channels_last(F.interpolate(channels_first(tile), scale_factor=2))


class _WholeBottleneck(Bottleneck):
    def shortcut(self, tile: Tensor, have: Box, want: Box) -> Tensor:
        return _doubled(tile.contiguous()) if self.doubles else tile


class _PaddedConv(NamedTuple):
    weight: Tensor
    bias: Tensor | None
    doubles: bool

    def __call__(self, tile: Tensor) -> Tensor:
        if self.weight.ndim == 2:
            return F.linear(tile, self.weight, self.bias)
        image = channels_first(_doubled(tile) if self.doubles else tile)
        padding = self.weight.shape[-1] // 2
        return channels_last(F.conv2d(image, self.weight, self.bias, padding=padding))

    def add_to(self, total: Tensor, tile: Tensor) -> Tensor:
        return total + self(tile)


class _BatchNorms(NamedTuple):
    """What `Norms` is to the renderer."""

    norms: nn.ModuleList
    gains: Tensor  # [N or 1, the channels of all the norms]
    biases: Tensor

    def apply(self, index: int, tile: Tensor, *_: object, **__: object) -> Tensor:
        widths = [norm.num_features for norm in self.norms]
        gain, bias = (t.split(widths, 1)[index][:, None, None] for t in (self.gains, self.biases))
        normal = channels_last(self.norms[index](channels_first(tile)))
        return (normal * gain + bias).relu().to(tile.dtype)

    def before(self, index: int, conv: _PaddedConv, tile: Tensor, *_: object) -> Tensor:
        return conv(self.apply(index, tile))


class _LiveWeights(Weights):
    generator: Generator

    def part(self, build: Callable[..., Any], prefix: str, backend: Backend) -> Any:
        trained, norms = self.generator.trained, self.generator.norms
        if prefix == "head.norms":
            return _BatchNorms(norms[prefix], *trained["head.norms.affine"][:, None].unbind())
        if prefix in norms:
            gains, biases = (self.generator.condition @ trained[f"{prefix}.conditional"].mT).float()
            return _BatchNorms(norms[prefix], 1 + gains, biases)
        # The last convolution is done in one piece, which has the cheaper gradient.
        bias = trained.get("head.colours.bias" if prefix == "head.taps" else f"{prefix}.bias")
        return _PaddedConv(trained[f"{prefix}.weight"], bias, build is layers.load_doubling_conv)
