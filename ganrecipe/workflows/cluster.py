"""Spreads drawing over dask.distributed. A task is a few blocks of one picture."""

import math
import socket
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.engine.drawing import Drawing, Options, Pixels
from ganrecipe.errors import GanrecipeError, Invalids
from ganrecipe.extras import require
from ganrecipe.geometry import Box
from ganrecipe.models.model import NAMES, find_model
from ganrecipe.output.painter import Job, Painter
from ganrecipe.plan.load import Work
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import Progress
from ganrecipe.recipe.document import Document
from ganrecipe.specs.assets import Assets

_PATIENCE = 10  # seconds to wait for the scheduler, and for a first worker
_LARGEST = 8  # blocks along a task's side, which makes at most 100 MB of pixels


class Order(NamedTuple):
    """All that a worker needs to compile a plan, without the recipe's folder."""

    values: dict[str, Any]
    assets: dict[str, bytes]
    model: str  # a name, or an absolute path
    sha256: str
    longest: int | None
    options: Options
    version: str


@contextmanager
def painter_for(options: Options, address: str | None) -> Iterator[Painter]:
    """This process; or the cluster at an address; or, for "local", one that is started here."""
    if address is None:
        yield Painter(options)
        return
    distributed = require("distributed", "cluster")
    with ExitStack() as stack:
        try:
            target = stack.enter_context(_local_cluster()) if address == "local" else address
            client = stack.enter_context(distributed.Client(target, timeout=_PATIENCE))
            client.wait_for_workers(1, timeout=_PATIENCE)
        except (OSError, ValueError) as error:
            raise GanrecipeError(
                f"Could not use the cluster at {address}: {error}\n"
                "Start `dask scheduler` and at least one `dask worker`, or use --cluster local."
            ) from None
        yield Cluster(options, client)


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


class Cluster(Painter):
    def __init__(self, options: Options, client: Any) -> None:
        super().__init__(options)
        self.client = client

    def drawing(self, plan: Plan) -> Drawing:
        """Only to divide the work, so this machine need not have the workers' device."""
        return Drawing(plan, replace(self.options, device="cpu"))

    def paint(self, jobs: Iterable[Job], progress: Progress) -> None:
        from distributed import KilledWorker, wait
        from distributed.comm.core import CommClosedError

        flying: dict[Any, tuple[Job, set[Box]]] = {}  # with the blocks that the job still lacks

        def land(down_to: int) -> None:
            while len(flying) > down_to:
                for future in wait(list(flying), return_when="FIRST_COMPLETED").done:
                    _deliver(future.result(), *flying.pop(future), progress)

        try:
            for job in jobs:
                lacking, order = set(job.blocks), self._order(job.drawing.plan)
                workers = max(1, len(self.client.nthreads()))
                for blocks in job.drawing.scheduler.groups(
                    job.blocks, task_side(len(lacking), workers)
                ):
                    land(down_to=2 * workers - 1)
                    future = self.client.submit(_draw, order, blocks, job.bits, pure=False)
                    flying[future] = job, lacking
                if not job.blocks:
                    job.finish()
            land(down_to=0)
        except (KilledWorker, CancelledError, CommClosedError):
            raise GanrecipeError(
                "The cluster's workers keep dying, or its scheduler has gone. Give each worker"
                " 2GB, and run this again: it resumes."
            ) from None
        finally:
            for future in flying:
                future.release()

    def _order(self, plan: Plan) -> Order:
        values, _, assets, name = plan.origin
        model = name if name in NAMES else str(assets.path(name))
        sha256 = plan.model.weights.file.sha256
        parts = values, assets.contents, model, sha256, plan.longest, self.options
        return Order(*parts, version("ganrecipe"))


def task_side(blocks: int, workers: int) -> int:
    """Large tasks repeat less work at their borders, but there must be enough to go round."""
    return max(2, min(_LARGEST, math.isqrt(blocks // (2 * workers))))


def _deliver(
    drawn: list[tuple[Box, Pixels]], job: Job, lacking: set[Box], progress: Progress
) -> None:
    for block, pixels in drawn:
        job.write(block, pixels)
        lacking.remove(block)
        progress(block.area)
    if not lacking:
        job.finish()


_one_at_a_time = threading.Lock()  # a worker's threads all serve one task, through torch


def _draw(order: Order, blocks: list[Box], bits: int) -> list[tuple[Box, Pixels]]:
    """Runs on a worker, where `find_model` keeps the model loaded from task to task."""
    from distributed import get_worker

    with _one_at_a_time:
        torch.set_num_threads(get_worker().state.nthreads)
        work = Work(Document.open(order.values), Assets(Path(), order.assets), _same_model(order))
        plan = work.plan(fetch=False)
        plan = plan.reduced(order.longest) if order.longest else plan
        return list(Drawing(plan, order.options).draw(blocks, bits))


def _same_model(order: Order) -> str:
    """The model where the client has it, or else by its file name in the worker's folder."""
    worker = f"A worker on {socket.gethostname()}"
    if version("ganrecipe") != order.version:
        raise GanrecipeError(f"{worker} has another ganrecipe. Install {order.version} there.")
    name = order.model if Path(order.model).exists() else PureWindowsPath(order.model).name
    remedy = "Copy this machine's to the same path there, or into the worker's folder."
    try:
        model = find_model(name, Path())
    except Invalids:
        raise GanrecipeError(f"{worker} lacks the model {name}. {remedy}") from None
    if model.weights.file.sha256 != order.sha256:
        raise GanrecipeError(f"{worker} has different weights for {name}. {remedy}")
    return name
