"""The keys with which a cell names a saved latent or a picture, and directions to move along."""

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from ganrecipe.errors import Invalid, KeyPath
from ganrecipe.models.latents.files import document_name
from ganrecipe.specs.cells import CELL_KEYS, CellSpec
from ganrecipe.specs.settings import Fraction, Index, Number, Ranges, Settings

PRINCIPAL = re.compile(r"pc([0-9]{1,6})")

Written = Annotated[str | dict[str, Any], Field(union_mode="left_to_right")]


_PICTURES = re.compile(r".+\.(jpe?g|png|webp|tiff?|gif|bmp|hei[cf]|avif)", re.IGNORECASE)


def is_picture(value: object) -> bool:
    return isinstance(value, str) and bool(_PICTURES.fullmatch(value)) and "://" not in value


class MoveSpec(Settings):
    """How far to go along one direction."""

    main = "by"

    by: Number = Field(ge=-1000, le=1000, description="How far.")
    layers: Ranges | None = Field(None, description="Only in these rows of the latent, as 0..3.")
    direction: Written | None = Field(None, description="Its file, if not the name that it has.")


class LatentCellSpec(CellSpec):
    inherited: ClassVar[tuple[str, ...]] = "truncation", "move", "layers", "likeness", "shape"
    path_keys: ClassVar[tuple[str, ...]] = "latent", "direction", "picture"
    path_mappings = ("move",)

    latent: Written | None = Field(None, description="A saved latent: a .npy, .npz or .pt file.")
    index: Index | None = Field(None, description="Which latent, if the file has several.")
    space: Literal["z", "w"] | None = Field(None, description="What the saved latent is.")
    move: Annotated[dict[str, MoveSpec], Field(max_length=64)] | None = Field(
        None, description="Directions and how far to go along each: {pc0: 2, smile.npy: 1.5}."
    )
    layers: Ranges | None = Field(None, description="Move only in these rows of the latent.")

    picture: Written | None = Field(None, description="A photograph to fit, or a saved fit.")
    likeness: Fraction | None = Field(
        None, description="From 0, the model's own idea of the picture, to 1, a faithful copy."
    )
    shape: Literal["crop", "keep"] | None = Field(
        None, description="Crop the picture to a cell, which is the default, or keep its shape."
    )

    @classmethod
    def expand(cls, value: object) -> object:
        return {"picture": value} if is_picture(value) else super().expand(value)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.latent is not None and self.seed is not None:
            raise Invalid("A saved latent takes the place of a seed", "Keep one of the two.")
        if self.picture is not None and (self.latent is not None or self.seed is not None):
            raise Invalid("A picture takes the place of a seed or a latent", "Keep one of them.")
        for key, needed in ("index", "latent"), ("space", "latent"), ("layers", "move"):
            if (
                getattr(self, key) is not None
                and getattr(self, needed) is None
                and self.through is None
            ):
                raise Invalid(
                    f"'{key}' means nothing without '{needed}'", "Remove it.", (key,), True
                )
        return self

    @classmethod
    def read(cls, value: object, at: KeyPath = ()) -> Self:
        """This is about a whole cell, because a stop may take its picture from the traveller."""
        spec = super().read(value, at)
        if not any(each.picture for each in (spec, *spec.stops())):
            for key in spec.model_fields_set & {"likeness", "shape"}:
                raise Invalid(
                    f"'{key}' means nothing without 'picture'", "Remove it.", (*at, key), True
                )
        return spec

    def inheriting(self, traveller: Self) -> Self:
        """A stop that has no seed or latent of its own also takes the traveller's latent."""
        stop = super().inheriting(traveller)
        if any(own is not None for own in (self.seed, self.latent, self.picture)):
            return stop
        keys = "latent", "index", "space", "picture"
        return stop.model_copy(update={key: getattr(traveller, key) for key in keys})

    @classmethod
    def inlined(cls, value: Any, key: str, documents: Mapping[str, Any]) -> Any:
        if key in CELL_KEYS and is_picture(value):
            return {"picture": value}
        if key == "move" and isinstance(value, dict):
            return _with_files_as_values(value, documents)
        if isinstance(value, dict) and isinstance(value.get("latent"), str) and "index" in value:
            name = document_name(value["latent"], value["index"])
            others = {name: item for name, item in value.items() if name != "index"}
            return others | {"latent": documents[name]} if name in documents else value
        return super().inlined(value, key, documents)


def _with_files_as_values(moves: dict[str, Any], documents: Mapping[str, Any]) -> dict[str, Any]:
    """Each direction's file goes under `direction`, and its name becomes only a label."""
    labelled: dict[str, Any] = {}
    for name, move in moves.items():
        if name in documents:
            move = move if isinstance(move, dict) and "by" in move else {"by": move}
            move, name = {"direction": documents[name]} | move, PureWindowsPath(name).name
        while name in labelled:
            name += "+"
        labelled[name] = move
    return labelled
