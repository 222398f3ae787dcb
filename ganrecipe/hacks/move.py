"""The kind of hack that takes each position's features from another place."""

import math
from functools import cache
from typing import Annotated, Any

from pydantic import Field

from ganrecipe.deferred import torch
from ganrecipe.errors import GanrecipeError
from ganrecipe.geometry import Frame
from ganrecipe.hacks.base import Context
from ganrecipe.hacks.selective import Selective
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.sampling import Coordinates, Edge, Motion
from ganrecipe.plugins import blaming, is_built_in

EdgeChoice = Annotated[Edge, Field(description="What lies beyond the map's edge.")]
Place = tuple[Coordinates, Coordinates]  # x and y, in cells


class Move(Selective):
    """Write `source`."""

    edge: EdgeChoice = "reflect"

    def source(self, x: Coordinates, y: Coordinates, frame: Frame, seed: int) -> Place:
        """The x and y whose features go to these. All are in cells, and they broadcast.

        A plug-in is always given tensors on the processor. A built-in hack gets them on the device,
        and has to take NumPy arrays as well.
        """
        raise NotImplementedError

    def straying(self, spacing: float, frame: Frame) -> float:
        """How far a built-in hack can bend a line between points this far apart, in cells."""
        return 0

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        frame, shape = canvas.frame, canvas.features.shape
        moving = _Moving if is_built_in(type(self)) else _MovingOnHost
        motion = moving(self.edge, frame.wraps, self, frame, context.seed)
        return canvas.sampled(motion, shape.y.size, shape.x.size)


class _Moving(Motion):
    hack: Move
    frame: Frame
    seed: int

    def origin(self, y: Coordinates, x: Coordinates) -> tuple[Coordinates, Coordinates]:
        width, height, _ = self.frame
        place = self.hack.source(x * width, y * height, self.frame, self.seed)
        if not isinstance(place, tuple | list) or len(place) != 2:
            raise TypeError("`source` has to end with `return x, y`")
        return place[1] / height, place[0] / width

    def straying(self, down: float, across: float) -> tuple[float, float]:
        width, height, _ = self.frame
        cells = self.hack.straying(math.hypot(down * height, across * width), self.frame)
        return cells / height, cells / width


class _MovingOnHost(_Moving):
    """A plug-in's motion, of which nothing is known."""

    def origin(self, y: Coordinates, x: Coordinates) -> tuple[Coordinates, Coordinates]:
        given = [torch.as_tensor(each).cpu().as_subclass(_numpy_friendly()) for each in (y, x)]
        with blaming(type(self.hack)):
            # It may give NumPy arrays, or plain numbers.
            found = [
                torch.as_tensor(a) + 0 * b
                for a, b in zip(super().origin(*given), given, strict=True)
            ]
        if not all(each.isfinite().all() for each in found):
            name = type(self.hack).__name__
            raise GanrecipeError(
                f"The hack {name} gave NaN or infinity. "
                "Its `source` must give a place for every x and y."
            )
        found = [each.as_subclass(torch.Tensor) for each in found]
        down, across = (each.to(y) if torch.is_tensor(y) else each.numpy() for each in found)
        return down, across

    def straying(self, down: float, across: float) -> tuple[float, float]:
        return math.inf, math.inf


@cache
def _numpy_friendly() -> Any:
    """A kind of tensor that NumPy takes without a warning, and that its arrays can multiply."""

    def wrap(self: Any, array: Any, *_: object) -> Any:
        return torch.as_tensor(array).as_subclass(type(self))

    return type("Tensor", (torch.Tensor,), {"__array_wrap__": wrap, "__array_priority__": -1})
