"""The kind of hack that takes each position's features from another place."""

import math
from typing import Annotated

from pydantic import Field

from ganrecipe.deferred import torch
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
        """The x and y whose features go to these. All are in cells, and the arrays broadcast.

        A plug-in is always given NumPy arrays. A built-in hack has to take tensors as well.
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
        x, y = self.hack.source(x * width, y * height, self.frame, self.seed)
        return y / height, x / width

    def straying(self, down: float, across: float) -> tuple[float, float]:
        width, height, _ = self.frame
        cells = self.hack.straying(math.hypot(down * height, across * width), self.frame)
        return cells / height, cells / width


class _MovingOnHost(_Moving):
    """A plug-in's motion, of which nothing is known."""

    def origin(self, y: Coordinates, x: Coordinates) -> tuple[Coordinates, Coordinates]:
        if torch.is_tensor(y):
            down, across = self.origin(y.cpu().numpy(), x.cpu().numpy())
            return y.new_tensor(down), x.new_tensor(across)
        with blaming(type(self.hack)):
            down, across = super().origin(y, x)
            return down + 0 * y, across + 0 * x  # in case it gave a plain number

    def straying(self, down: float, across: float) -> tuple[float, float]:
        return math.inf, math.inf
