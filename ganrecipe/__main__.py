"""The process that the `ganrecipe` command runs in. A library could not do this to its host."""

import atexit
import gc
import os
import sys


def main() -> None:
    # torch's threads spin while they wait, and on a busy machine starve the ones they wait for.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("GOMP_SPINCOUNT", "30000")
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "192")  # compiled kernels; the usual 1024 take 200 MB
    gc.set_threshold(200_000)  # the imports make about as many objects, none of them garbage
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows may not be able to spell ×
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = _run()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)  # taking torch apart would take as long as drawing a cell


def _run() -> int:
    from ganrecipe.cli import commands
    from ganrecipe.cli.shared import reporting

    with reporting() as outcome:
        commands(prog_name="ganrecipe")
    return outcome.status


if __name__ == "__main__":
    main()
