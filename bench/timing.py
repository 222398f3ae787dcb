"""Timing on a machine whose speed drifts: rivals take turns, and are compared within a round."""

import re
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def race(rivals, rounds, warming=1):
    """Each rival's times. It is given a new seed in each round, after some that are not timed."""
    times = {name: [] for name in rivals}
    for seed in range(warming + rounds):
        for name, work in rivals.items():
            times[name].append(seconds(work, 100 * seed))
    return {name: taken[warming:] for name, taken in times.items()}


def report(title, times, notes=None):
    """Each rival's median time, and the median of its ratios to the first one."""
    print(f"\n{title}")
    first = next(iter(times.values()))
    for name, taken in times.items():
        ratio = statistics.median(a / b for a, b in zip(taken, first, strict=True))
        note = (notes or {}).get(name, "")
        print(f"  {name:<38}{statistics.median(taken):8.3f} s{ratio:7.2f}×  {note}", flush=True)


def run_process(*arguments):
    """Seconds, and peak resident megabytes, of a Python process."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, *map(str, arguments)], **quiet)
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            peak = max(peak, peak_megabytes(process.pid))
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, peak


def peak_megabytes(pid):
    """Linux keeps the true peak. Elsewhere this is the present size, which callers sample."""
    if sys.platform != "linux":
        return psutil.Process(pid).memory_info().rss // 10**6
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 // 10**6 if found else 0
