"""Divides a picture into groups of blocks that are scheduled together.

Neighbouring groups each compute the features at their common border, so groups are as large as
the memory allows. Because their size is bounded, the memory does not grow with the picture.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.schedule import Schedule
from ganrecipe.engine.tiling import Cuts, cut_stages
from ganrecipe.geometry import Box
from ganrecipe.maps.stage import Stage

_GROUP = 16  # blocks along the side of the largest group


class Scheduler:
    """Schedules for the stage `root`, in square blocks, with tiles of about `elements`."""

    def __init__(
        self, root: Stage, block: int, elements: int, cache: FeatureCache | None = None
    ) -> None:
        self.root, self.block, self.cache = root, block, cache
        self.lattices = cut_stages(root, block, elements)

    def blocks(self, region: Box) -> list[Box]:
        """The blocks of the picture, row by row, as far as they lie in `region`."""
        cuts, whole = Cuts(self.block), self.root.shape
        rows = [span for _, span, _ in cuts.split(region.y, whole.y.size)]
        columns = [span for _, span, _ in cuts.split(region.x, whole.x.size)]
        return [Box(region.maps, y, x) for y, x in itertools.product(rows, columns)]

    def groups(self, blocks: list[Box]) -> list[list[Box]]:
        """`blocks` in the largest squares that are ever scheduled together."""
        top = min((block.y.start // self.block for block in blocks), default=0)
        left = min((block.x.start // self.block for block in blocks), default=0)
        groups = defaultdict(list)
        for block in blocks:
            row, column = block.y.start // self.block - top, block.x.start // self.block - left
            groups[row // _GROUP, column // _GROUP].append(block)
        return list(groups.values())

    def schedule(self, blocks: list[Box]) -> Schedule:
        return Schedule(self.root, blocks, self.lattices, self.cache)

    def schedules(self, blocks: list[Box], room: int) -> Iterator[Schedule]:
        """Schedules that between them draw `blocks`, each holding at most `room` elements."""
        pending, too_many = self.groups(blocks)[::-1], len(blocks) + 1
        while pending:
            group = pending.pop()
            if len(group) < too_many:  # or else it is not even worth scheduling
                schedule = self.schedule(group)
                if schedule.peak <= room or len(group) == 1:
                    yield schedule
                    del schedule
                    continue
                too_many = len(group)
            pending += halves(group)[::-1]

    def least_room(self, blocks: list[Box]) -> int:
        """The elements that it takes to draw a block alone, judged by a spread of them."""
        sample = {blocks[int(step * 0.618 % 1 * len(blocks))] for step in range(8)}
        return max(self.schedule([block]).peak for block in sample)


def halves(blocks: list[Box]) -> list[list[Box]]:
    """Narrower if it can be: what a group holds is mostly a band across its width."""
    rows, columns = (sorted({block[axis] for block in blocks}) for axis in (1, 2))
    axis, spans = (2, columns) if len(columns) > max(1, len(rows) // 8) else (1, rows)
    middle = spans[len(spans) // 2]
    return [[b for b in blocks if b[axis] < middle], [b for b in blocks if b[axis] >= middle]]
