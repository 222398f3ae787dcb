"""Places on a map, in a form that does not depend on its resolution."""

from functools import lru_cache
from typing import NamedTuple

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Axis, Box, Shape, Span
from ganrecipe.identity import Node
from ganrecipe.kernels.backend import Backend

_DROP_BLEND = 0.5  # cells


class Points(NamedTuple):
    """Tensors that broadcast to [maps, height, width]; y and x run from 0 to 1 across a map."""

    map: Tensor
    y: Tensor
    x: Tensor
    height: int  # of the map that they are positions of
    width: int
    backend: Backend
    box: Box | None = None  # if they are the centres of its positions, and have not been moved

    @staticmethod
    def of(box: Box, shape: Shape, backend: Backend) -> "Points":
        """The centres of the positions in `box`."""
        y = centres(box.y, shape.y, backend).view(1, -1, 1)
        x = centres(box.x, shape.x, backend).view(1, 1, -1)
        maps = backend.positions(box.maps).view(-1, 1, 1)
        return Points(maps, y, x, shape.y.size, shape.x.size, backend, box)

    def everywhere(self, value: float) -> Tensor:
        """One number for all the points. An `int` gives whole numbers, and a `float` float32."""
        dtype = torch.int64 if isinstance(value, int) else torch.float32
        return self.map.new_full((1, 1, 1), value, dtype=dtype)


@lru_cache(maxsize=1024)  # the tiles of a row or a column share these
def centres(span: Span, axis: Axis, backend: Backend) -> Tensor:
    """A position beyond an edge that does not wrap counts as being at that edge."""
    at = backend.positions(span, backend.real)
    return ((at % axis.size if axis.wraps else at.clamp_(0, axis.size - 1)) + 0.5) / axis.size


class PointMapping(Node):
    def __call__(self, points: Points) -> Points:
        """Where these points were before a hack moved them."""
        raise NotImplementedError


def soft_step(distance: Tensor, width: float) -> Tensor:
    """0 well below a distance of zero and 1 well above it, rising smoothly over `width`."""
    t = (distance.float() / max(width, 1e-9)).add_(0.5).clamp_(0, 1)
    return (3 - 2 * t).mul_(t).mul_(t)


def dropped_share(x: Tensor, width: float) -> Tensor:
    """How much of a half-drop is taken from half of its height away: up to a half, at its sides.

    That makes the left side of a map which wraps as like one row of its right side as the other.
    `x` is a fraction of the map, and `width` is in cells.
    """
    reach = min(_DROP_BLEND, width / 4)
    return soft_step(((x - 0.5).abs() - 0.5) * width, 2 * reach)
