"""BigGAN-deep, in the layout of pytorch-pretrained-biggan."""

import itertools
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Floats
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.stage import Stage
from ganrecipe.models.biggan import layers
from ganrecipe.models.biggan.attention import attend, attention_tensors
from ganrecipe.models.biggan.latents import truncated_latent
from ganrecipe.models.family import (
    Architecture,
    Checkpoint,
    Layer,
    Shapes,
    Tensors,
    Weights,
)

Size = Annotated[int, Field(ge=1, le=1024)]


class BigGANDeep(Architecture):
    """The fields are those of the package's config.json."""

    family = "BigGAN-deep"

    # Whether each block doubles the size, and its channels in and out in units of channel_width.
    blocks: tuple[tuple[bool, Size, Size], ...] = Field(alias="layers", min_length=1, max_length=32)
    channel_width: Size = 128
    attention_layer_position: int = 8
    z_dim: Size = 128
    n_stats: Annotated[Size, Field(ge=2)] = 51
    eps: float = Field(1e-4, gt=0, lt=1)

    @model_validator(mode="before")
    @classmethod
    def _notice_pocket(cls, config: dict[str, object]) -> dict[str, object]:
        """Its scenes are distance fields, whose small differences bfloat16 cannot hold."""
        return config | {"keeps_float32": True} if "scenes" in config else config

    @model_validator(mode="after")
    def _is_a_chain(self) -> Self:
        widths = [16] + [out for _, _, out in self.blocks]
        if [wide for _, wide, _ in self.blocks] != widths[:-1] or widths[-1] != 1:
            raise ValueError("the blocks' channels must run from 16 to 1 without a gap")
        if any(wide not in (out, 2 * out) for _, wide, out in self.blocks):
            raise ValueError("a block must keep its channels or halve them")
        return self

    @classmethod
    def of_widths(cls, widths: list[int], **config: Any) -> Self:
        """From the channels at each resolution, which has a plain block and a doubling one."""
        pairs = (((False, a, a), (True, a, b)) for a, b in itertools.pairwise(widths))
        return cls(layers=tuple(itertools.chain(*pairs)), **config)

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        return "generator.gen_z.weight_orig" in checkpoint.tensors

    @classmethod
    def convert(cls, checkpoint: Checkpoint) -> tuple[Self, Tensors]:
        self = cls.model_validate(checkpoint.settings or _config_from_shapes(checkpoint))
        checkpoint.require(self._official_shapes())
        return self, _fold(checkpoint.tensors, self)

    def _official_shapes(self) -> Shapes:
        from pytorch_pretrained_biggan import BigGAN, BigGANConfig

        config = self.model_dump(by_alias=True) | {"class_embed_dim": self.z_dim}
        with torch.device("meta"):
            model = BigGAN(BigGANConfig.from_dict(config))
        return {key: tuple(tensor.shape) for key, tensor in model.state_dict().items()}

    def modules(self) -> list[tuple[bool, int, int] | None]:
        """The blocks by layer number, with None for attention."""
        modules: list[tuple[bool, int, int] | None] = list(self.blocks)
        if 0 <= self.attention_layer_position < len(modules):
            modules.insert(self.attention_layer_position, None)
        return modules

    def layers(self) -> dict[int, Layer]:
        layers = {-1: Layer(16 * self.channel_width, 4)}
        for number, block in enumerate(self.modules()):
            layers[number] = last = layers[number - 1]
            if block:
                layers[number] = Layer(block[2] * self.channel_width, last.side * (1 + block[0]))
        return layers

    def latent(self, cell: Cell) -> Floats:
        return truncated_latent(cell, self.z_dim)

    def parameters(self) -> int:
        widths = [self.channel_width * wide for _, wide, _ in self.blocks]
        return (
            sum(2 * wide**2 + 9 * self.z_dim * wide for wide in widths)
            + 32 * self.z_dim * widths[0]
        )

    def start(self, weights: Weights, cells: tuple[Cell, ...], wraps: tuple[bool, bool]) -> Stage:
        return layers.Stem(weights, cells, 16 * self.channel_width, 2 * self.z_dim, wraps)

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        source, name, block = canvas.features, str(layer), self.modules()[layer]
        if block is None:
            return replace(canvas, features=attend(source, weights, name, canvas, canvas.side))
        channels = block[2] * self.channel_width
        stage = Bottleneck(source, weights, name, canvas.conditions, channels, block[0])
        return replace(canvas, features=stage)

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        return layers.Colours(layers.Taps(canvas.features, weights, canvas.conditions))


class Bottleneck(layers.Block):
    """Four rounds of norm, ReLU and convolution, of which the middle two are 3×3 and narrow."""

    @property
    def flops(self) -> float:
        wide = self.source.shape.channels
        narrow = wide // 4
        first, second = (wide / 4, 4 * narrow) if self.doubles else (wide, 9 * narrow)
        return 2 * narrow * (first + second + 9 * narrow + self.channels)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        norms = [self.norm(f"norm{index}", backend) for index in range(4)]
        before, after = self.blends(box, backend)
        outer = before.box
        tile = self.conv("conv0", backend)(norms[0](tiles[0], before, outer, frame=outer))
        tile = norms[1].before(self.first_conv(backend), tile, before, after.box)
        tile = norms[2].before(self.conv("conv2", backend), tile, after, box)
        shortcut = self.shortcut(tiles[0][..., : self.channels], outer, box)
        return self.conv("conv3", backend).add_to(shortcut, norms[3](tile, after, box))


def _config_from_shapes(checkpoint: Checkpoint) -> dict[str, object]:
    """For a file without its config.json. In every published model, each second block doubles."""
    unit = max(1, checkpoint.size("generator.conv_to_rgb.weight_orig", 1))
    blocks: list[tuple[bool, int, int]] = []
    attention = -1
    numbers = {
        key.split(".")[2] for key in checkpoint.tensors if key.startswith("generator.layers.")
    }
    for number in range(len(numbers)):
        layer = f"generator.layers.{number}"
        if f"{layer}.snconv1x1_g.weight_orig" in checkpoint.tensors:
            attention = number
        else:
            wide = checkpoint.size(f"{layer}.conv_0.weight_orig", 1)
            out = checkpoint.size(f"{layer}.conv_3.weight_orig", 0)
            blocks.append((len(blocks) % 2 == 1, wide // unit, out // unit))
    return {
        "layers": blocks,
        "channel_width": unit,
        "attention_layer_position": attention,
        "z_dim": checkpoint.size("embeddings.weight", 0),
        "n_stats": checkpoint.size("generator.bn.running_means", 0),
    }


def _fold(official: Tensors, architecture: BigGANDeep) -> Tensors:
    tensors = {key.removeprefix("generator."): tensor for key, tensor in official.items()}

    def weight(key: str) -> Tensor:
        return layers.normalised(*(tensors[f"{key}.weight_{end}"] for end in ("orig", "u", "v")))

    def linear(name: str, key: str) -> Tensors:
        return {f"{name}.weight": weight(key), f"{name}.bias": tensors[f"{key}.bias"]}

    def norm(name: str, key: str, gain: Tensor, bias: Tensor) -> Tensors:
        variances = tensors[f"{key}.running_vars"] + architecture.eps
        return layers.norm_tensors(name, tensors[f"{key}.running_means"], variances, gain, bias)

    folded = layers.encoder_tensors(tensors["embeddings.weight"].T, architecture.z_dim)
    folded |= linear("stem", "gen_z")
    for number, block in enumerate(architecture.modules()):
        layer = f"layers.{number}"
        if block is None:
            convs = [weight(f"{layer}.snconv1x1_{end}") for end in ("theta", "phi", "g", "o_conv")]
            folded |= attention_tensors(str(number), convs, tensors[f"{layer}.gamma"])
            continue
        for index in range(4):
            key = f"{layer}.bn_{index}"
            gain, bias = weight(f"{key}.scale"), weight(f"{key}.offset")
            folded |= norm(f"{number}.norm{index}", key, gain, bias)
            folded |= linear(f"{number}.conv{index}", f"{layer}.conv_{index}")
    folded |= norm("head.norm", "bn", tensors["bn.weight"], tensors["bn.bias"])
    # Only three of its filters are used, but the spectral norm is that of them all.
    return folded | layers.head_tensors(weight("conv_to_rgb")[:3], tensors["conv_to_rgb.bias"][:3])
