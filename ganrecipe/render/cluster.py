"""Spreads drawing over dask.distributed. A task is a few blocks of one picture."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from ganrecipe import plugin_files
from ganrecipe.engine.drawing import Pixels
from ganrecipe.engine.options import Options
from ganrecipe.errors import GanrecipeError
from ganrecipe.extras import require
from ganrecipe.geometry import Box
from ganrecipe.identity import renderer_hash
from ganrecipe.progress import Progress
from ganrecipe.render import worker
from ganrecipe.render.executor import Executor, Job

_PATIENCE = 10  # seconds to wait for the scheduler, and for a first worker
_LARGEST = 8  # blocks along a task's side, which makes at most 100 MB of pixels
_MARGIN = 0.25  # blocks by which a border with another task seems to lengthen a task


class ClusterExecutor(Executor):
    def __init__(self, options: Options) -> None:
        self.options, self._open = options, ExitStack()

    def close(self) -> None:
        self._open.close()

    @cached_property
    def client(self) -> Any:
        distributed, address = require("distributed", "cluster"), self.options.cluster
        try:
            target = self._open.enter_context(_local_cluster()) if address == "local" else address
            client = self._open.enter_context(distributed.Client(target, timeout=_PATIENCE))
            client.wait_for_workers(1, timeout=_PATIENCE)
        except (OSError, ValueError) as error:
            raise GanrecipeError(
                f"Could not use the cluster at {address}: {error}\n"
                "Start `dask scheduler` and at least one `dask worker`, or use --cluster local."
            ) from None
        return client

    def run(self, jobs: Iterable[Job], progress: Progress) -> None:
        client, distributed = self.client, require("distributed", "cluster")
        hacks = list(map(str, plugin_files.loaded))
        running: dict[Any, tuple[Job, set[Box]]] = {}  # with the blocks that the job still lacks

        def collect(down_to: int) -> None:
            while len(running) > down_to:
                for future in distributed.wait(list(running), return_when="FIRST_COMPLETED").done:
                    _deliver(future.result(), *running.pop(future), progress)

        try:
            for job in jobs:
                lacking, workers = set(job.blocks), max(1, len(client.nthreads()))
                request = (
                    renderer_hash(),
                    hacks,
                    worker.request(job.drawing.plan, self.options),
                    job.bits,
                )
                for blocks in divide(job.blocks, workers):
                    collect(down_to=2 * workers - 1)
                    running[client.submit(worker.draw, *request, blocks, pure=False)] = job, lacking
                if not job.blocks:
                    job.finish()
            collect(down_to=0)
        except (distributed.KilledWorker, CancelledError, distributed.comm.CommClosedError):
            raise GanrecipeError(
                "The cluster's workers keep dying, or its scheduler has gone. Give each worker"
                " 2GB, and run this again: it resumes."
            ) from None
        finally:
            for future in running:
                future.release()


def _local_cluster() -> Any:
    import psutil
    from distributed import LocalCluster

    cores = psutil.cpu_count(logical=False) or 1
    workers = max(1, min(cores, psutil.virtual_memory().available // (2 * 10**9)))
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=cores // workers,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=None,
    )


def divide(blocks: list[Box], workers: int) -> list[list[Box]]:
    """The tasks with which the workers will finish soonest.

    Neighbouring tasks repeat the work at their borders, so they are no smaller than that needs.
    """
    rows, columns = (sorted({block[axis] for block in blocks}) for axis in (1, 2))

    def time(sides: tuple[int, ...]) -> tuple[float, int]:
        each, count = 1.0, 1
        for spans, side in zip((rows, columns), sides, strict=True):
            parts = math.ceil(len(spans) / side)
            each, count = each * (side + _MARGIN * min(2, parts - 1)), count * parts
        return each * math.ceil(count / workers), count

    height, width = min(itertools.product(range(1, _LARGEST + 1), repeat=2), key=time)
    row_of = {span: index // height for index, span in enumerate(rows)}
    column_of = {span: index // width for index, span in enumerate(columns)}
    tasks = defaultdict(list)
    for block in blocks:
        tasks[row_of[block.y], column_of[block.x]].append(block)
    return list(tasks.values())


def _deliver(
    drawn: list[tuple[Box, Pixels]], job: Job, lacking: set[Box], progress: Progress
) -> None:
    for block, pixels in drawn:
        job.write(block, pixels)
        lacking.remove(block)
        progress(block.area)
    if not lacking:
        job.finish()
