"""A mask as it is written in a recipe."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids, quoted
from ganrecipe.geometry import Grid
from ganrecipe.inputs import Inputs
from ganrecipe.maps import masks
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.mask_images import MaskImage, read_mask
from ganrecipe.specs.settings import Distance, Flag, Fraction, Number, Seed, Settings

_KINDS = "rectangle", "ellipse", "gradient", "noise", "image"
_FAR = 16  # cells off the map; from nearer, a mask may be about to move in


def _four(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 4:
        remedy = "Write four distances in cells, such as [0, 0, 0.5, 1]."
        raise Invalid(f"{quoted(value)} is not four numbers", remedy)
    return value


def _has_area(bounds: tuple[float, ...]) -> tuple[float, ...]:
    if min(bounds[2:]) < 1e-6:
        raise Invalid("This has no area", "Write [left, top, width, height], with a size above 0.")
    return bounds


def _has_length(ends: tuple[float, ...]) -> tuple[float, ...]:
    if abs(ends[0] - ends[2]) + abs(ends[1] - ends[3]) < 1e-6:
        raise Invalid("The gradient's two ends are the same point", "Write [x0, y0, x1, y1].")
    return ends


def _are_apart(levels: tuple[float, float]) -> tuple[float, float]:
    if abs(levels[0] - levels[1]) < 1e-3:
        raise Invalid("Black and white are the same shade", "For a hard edge, try [0.49, 0.51].")
    return levels


Four = Annotated[tuple[Distance, Distance, Distance, Distance], BeforeValidator(_four)]
Bounds = Annotated[Four, AfterValidator(_has_area)]
Scale = Annotated[Number, Field(ge=0.02, le=1000)]


class MaskSpec(Settings):
    """Where a hack acts. Distances are in cells, from the map's top left."""

    main = "image"

    rectangle: Bounds | None = Field(None, description="[left, top, width, height]")
    ellipse: Bounds | None = Field(None, description="The one within [left, top, width, height].")
    gradient: Annotated[Four, AfterValidator(_has_length)] | None = Field(
        None, description="[x0, y0, x1, y1]: from nothing at the first point to all at the second."
    )
    noise: Scale | None = Field(None, description="Smooth random patches of about this size.")
    image: str | None = Field(None, description="A picture; white acts.")
    fit: Literal["stretch", "cover", "contain"] = Field(
        "stretch", description="An image is distorted, cropped, or shown whole with black round it."
    )
    over: Literal["map", "paper"] = Field(
        "map", description="An image lies over each map, or over the finished picture."
    )
    levels: Annotated[tuple[Fraction, Fraction], AfterValidator(_are_apart)] = Field(
        (0, 1), description="The shades of an image that count as black and as white."
    )
    feather: Annotated[Number, Field(ge=0, le=100)] = Field(0.1, description="The edge's width.")
    invert: Flag = Field(False, description="Act everywhere else instead.")
    seed: Seed | None = Field(None, description="For noise; by default the recipe's.")

    _picture: MaskImage | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise Invalid("A mask has exactly one shape", f"Give one of: {', '.join(_KINDS)}.")
        for key in self.model_fields_set & {"fit", "over", "levels"} if not self.image else ():
            raise Invalid(f"'{key}' means nothing without 'image'", "Remove it.", (key,), True)
        return self

    def load(self, inputs: Inputs) -> None:
        if (name := self.image) is None:
            return
        try:
            path, sha256 = inputs.dependency("mask", name, limits.MASK_BYTES)
            self._picture = read_mask(path, sha256, inputs.memory)
        except Invalids as error:
            raise Invalids(error.under("mask", "image")) from None
        inputs.mask_areas[sha256] = self._picture.width * self._picture.height

    def resolve(self, canvas: Canvas, seed: int, paper: masks.Paper | None) -> masks.Mask:
        frame = canvas.frame
        common = frame, self.feather, self.invert
        if bounds := self.rectangle or self.ellipse:
            if max(bounds[0] - frame.width, bounds[1] - frame.height) > _FAR:
                size = f"{frame.width:g}×{frame.height:g}"
                remedy = f"Its distances are in cells, not pixels, and this map is {size} cells."
                raise Invalid("This mask lies far outside the map", remedy, ("mask",))
            return masks.Figure(*common, masks.Quad(*bounds), is_round=self.rectangle is None)
        if self.gradient:
            return masks.Gradient(*common, masks.Quad(*self.gradient))
        if self.noise:
            return masks.Clouds(*common, self.noise, seed if self.seed is None else self.seed)
        assert self._picture
        # A painted edge is as the artist painted it, unless they ask.
        feather = self.feather if "feather" in self.model_fields_set else 0
        grid = Grid(1, 1)
        if self.over == "paper" and paper:
            if canvas.bands:
                remedy = "Move this hack to after the cells are fused."
                raise Invalid("Cells with bands are not on the paper yet", remedy, ("mask", "over"))
            grid = grid if canvas.packed else canvas.grid
        else:
            paper = masks.Paper(masks.Quad(0, 0, 1, 1), frame.width / frame.height)
        placing = grid, self._placed(self._picture, paper), self.fit == "contain", self.levels
        return masks.Painting(frame, feather, self.invert, self._picture, *placing)

    def _placed(self, image: MaskImage, paper: masks.Paper) -> masks.Quad:
        if self.fit == "stretch":
            return paper.bounds
        (left, top, width, height), choose = paper.bounds, max if self.fit == "cover" else min
        wider = image.width / image.height / paper.proportions
        wide, high = width * choose(1, wider), height * choose(1, 1 / wider)
        return masks.Quad(left + (width - wide) / 2, top + (height - high) / 2, wide, high)
