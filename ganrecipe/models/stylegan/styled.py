"""The part of an architecture that all StyleGANs share: turning written cells into latents."""

import itertools
from typing import Annotated, ClassVar, Self

from pydantic import Field

from ganrecipe.errors import Invalid, Invalids, quoted
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.models.checkpoints.checkpoint import Checkpoint, Tensors
from ganrecipe.models.family import Architecture, CellContext, Description, Weights
from ganrecipe.models.latents.files import Saved
from ganrecipe.models.latents.offsets import LatentSpace, Offset, mixed, saved_latent
from ganrecipe.models.stylegan.cells import ONLY_SEEDS, SeedCell, SeedCellSpec
from ganrecipe.models.stylegan.layouts import StyleLayout
from ganrecipe.models.stylegan.search import StyleSearch
from ganrecipe.specs.cells import RANDOM
from ganrecipe.specs.easing import mixed_weights, slerp

Size = Annotated[int, Field(ge=1, le=4096)]
Clamp = Annotated[float, Field(gt=0, lt=1e30)]


class Styled(Architecture):
    layouts: ClassVar[tuple[type[StyleLayout], ...]]
    cell_spec = SeedCellSpec
    extra_keys = "latent_avg", "conv_clamp"
    relatives: ClassVar[dict[str, tuple[str, ...]]] = {
        "a StyleGAN-XL": ("mapping.embed_proj.",),
        "an EG3D": ("backbone.synthesis.",),
        "a FastGAN": ("feat_8.",),
        "a StyleGAN2 of the resnet kind": ("synthesis.b8.skip.", "/Skip/"),
        "a StyleGAN2 in genforce's layout": ("synthesis.early_layer.",),
        "a StyleGAN2 in lucidrains' layout": ("GE.initial_", "GE.to_initial_"),
        "a Progressive GAN": ("\n4x4/Dense/",),
        "a VQGAN": ("quantize.embedding.",),
        "a diffusion model": ("diffusion_model.", "time_embed"),
    }

    mapping: tuple[Size, ...] = Field(min_length=2, max_length=33)  # the widths from z to w
    classes: int = Field(ge=0, le=100_000)
    styles: int = Field(ge=1, le=100)  # the rows of w
    colours: int = Field(ge=3, le=4)

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        return any(layout.recognises(checkpoint) for layout in cls.layouts)

    @classmethod
    def convert(cls, checkpoint: Checkpoint) -> tuple[Self, Tensors]:
        layout = next(kind(checkpoint) for kind in cls.layouts if kind.recognises(checkpoint))
        self = cls.model_validate(layout.settings())
        return self, layout.fold(self.styles)

    @property
    def mapping_parameters(self) -> int:
        return (
            sum(a * b for a, b in itertools.pairwise(self.mapping))
            + self.classes * self.mapping[-1]
        )

    def cell(self, spec: SeedCellSpec, context: CellContext) -> SeedCell:
        space = LatentSpace(self.styles, self.mapping[-1], self.mapping[-1])
        moves, saved = (
            space.moves(spec, context.inputs, context.model),
            saved_latent(spec, context.inputs),
        )
        try:
            is_w = saved is not None and self._space_of(saved, spec, space, context.model) == "w"
        except Invalid as fault:
            raise Invalids(fault.under("latent")) from None
        if saved and is_w:  # it is truncated only if its own cell says so
            kept = 1 if spec.truncation is None else spec.truncation
            return SeedCell(0, 0, share=1 - kept, offsets=(Offset(saved, kept), *moves))
        z = tuple(saved.array[0].tolist()) if saved else None
        return SeedCell(context.seed, context.truncation, z, self._mix(spec, context), 1, moves)

    def _space_of(self, saved: Saved, spec: SeedCellSpec, space: LatentSpace, model: str) -> str:
        could_be_z = saved.rows == 1 and saved.width == self.mapping[0]
        named = spec.space or saved.space or ("w" if not could_be_z else None)
        if named is None and saved.width == space.width:
            remedy = "Add `space: w` if a projector or an encoder made it, and else `space: z`."
            raise Invalid("This latent could be a z or a w", remedy)
        if saved.classes:
            raise Invalid("This latent has classes of its own", "It was made for another model.")
        (space if named == "w" else LatentSpace(1, self.mapping[0], 0)).check(
            saved, "latent", model
        )
        return named or "z"

    def _mix(self, spec: SeedCellSpec, context: CellContext) -> tuple[tuple[int, float], ...]:
        known = f"Its classes are numbered from 0 to {self.classes - 1}."
        if spec.classes and not self.classes:
            raise Invalid("This model has no classes", ONLY_SEEDS, ("class",), about_key=True)
        if self.classes and not spec.classes:
            remedy = f"Write one, as in {{class: 0, seed: {context.seed}}}. {known}"
            raise Invalid(f"{context.model} needs a class", remedy)
        mix = []
        for name, weight in (spec.classes or {}).items():
            if name == RANDOM:
                name = str(derive_seed(context.seed, RANDOM) % self.classes)
            if not (name.isascii() and name.isdecimal() and int(name[:9]) < self.classes):
                raise Invalid(f"This model has no class {quoted(name)}", known, ("class",))
            mix.append((int(name), weight))
        return mixed_weights(mix, (), 0)

    def between(self, start: SeedCell, stop: SeedCell, fraction: float) -> SeedCell:
        """Two z are joined by an arc. Anything that is in w changes evenly."""
        share = start.share + fraction * (stop.share - start.share)
        strengths = start.share * start.truncation, stop.share * stop.truncation
        strength = strengths[0] + fraction * (strengths[1] - strengths[0])
        # A saved w has no z, so the other end's is used all the way.
        first, last = (
            a if a.truncation or not a.offsets else b for a, b in [(start, stop), (stop, start)]
        )
        return SeedCell(
            start.seed,
            strength / share if share else 0,
            slerp(first.z(self.mapping[0]), last.z(self.mapping[0]), fraction),
            mixed_weights(first.classes, last.classes, fraction),
            share,
            mixed(start.offsets, stop.offsets, fraction),
        )

    def describe(self, cell: SeedCell) -> Description:
        content = ", ".join(f"{weight:.3g} class {number}" for number, weight in cell.classes[:4])
        if cell.share != 1:
            return Description(None, 1 - cell.share, content)
        return Description(None if cell.latent else cell.seed, cell.truncation, content)

    def search_classes(self, text: str) -> list[tuple[object, ...]]:
        return [(number,) for number in range(self.classes) if text in str(number)]

    def search(self, weights: Weights, backend: Backend) -> StyleSearch:
        return StyleSearch(weights, self.styles, backend)
