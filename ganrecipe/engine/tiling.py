"""Where each stage's output is cut into tiles."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ganrecipe.geometry import HALF_DROP, Box, Span
from ganrecipe.maps.stage import Stage

_FLOPS = 3500  # for each element that a tile may hold; longer tasks would leave other threads idle


class Cuts(NamedTuple):
    """Along one axis, a cut at `offset` plus each positive multiple of `size`."""

    size: int
    offset: int = 0

    def tile_at(self, position: int) -> int:
        return max(0, (position - self.offset) // self.size)

    def tile(self, index: int) -> Span:
        start = self.offset + index * self.size
        return Span(start if index else 0, start + self.size)

    def split(self, span: Span, period: int) -> Iterator[tuple[int, Span, Span]]:
        """For each tile that `span` meets: its index, the part of it, and that part of `span`.

        The last two differ where `span` runs off the map, which repeats every `period`.
        """
        at = span.start
        while at < span.stop:
            start = at % period
            index = self.tile_at(start)
            length = min(self.tile(index).stop, period, start + span.stop - at) - start
            yield index, Span(start, start + length), Span(at, at + length)
            at += length


Lattice = tuple[Cuts, ...]  # along maps, y and x


def cut_stages(root: Stage, block: int, elements: int) -> dict[Stage, Lattice]:
    """The tiles of every stage, given the side of the root's and the elements that one may hold."""
    lattices: dict[Stage, Lattice] = {root: (Cuts(1), Cuts(block), Cuts(block))}
    requests: dict[Stage, Box] = {}
    for stage in reversed(root.lineage()):
        if stage is not root:
            request = requests.get(stage, stage.shape.box)
            lattices[stage] = _aligned(_tile_size(stage, elements), request)
        for need in stage.needs(_middle_tile(stage, lattices[stage])):
            requests.setdefault(need.stage, need.box)
    return lattices


def _tile_size(stage: Stage, elements: int) -> list[int]:
    """The largest powers of two at which the stage works within `elements`, margins aside."""
    size = [1 << (length - 1).bit_length() for length in stage.shape.box.size]
    if stage.is_whole:
        return [1, 2 * size[1], 2 * size[2]]  # with room for the cuts to be shifted
    least = _read(stage, _middle_tile(stage, (Cuts(1),) * 3))  # which any tile has to read
    while max(size) > 1 and _is_too_large(stage, size, least, 1.3 * elements):
        axis = 0 if size[0] > 1 else 1 if size[1] >= size[2] else 2
        size[axis] //= 2
    return size


def _is_too_large(stage: Stage, size: list[int], least: int, elements: float) -> bool:
    """Whether it takes too long, writes over `elements`, or reads that beyond the least."""
    box = _middle_tile(stage, tuple(map(Cuts, size)))
    # Asking what a vast box reads can take vast arrays, so that comes second.
    written = box.area * stage.shape.channels
    is_slow = box.area * stage.flops > _FLOPS * elements
    return is_slow or written > elements or _read(stage, box) - least > elements


def _read(stage: Stage, box: Box) -> int:
    return max((box.area * source.shape.channels for source, box in stage.needs(box)), default=0)


def _middle_tile(stage: Stage, lattice: Lattice) -> Box:
    whole = stage.shape.box
    middles = ((length - 1) // 2 for length in whole.size)
    tiles = (cuts.tile(cuts.tile_at(at)) for cuts, at in zip(lattice, middles, strict=True))
    return whole.overlap(Box(*tiles))


def _aligned(size: list[int], request: Box) -> Lattice:
    """Cuts that fall where the requests of the next stage end.

    A request's margin then reaches back into tiles that are done, of which a strip is kept, and
    never forward into tiles that would have to be computed early and kept whole.
    """
    lattice = [Cuts(size[0])]
    for side, span in zip(size[1:], request[1:], strict=True):
        stride = min(side, 1 << (max(span.length, 1).bit_length() - 1))
        offset = span.stop % stride
        lattice.append(Cuts(side, offset if offset <= side // 4 else offset - stride))
    return tuple(lattice)


def split(stage: Stage, box: Box, lattice: Lattice) -> Iterator[tuple[tuple[int, ...], Box, Box]]:
    """`Cuts.split` along all three axes."""
    count, height, width = stage.shape.box.size
    drop = height // 2 if stage.shape.x.wraps == HALF_DROP else 0  # for each time round
    down, across = list(lattice[1].split(box.y, height)), list(lattice[2].split(box.x, width))
    for i, maps, to_maps in lattice[0].split(box.maps, count):
        for (j, y, to_y), (k, x, to_x) in itertools.product(down, across):
            by = (to_x.start - x.start) // width * drop
            if not by:
                yield (i, j, k), Box(maps, y, x), Box(to_maps, to_y, to_x)
                continue
            for row, part, to in lattice[1].split(to_y.shifted(by), height):
                yield (i, row, k), Box(maps, part, x), Box(to_maps, to.shifted(-by), to_x)
