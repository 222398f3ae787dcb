"""The structure of the original BigGAN, and its published models."""

import itertools
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Annotated, Self

from pydantic import Field

from ganrecipe.deferred import Tensor
from ganrecipe.errors import Invalid, Invalids
from ganrecipe.geometry import Box
from ganrecipe.inputs import Inputs
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import reframed
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Conditions
from ganrecipe.maps.stage import Stage
from ganrecipe.models.biggan import layers
from ganrecipe.models.biggan.attention import attend
from ganrecipe.models.biggan.cells import ClassCell, ClassCellSpec
from ganrecipe.models.biggan.conditional import ClassConditional, read_genome
from ganrecipe.models.biggan.genomes import BRED_ON
from ganrecipe.models.biggan.original import layouts
from ganrecipe.models.checkpoints.checkpoint import Checkpoint, Tensors
from ganrecipe.models.family import CellContext, Layer, Published, Weights
from ganrecipe.models.latents.offsets import LatentSpace
from ganrecipe.models.registry import register_family

_IVCLAB = "https://github.com/ivclab/BigGAN-Generator-Pretrained-Pytorch/releases/download/v0.0.0"
_NEARLY_ONE = 0.99  # from here on, the nearest of the published statistics are those of 1


@register_family
class BigGAN(ClassConditional):
    """Each block doubles the size, and is conditioned on the class and its own chunk of z."""

    family = "BigGAN"
    draws_genomes = True

    # From the 4×4 map on.
    channels: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field(min_length=2, max_length=9)
    chunk: int = Field(ge=1, le=256)  # numbers of z for the first map, and as many for each block
    attends_at: int | None  # the block whose layer ends with attention
    has_every_truncation: bool  # or else statistics for truncation 1 only

    @classmethod
    def named_models(cls) -> list[Published]:
        return [
            _published(128, (16, 16, 8, 4, 2, 1), 20, 285),
            _published(256, (16, 16, 8, 8, 4, 2, 1), 20, 333),
            _published(512, (16, 16, 8, 8, 4, 2, 1, 1), 16, 334),
        ]

    @classmethod
    def model_for(cls, written: object, inputs: Inputs) -> str | None:
        """The model that the cell's first genome was bred on."""
        with suppress(Invalids):  # which is reported when the cell is loaded
            for stop in ClassCellSpec.read(written).stops():
                if stop.is_bred:
                    genome = read_genome(stop, inputs)
                    return BRED_ON[len(genome.latent) if genome else 128]
        return None

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        return layouts.layout_of(checkpoint) is not None

    @classmethod
    def convert(cls, checkpoint: Checkpoint) -> tuple[Self, Tensors]:
        layout = layouts.layout_of(checkpoint)
        assert layout
        self = cls(
            channels=layout.channels,
            chunk=layout.chunk,
            attends_at=layout.attends_at,
            has_every_truncation=layout.has_every_truncation,
        )
        return self, layout.fold()

    def layers(self) -> dict[int, Layer]:
        return {index - 1: Layer(wide, 4 << index) for index, wide in enumerate(self.channels)}

    @property
    def latent_length(self) -> int:
        return self.chunk * len(self.channels)

    @property
    def latent_space(self) -> LatentSpace:
        return LatentSpace(len(self.channels), self.latent_length, self.chunk)

    def cell(self, spec: ClassCellSpec, context: CellContext) -> ClassCell:
        cell = super().cell(spec, context)
        if not self.has_every_truncation and cell.truncation < _NEARLY_ONE:
            raise Invalid(
                "This model's file has statistics for truncation 1 only, and this cell's"
                f" truncation is {cell.truncation:g}",
                "Write truncation: 1, or use biggan-128, biggan-256 or biggan-512, which have"
                " them all.",
            )
        return cell

    def parameters(self) -> int:
        """Up to 16 for a doubling convolution's 9, and room to lay out the largest anew."""
        pairs = list(itertools.pairwise(self.channels))
        blocks = sum(13 * a * b + 9 * b * b + 600 * (a + b) for a, b in pairs)
        return blocks + 18 * max(self.channels) ** 2

    def start(self, weights: Weights, conditions: Conditions, wraps: tuple[bool, bool]) -> Stage:
        return layers.Stem(weights, conditions, self.channels[0], self.chunk, wraps)

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        channels, side, _ = self.layers()[layer]
        stage: Stage
        stage = ResidualBlock(
            canvas.features, weights, str(layer), canvas.conditions, channels, True
        )
        if layer == self.attends_at:
            stage = attend(stage, weights, "attention", canvas, side)
        return replace(canvas, features=stage)


@cache
def _published(size: int, widths: tuple[int, ...], chunk: int, megabytes: int) -> Published:
    """ivclab's conversion, which is the only one with statistics for every truncation."""
    architecture = BigGAN(
        channels=tuple(96 * width for width in widths),
        chunk=chunk,
        attends_at=layouts.published_attention(len(widths) - 1),
        has_every_truncation=True,
    )
    file = f"biggan{size}-release.pt"
    return Published(f"biggan-{size}", architecture, file, lambda: f"{_IVCLAB}/{file}", megabytes)


class ResidualBlock(layers.Block):
    """Two rounds of norm, ReLU and 3×3 convolution, beside a 1×1 convolution."""

    @property
    def flops(self) -> float:
        return 2 * self.channels * (4.25 * self.source.shape.channels + 9 * self.channels)

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        before, after = self.blends(box, backend)
        outer, middle, coarse = before.box, after.box, box.halved()
        # Before the doubling, this convolution has a quarter of the work.
        bypass = self.conv("shortcut", backend)(reframed(tiles[0], outer, coarse))
        norms = self.norms(backend)
        tile = norms.before(0, self.first_conv(backend), tiles[0], before, outer, middle)
        tile = norms.apply(1, tile, after, middle, frame=box.grown(1))
        return self.conv("conv2", backend).add_to(self.shortcut(bypass, coarse, box), tile)
