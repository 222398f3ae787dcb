"""What a family of generators has to provide. docs/extending.md builds a small one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from ganrecipe.identity import Node
from ganrecipe.inputs import Inputs
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.conditions import Cell, Conditions
from ganrecipe.maps.stage import Stage
from ganrecipe.models.checkpoints.checkpoint import Checkpoint, Tensors
from ganrecipe.models.latents.search import LatentSearch
from ganrecipe.specs.cells import CellSpec

Part = TypeVar("Part")


class Weights(Node):
    """A model's converted tensors, which are not touched until a stage computes."""

    def read(self, prefix: str, backend: Backend | None = None) -> Tensors:
        """The tensors named `prefix.*`, by the rest of their names.

        With a backend they are on its device and in its precision, and otherwise in float32.
        """
        raise NotImplementedError

    def part(
        self, build: Callable[["Weights", str, Backend], Part], prefix: str, backend: Backend
    ) -> Part:
        """The result of `build(self, prefix, backend)`, which is called only the first time."""
        raise NotImplementedError


def load_conv(weights: Weights, prefix: str, backend: Backend) -> Conv:
    tensors = weights.read(prefix, backend)
    return Conv(tensors["weight"], tensors.get("bias"), is_strict=backend.is_strict)


class Layer(NamedTuple):
    """The output of a layer for one unbent cell."""

    channels: int
    side: int  # its width, which is also the unit of distance
    height: int | None = None  # if it is not square

    def __str__(self) -> str:
        return f"{self.side}×{self.height}" if self.height else str(self.side)


class CellContext(NamedTuple):
    """What a family may need to know of the recipe in order to make one cell."""

    seed: int  # the cell's own, or else the one that it takes from the recipe
    truncation: float  # likewise
    model: str  # its name, for messages
    insist: bool
    inputs: Inputs


class Description(NamedTuple):
    """A cell as `ganrecipe plan` and the live preview show it."""

    seed: int | None  # None if its latent does not come from a seed
    truncation: float
    content: str = ""


class BuiltIn(NamedTuple):
    """A model whose folder is in the package."""

    name: str
    folder: Path


class Published(NamedTuple):
    """A model that is downloaded when it is first drawn."""

    name: str
    architecture: "Architecture"
    file: str  # its name in the cache
    address: Callable[[], str]
    megabytes: int
    sha256: str | None = None  # where one has been published
    copies: Callable[["Published"], list[Path]] = lambda model: []  # that other programs have
    is_default: bool = False


class Architecture(BaseModel):
    """A subclass is a family, and an instance is the structure of one model in it.

    The instance is all that is needed to check a recipe and plan its stages, without the weights.
    """

    model_config = ConfigDict(frozen=True)

    family: ClassVar[str]
    cell_spec: ClassVar[type[CellSpec]] = CellSpec
    # Entries that its training scripts save next to the generator, and that `convert` needs.
    extra_keys: ClassVar[tuple[str, ...]] = ()
    # Kinds of model that it could be taken for but cannot draw, with parts of keys that show them.
    relatives: ClassVar[dict[str, tuple[str, ...]]] = {}

    needs_precision: bool = False  # whether small rounding errors show, so that it has no drafts
    # Whether it draws a stretched early map as a larger, sharp picture.
    stretches_well: bool = False

    # Finding and reading models

    @classmethod
    def named_models(cls) -> Sequence[BuiltIn | Published]:
        return []

    @classmethod
    def model_for(cls, written: object, inputs: Inputs) -> str | None:
        """The model that a cell calls for, if it does and the recipe names none."""
        return None

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self | None:
        """The structure that a config.json describes, if it is one of this family's."""
        return None

    @classmethod
    def recognises(cls, checkpoint: Checkpoint) -> bool:
        raise NotImplementedError

    @classmethod
    def convert(cls, checkpoint: Checkpoint) -> tuple[Self, Tensors]:
        """Check every key and shape, and give the tensors in the form that the stages read."""
        raise NotImplementedError

    # Cells

    def cell(self, spec: Any, context: CellContext) -> Cell:
        """A hashable cell from an instance of `cell_spec`. It raises `Invalid` for a bad one."""
        raise NotImplementedError

    def between(self, start: Cell, stop: Cell, fraction: float) -> Cell:
        """The cell that lies this far along the way from one cell to another."""
        raise NotImplementedError

    def describe(self, cell: Cell) -> Description:
        raise NotImplementedError

    def notices(self, cells: Sequence[Cell], model: str) -> list[str]:
        """What the artist should be told about the way in which these cells will be drawn."""
        return []

    def search_classes(self, text: str) -> list[tuple[object, ...]]:
        """The rows that `ganrecipe classes` prints."""
        return []

    def search(self, weights: Weights, backend: Backend) -> LatentSearch:
        """For fitting pictures. It is needed only if `cell_spec` is a `LatentCellSpec`."""
        raise NotImplementedError

    # Stages

    def layers(self) -> dict[int, Layer]:
        """The layers by the numbers that recipes use, from -1 on."""
        raise NotImplementedError

    def parameters(self) -> int:
        """About how many numbers the loaded model holds."""
        raise NotImplementedError

    def start(self, weights: Weights, conditions: Conditions, wraps: tuple[bool, bool]) -> Stage:
        """Layer -1, which has a small map for each cell."""
        raise NotImplementedError

    def advance(self, weights: Weights, canvas: Canvas, layer: int) -> Canvas:
        """The canvas after `layer`, which counts from 0."""
        raise NotImplementedError

    def finish(self, weights: Weights, canvas: Canvas) -> Stage:
        """Red, green, blue and perhaps alpha, from -1 to 1. An overflow must give NaN."""
        raise NotImplementedError
