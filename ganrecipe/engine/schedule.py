"""The order of work for some blocks of a picture, settled before any of it is done.

Every tile is computed once, no further than it is needed, and just before its first use. After
each use it is cut down to what later tasks will read. So the peak of memory is known beforehand.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ganrecipe.deferred import Tensor
from ganrecipe.engine.cache import FeatureCache
from ganrecipe.engine.tiling import Lattice, split
from ganrecipe.geometry import Box
from ganrecipe.maps.stage import Stage

_SCRATCH = 2  # tensors that a stage holds as it works, for each one that it reads or writes


class Piece(NamedTuple):
    """Part of an earlier task's tile, and where it goes in an input."""

    task: "Task"
    box: Box
    goes_to: Box


class Input(NamedTuple):
    stage: Stage
    box: Box
    pieces: list[Piece]


@dataclass(eq=False, slots=True)
class Task:
    stage: Stage
    box: Box
    inputs: list[Input] = field(default_factory=list)
    # What is left of earlier tiles once this task has read them: a smaller box, or nothing.
    leaves: dict["Task", Box | None] = field(default_factory=dict)
    cached: Tensor | None = None  # its stage's whole map, if an earlier render left it

    def pieces(self) -> list[Piece]:
        return [piece for given in self.inputs for piece in given.pieces]

    def sources(self) -> list["Task"]:
        return list(dict.fromkeys(piece.task for piece in self.pieces()))

    @property
    def scratch(self) -> int:
        """The elements that it holds while it runs."""
        return _SCRATCH * self.elements

    @property
    def flops(self) -> float:
        return self.box.area * self.stage.flops * (self.cached is None)

    @property
    def elements(self) -> int:
        """How many it reads and writes."""
        read = sum(given.box.area * given.stage.shape.channels for given in self.inputs)
        return read + self.box.area * self.stage.shape.channels


class Schedule:
    def __init__(
        self,
        root: Stage,
        blocks: list[Box],
        lattices: dict[Stage, Lattice],
        cache: FeatureCache | None,
    ) -> None:
        self.root, self.blocks, self.cache = root, blocks, cache
        outputs = [Task(root, block) for block in blocks]
        _connect(root, outputs, lattices, cache)
        self.tasks = _in_order(outputs)
        _plan_releases(self.tasks)

    @cached_property
    def readers(self) -> dict[Task, list[Task]]:
        """For each task, those that read its tile, in order."""
        readers: dict[Task, list[Task]] = {task: [] for task in self.tasks}
        for task in self.tasks:
            for source in task.sources():
                readers[source].append(task)
        return readers

    @cached_property
    def peak(self) -> int:
        """The most elements that are held at once."""
        held: dict[Task, int] = {}
        total = peak = 0
        for task in self.tasks:
            peak = max(peak, total + task.scratch)
            changes = task.leaves if task.stage is self.root else {**task.leaves, task: task.box}
            for tile, box in changes.items():
                size = box.area * tile.stage.shape.channels if box else 0
                total += size - held.get(tile, 0)
                held[tile] = size
        return peak


def _connect(
    root: Stage, outputs: list[Task], lattices: dict[Stage, Lattice], cache: FeatureCache | None
) -> None:
    """Give every task its inputs. A stage's turn comes when all requests of it are known."""
    tiles: dict[Stage, dict[tuple[int, ...], Task]] = defaultdict(dict)
    for stage in reversed(root.lineage()):
        for task in outputs if stage is root else tiles[stage].values():
            if cache and cache.has(stage, task.box):
                task.cached = cache.lend(stage)
                continue
            for source, box in stage.needs(task.box):
                pieces = [
                    Piece(_widen(tiles[source], index, source, part), part, goes_to)
                    for index, part, goes_to in split(source, box, lattices[source])
                ]
                task.inputs.append(Input(source, box, pieces))


def _widen(
    tiles: dict[tuple[int, ...], Task], index: tuple[int, ...], stage: Stage, part: Box
) -> Task:
    """The task for a tile, made to cover `part` as well."""
    if index in tiles:
        tiles[index].box = tiles[index].box.hull(part)
    else:
        tiles[index] = Task(stage, part)
    return tiles[index]


def _in_order(outputs: list[Task]) -> list[Task]:
    """Depth first, so that a tile is read while it is still in the processor's cache."""
    ordered: dict[Task, None] = {}
    pending = outputs[::-1]
    while pending:
        missing = [piece.task for piece in pending[-1].pieces() if piece.task not in ordered]
        if missing:
            pending += reversed(missing)
        else:
            ordered[pending.pop()] = None
    return list(ordered)


def _plan_releases(tasks: list[Task]) -> None:
    still_read: dict[Task, Box] = {}  # by the tasks after this one
    for task in reversed(tasks):
        later = {piece.task: still_read.get(piece.task) for piece in task.pieces()}
        for tile, box, _ in task.pieces():
            still_read[tile] = still_read.get(tile, box).hull(box)
        for tile, left in later.items():
            # Cutting a tile down copies it, which pays only if most of it goes.
            if left is None or 2 * left.area <= still_read[tile].area:
                task.leaves[tile] = left
