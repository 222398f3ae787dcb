"""What a family of generators has to provide."""

import itertools
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from ganrecipe.deferred import Tensor
from ganrecipe.errors import quoted
from ganrecipe.geometry import Floats
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.node import Node
from ganrecipe.maps.stage import Stage

Tensors = dict[str, Tensor]
Shapes = dict[str, tuple[int, ...]]
Part = TypeVar("Part")

CELLS_KEPT = 128  # whose gains and biases a layer remembers: a few rows of a sheet


class BadCheckpoint(Exception):
    """A file is not the model that it should be. The message completes "it ..."."""


class Checkpoint(NamedTuple):
    """A file's tensors under their own names, and any settings that came with them."""

    tensors: Tensors
    settings: dict[str, object]  # from a config.json
    notes: Mapping[str, str | float]  # from the file itself, named as the tensors are

    def size(self, key: str, dim: int) -> int:
        if key not in self.tensors or self.tensors[key].ndim <= dim:
            raise BadCheckpoint(f"lacks {key}")
        return self.tensors[key].shape[dim]

    def count(self, key: Callable[[int], str]) -> int:
        """How many of `key(0)`, `key(1)` and so on there are."""
        return next(index for index in itertools.count() if key(index) not in self.tensors)

    def without(self, *endings: str) -> "Checkpoint":
        kept = {key: value for key, value in self.tensors.items() if not key.endswith(endings)}
        return self._replace(tensors=kept)

    def require(self, shapes: Shapes) -> None:
        """Insist on exactly these keys and shapes."""
        found = {key: tuple(tensor.shape) for key, tensor in self.tensors.items()}
        faults = [f"lacks {key}" for key in shapes if key not in found]
        faults += [f"has the unknown key {quoted(key)}" for key in found if key not in shapes]
        faults += [
            f"has {key} of shape {list(found[key])}, not {list(shape)}"
            for key, shape in shapes.items()
            if found.get(key, shape) != shape
        ]
        if faults:
            more = f", and has {len(faults) - 3} more faults" if len(faults) > 3 else ""
            raise BadCheckpoint("; ".join(faults[:3]) + more)


class Weights(Node):
    """A model's converted tensors, which are not touched until a stage computes."""

    def read(self, prefix: str, backend: Backend | None = None) -> Tensors:
        """The tensors named `prefix.*`, by the rest of their names: float32 unless on `backend`."""
        raise NotImplementedError

    def part(
        self, build: Callable[["Weights", str, Backend], Part], prefix: str, backend: Backend
    ) -> Part:
        """`build(self, prefix, backend)`, made once."""
        raise NotImplementedError


class Layer(NamedTuple):
    """The output of a layer for one unbent cell."""

    channels: int
    side: int


class Architecture(BaseModel):
    """One model's structure. It is all that is needed to check a recipe and plan its stages."""

    model_config = ConfigDict(frozen=True)

    family: ClassVar[str]
    has_classes: ClassVar[bool] = True
    draws_genomes: ClassVar[bool] = False  # whether Artbreeder's images were bred on this family

    keeps_float32: bool = False  # whether bfloat16 ruins its pictures, even as drafts

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        raise NotImplementedError

    @classmethod
    def convert(cls, checkpoint: Checkpoint) -> tuple[Self, Tensors]:
        """Check every key and shape, and give the tensors in the form that the stages read."""
        raise NotImplementedError

    def layers(self) -> dict[int, Layer]:
        """By the numbers that recipes use, from -1 on."""
        raise NotImplementedError

    def latent(self, cell: Cell) -> Floats:
        """The latent that the cell's seed and truncation draw. It needs no torch."""
        raise NotImplementedError

    def check(self, cell: Cell) -> None:
        """Raise `Invalid` if this model would draw the cell wrongly."""

    def parameters(self) -> int:
        """About how many numbers the loaded model holds."""
        raise NotImplementedError

    def start(self, weights: Weights, cells: tuple[Cell, ...], wraps: tuple[bool, bool]) -> Stage:
        """Layer -1: a 4×4 map for each cell."""
        raise NotImplementedError

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        """The canvas after `layer`, from 0 on."""
        raise NotImplementedError

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        """Red, green and blue, from -1 to 1. Features that are not finite must give NaN."""
        raise NotImplementedError
