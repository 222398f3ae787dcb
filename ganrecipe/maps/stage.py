"""A stage: one step from feature maps to a feature map, be it a model's layer or a hack."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, NamedTuple

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import Box, Shape
from ganrecipe.identity import Node, digest
from ganrecipe.kernels.backend import Backend

MOVING = 40  # operations that take as long as reading or writing one element


class Need(NamedTuple):
    """A box of another stage's output. Past its edges, that output repeats."""

    stage: "Stage"
    box: Box


class Stage(Node):
    """The defaults suit a stage that reads its sources position by position."""

    is_whole: ClassVar[bool] = False  # whether each map has to be one tile

    def __post_init__(self) -> None:
        _ = self.shape  # from its sources' shapes, which are known by now, so nothing recurses

    @cached_property
    def sources(self) -> list["Stage"]:
        return [part for part in self.parts() if isinstance(part, Stage)]

    @cached_property
    def key(self) -> str:
        # Sources come first, because recursion down a long chain would overflow the stack.
        for stage in self.lineage(until=lambda stage: "key" in vars(stage)):
            vars(stage)["key"] = digest(type(stage), stage.parts())
        return vars(self)["key"]

    @cached_property
    def shape(self) -> Shape:
        return self.sources[0].shape

    @property
    def flops(self) -> float:
        """Operations spent in matrix products for each position of the output."""
        return 0

    @property
    def magnifies_rounding(self) -> bool:
        """Whether it can turn the last digits of its input into visible differences."""
        return False

    def needs(self, box: Box) -> list[Need]:
        """What must be read to compute `box`, which lies within `shape`."""
        return [Need(source, box) for source in self.sources]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        """The tile of `box`, from those of `needs(box)`, which are dense and may be changed."""
        raise NotImplementedError

    def lineage(self, until: Callable[["Stage"], bool] = lambda stage: False) -> list["Stage"]:
        """This stage and all that it depends on, each after its sources, short of `until`."""
        ordered: dict[Stage, None] = {}
        pending = [self]
        while pending:
            missing = [
                source
                for source in pending[-1].sources
                if source not in ordered and not until(source)
            ]
            if missing:
                pending += missing
            else:
                ordered[pending.pop()] = None
        return list(ordered)
