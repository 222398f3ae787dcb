"""The kind of hack that takes each position's features from another place."""

from typing import Annotated

from pydantic import Field

from ganrecipe.geometry import Floats, Frame
from ganrecipe.hacks.base import Context
from ganrecipe.hacks.selective import Selective
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.regions import Points
from ganrecipe.maps.sampling import Edge, Motion
from ganrecipe.plugins import blaming

EdgeChoice = Annotated[Edge, Field(description="What lies beyond the map's edge.")]


class Move(Selective):
    """Write `source`."""

    edge: EdgeChoice = "reflect"

    def source(self, x: Floats, y: Floats, frame: Frame, seed: int) -> tuple[Floats, Floats]:
        """The x and y whose features go to these. All are in cells, and the arrays broadcast."""
        raise NotImplementedError

    def change(self, canvas: Canvas, context: Context) -> Canvas:
        frame, shape = canvas.frame, canvas.features.shape
        motion = _Moving(self.edge, frame.wraps, self, frame, context.seed)
        return canvas.sampled(motion, shape.y.size, shape.x.size)


class _Moving(Motion):
    hack: Move
    frame: Frame
    seed: int

    def origin(self, points: Points) -> tuple[Floats, Floats]:
        width, height, _ = self.frame
        with blaming(type(self.hack)):
            x, y = self.hack.source(points.x * width, points.y * height, self.frame, self.seed)
            return y / height, x / width
