"""Many cores and many machines: timed on those that are here, and simulated beyond them."""

import heapq
import subprocess
import sys
import time
from contextlib import ExitStack

import torch

import ganrecipe
from bench import standins, timing
from bench.own import ONE_CONDITION, drawing, render_process, saved
from bench.standins import recipe
from ganrecipe.engine import budget
from ganrecipe.engine.drawing import Drawing, work
from ganrecipe.engine.execute import execute
from ganrecipe.engine.options import Options
from ganrecipe.engine.threads import CORES_EACH, Dispatcher
from ganrecipe.render.cluster import divide
from tests.helpers.examples import load_plan


def cores():
    here, draw = torch.get_num_threads(), drawing(3, then=ONE_CONDITION)

    def on(count):
        return lambda seed: (torch.set_num_threads(count), draw(seed))

    counts = sorted({here, *(2**n for n in range(here.bit_length()))}, reverse=True)
    timing.report("3×3, by cores", timing.race({f"{n} cores": on(n) for n in counts}, rounds=2))
    torch.set_num_threads(CORES_EACH)
    print("\nSimulated on 16 cores, from each task's time on two")
    for side in (3, 8):
        print(f"  {side}×{side}: {simulated(recipe(side), 16 // CORES_EACH):.0%} efficient")
    torch.set_num_threads(here)


def simulated(values, threads):
    """It leaves out contention for memory and for Python. A lone task takes half as long."""
    planned = Drawing(load_plan(values, standins.deep()), Options(device="cpu"))
    alone = now = 0
    for schedule in planned.scheduler.schedules(planned.blocks, planned.room):
        seconds, last = {}, time.perf_counter()
        for task, _ in execute(schedule, planned.backend):
            seconds[task], last = time.perf_counter() - last, time.perf_counter()
        spare = planned.room - schedule.peak + budget.ahead(threads, planned.backend)
        dispatcher, running = Dispatcher(schedule, threads, spare), {}
        while (tasks := dispatcher.batch(threads - len(running))) or running:
            share = 0.5 if len(tasks) == 1 and not running else 1
            running |= {task: now + share * seconds[task] for task in tasks}
            now = running.pop(first := min(running, key=running.get))
            dispatcher.finish(first)
        alone += sum(seconds.values())
    return alone / threads / now


def clusters():
    from distributed import LocalCluster

    path = saved("cluster", recipe(6))
    with ExitStack() as stack:
        quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        cluster = LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
        )
        address = stack.enter_context(cluster).scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--host=127.0.0.1"]
        command += ["--no-nanny", "--no-dashboard", "--memory-limit=0"]
        for _ in range(2):
            threads = f"--nthreads={max(1, torch.get_num_threads() // 2)}"
            stack.callback(subprocess.Popen([*command, threads], stderr=subprocess.DEVNULL).kill)
        cluster.wait_for_workers(2)
        ganrecipe.render(recipe(2), standins.deep(), cluster=address)  # which loads the model
        rivals = {
            "one process": lambda _: render_process(path),
            "--cluster local": lambda _: render_process(path, "--cluster", "local"),
            "two workers that are running": lambda _: render_process(path, "--cluster", address),
        }
        timing.report("6×6, whole processes on this machine", timing.race(rivals, 1, warming=0))
    print("\nCounted from the schedules, against one machine")
    for side, workers in (8, 2), (16, 8), (32, 8), (16, 100), (32, 100), (64, 100):
        planned = Drawing(load_plan(recipe(side)), Options(device="cpu"))
        tasks = [cost(planned, blocks) for blocks in divide(planned.blocks, workers)]
        alone, loads = cost(planned, planned.blocks), [0] * workers
        for task in tasks:  # each goes to whichever worker is free
            heapq.heapreplace(loads, loads[0] + task)
        print(
            f"  {512 * side}² on {workers}: {len(tasks)} tasks,"
            f" {sum(tasks) / alone - 1:.0%} more work, {alone / max(loads):.1f}× as fast",
            flush=True,
        )


def cost(planned, blocks):
    return sum(sum(map(work, s.tasks)) for s in planned.scheduler.schedules(blocks, planned.room))
