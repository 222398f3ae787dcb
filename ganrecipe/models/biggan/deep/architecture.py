"""The structure of BigGAN-deep, and the classes that its models know."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ganrecipe.deferred import Tensor
from ganrecipe.errors import Invalid
from ganrecipe.files import DATA
from ganrecipe.geometry import Box
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Conditions
from ganrecipe.models.biggan.attention import attend
from ganrecipe.models.biggan.cells import ClassCell, ClassCellSpec
from ganrecipe.models.biggan.classes import Classes, imagenet, own_classes
from ganrecipe.models.biggan.conditional import ClassConditional
from ganrecipe.models.biggan.deep import layout, published
from ganrecipe.models.biggan.layers import Block, Stem
from ganrecipe.models.checkpoints.checkpoint import Checkpoint, Tensors
from ganrecipe.models.family import BuiltIn, CellContext, Layer, Published, Weights
from ganrecipe.models.latents.offsets import LatentSpace
from ganrecipe.models.registry import register_family

Size = Annotated[int, Field(ge=1, le=1024)]


@register_family
class BigGANDeep(ClassConditional):
    """The fields are those of the package's config.json."""

    family = "BigGAN-deep"

    # Whether each block doubles the size, and its channels in and out in units of channel_width.
    blocks: tuple[tuple[bool, Size, Size], ...] = Field(alias="layers", min_length=1, max_length=32)
    channel_width: Size = 128
    attention_layer_position: int = 8
    z_dim: Size = 128
    n_stats: Annotated[Size, Field(ge=2)] = 51
    eps: float = Field(1e-4, gt=0, lt=1)
    num_classes: int = Field(1000, ge=1, le=100_000)

    # ganrecipe's additions. Names are given with their rows in the table of classes.
    classes: dict[str, int] | None = None  # instead of ImageNet's
    styles: dict[str, int] | None = None  # classes that are only ever added to another
    scenes: tuple[int, ...] | None = None  # the only classes that are not drawn as patterns

    @model_validator(mode="after")
    def _is_a_chain(self) -> Self:
        widths = [16] + [out for _, _, out in self.blocks]
        if [wide for _, wide, _ in self.blocks] != widths[:-1] or widths[-1] != 1:
            raise ValueError("the blocks' channels must run from 16 to 1 without a gap")
        if any(wide not in (out, 2 * out) for _, wide, out in self.blocks):
            raise ValueError("a block must keep its channels or halve them")
        rows = [*(self.classes or {"": 999}).values(), *(self.styles or {}).values()]
        if not all(0 <= row < self.num_classes for row in rows):
            raise ValueError("the classes must be named, and numbered from 0 to below num_classes")
        return self

    @classmethod
    def named_models(cls) -> list[BuiltIn | Published]:
        built_in = [BuiltIn(name, DATA / name) for name in ("pocket", "vista-128")]
        return [*built_in, *map(_published, published.MODELS)]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self | None:
        if "layers" not in config:
            return None
        # pocket's features are distance fields, which stretch exactly but need all their digits.
        computed = dict.fromkeys(["needs_precision", "stretches_well"], "scenes" in config)
        return cls.model_validate(config | computed)

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        return "generator.gen_z.weight_orig" in checkpoint.tensors

    @classmethod
    def convert(cls, checkpoint: Checkpoint) -> tuple[Self, Tensors]:
        self = cls.from_config(checkpoint.settings)
        self = self or cls.model_validate(layout.config_from_shapes(checkpoint))
        checkpoint.require(layout.official_shapes(self.model_dump(), self.modules()))
        return self, layout.fold(checkpoint.tensors, self.modules(), self.eps)

    def modules(self) -> list[layout.BlockShape | None]:
        """The blocks by layer number, with None for attention."""
        modules: list[layout.BlockShape | None] = list(self.blocks)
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

    @property
    def latent_length(self) -> int:
        return self.z_dim

    @property
    def latent_space(self) -> LatentSpace:
        return LatentSpace(1 + len(self.blocks), self.z_dim, self.z_dim)

    @property
    def known_classes(self) -> Classes:
        named = {**self.classes, **(self.styles or {})} if self.classes else None
        return _own_classes(tuple(named.items())) if named else imagenet()

    @property
    def subjects(self) -> Sequence[int]:
        return self.scenes or list((self.classes or {}).values()) or super().subjects

    @property
    def takes_any_genome(self) -> bool:
        return self.scenes is not None

    def cell(self, spec: ClassCellSpec, context: CellContext) -> ClassCell:
        cell = super().cell(spec, context)
        numbers = [number for number, _ in cell.classes]
        if max(numbers, default=999) >= self.num_classes:
            remedy = "Leave the model unnamed."
            raise Invalid(f"This cell has classes that {context.model} lacks", remedy)
        if self.styles and numbers and set(numbers) <= set(self.styles.values()):
            style, subject = map(self.known_classes.name, (numbers[0], self.subjects[0]))
            remedy = f"Add it to a scene, as in {{class: {{{subject}: 1, {style}: 1}}}}."
            raise Invalid(f"{style} is a style, and draws nothing alone", remedy)
        return cell

    def notices(self, cells: Sequence[ClassCell], model: str) -> list[str]:
        notices = super().notices(cells, model)
        used = {n for cell in cells if not cell.latent for n, weight in cell.classes if weight}
        if self.scenes and (numbers := sorted(used - set(self.scenes))):
            names = ", ".join(map(self.known_classes.name, numbers[:4]))
            more = f" and {len(numbers) - 4} more" if len(numbers) > 4 else ""
            notices.append(
                f"{model} has no scene for {names}{more}, and draws an abstract pattern;"
                f" `ganrecipe classes --model {model}` lists its scenes."
            )
        return notices

    def search_classes(self, text: str) -> list[tuple[object, ...]]:
        rows = super().search_classes(text)
        return [row for row in rows if row[0] in self.scenes] if self.scenes else rows

    def parameters(self) -> int:
        widths = [self.channel_width * wide for _, wide, _ in self.blocks]
        return (
            sum(2 * wide**2 + 9 * self.z_dim * wide for wide in widths)
            + 32 * self.z_dim * widths[0]
        )

    def start(self, weights: Weights, conditions: Conditions, wraps: tuple[bool, bool]) -> Stem:
        return Stem(weights, conditions, 16 * self.channel_width, 2 * self.z_dim, wraps)

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        source, name, block = canvas.features, str(layer), self.modules()[layer]
        if block is None:
            return replace(canvas, features=attend(source, weights, name, canvas, canvas.side))
        channels = block[2] * self.channel_width
        stage = Bottleneck(source, weights, name, canvas.conditions, channels, block[0])
        return replace(canvas, features=stage)


@lru_cache(maxsize=4)
def _own_classes(numbers: tuple[tuple[str, int], ...]) -> Classes:
    return own_classes(dict(numbers))


@cache
def _published(size: int) -> Published:
    """Each resolution has a plain block, and then one that doubles the size."""
    name, (widths, megabytes, sha256) = f"biggan-deep-{size}", published.MODELS[size]
    pairs = (((False, a, a), (True, a, b)) for a, b in itertools.pairwise(widths))
    return Published(
        name,
        BigGANDeep(layers=tuple(itertools.chain(*pairs))),
        f"{name}-pytorch_model.bin",
        partial(published.address, name),
        megabytes,
        sha256,
        published.package_copies,
        is_default=size == 512,
    )


class Bottleneck(Block):
    """Four rounds of norm, ReLU and convolution, of which the middle two are 3×3 and narrow."""

    @property
    def flops(self) -> float:
        wide = self.source.shape.channels
        narrow = wide // 4
        first, second = (wide / 4, 4 * narrow) if self.doubles else (wide, 9 * narrow)
        return 2 * narrow * (first + second + 9 * narrow + self.channels)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        norms, (before, after) = self.norms(backend), self.blends(box, backend)
        outer, middle = before.box, self.middle_box(box)
        tile = self.conv("conv0", backend)(norms.apply(0, tiles[0], before, outer, frame=outer))
        tile = norms.before(1, self.first_conv(backend), tile, before, outer, middle)
        tile = norms.before(2, self.conv("conv2", backend), tile, after, middle, box)
        shortcut = self.shortcut(tiles[0][..., : self.channels], outer, box)
        return self.conv("conv3", backend).add_to(shortcut, norms.apply(3, tile, after, box))
