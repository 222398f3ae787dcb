"""Turns a map that wraps both ways into a half-drop repeat.

From there on, the engine reads past either side half of the map's height away.
"""

from functools import cached_property

from ganrecipe.deferred import Tensor
from ganrecipe.geometry import HALF_DROP, Axis, Box, Shape
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.points import Points, dropped_share
from ganrecipe.maps.regions import Everywhere, Regions, Separate, Shares
from ganrecipe.maps.resample import resized
from ganrecipe.maps.stage import Need, Stage


def half_dropped(canvas: Canvas) -> Canvas:
    """Its height becomes even, so that the drop is still a half at every later layer."""
    _, height, width = canvas.features.shape.box.size
    cells = canvas.frame.width

    def follow(regions: Regions) -> Regions:
        is_uniform = isinstance(regions, Separate | Everywhere)
        return regions if is_uniform else _DroppedRegions(regions, cells)

    return canvas.moved(lambda z: _Dropped(resized(z, height + height % 2, width), cells), follow)


class _Dropped(Stage):
    source: Stage
    width: float  # in cells

    @cached_property
    def shape(self) -> Shape:
        return self.source.shape._replace(x=Axis(self.source.shape.x.size, HALF_DROP))

    def needs(self, box: Box) -> list[Need]:
        return [Need(self.source, box), Need(self.source, box.shifted(self.shape.y.size // 2, 0))]

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        share = dropped_share(Points.of(box, self.shape, backend).x, self.width)
        return tiles[0].lerp_(tiles[1], share[..., None].to(tiles[0].dtype))


class _DroppedRegions(Regions):
    regions: Regions
    width: float

    def shares(self, points: Points) -> Shares:
        share = dropped_share(points.x, self.width)
        own = self.regions.shares(points).times(1 - share)
        other = self.regions.shares(points._replace(y=(points.y + 0.5) % 1, box=None))
        return Shares.together([own, other.times(share)])
