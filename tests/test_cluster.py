"""A real scheduler and two worker processes, on loopback, away from the recipe's files."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from distributed import Client, LocalCluster
from PIL import Image

import ganrecipe
from ganrecipe.render import cluster as clusters
from ganrecipe.render import worker
from tests.helpers import standins
from tests.helpers.examples import genome
from tests.reference import difference


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worker")
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet
    ) as made:
        command = [sys.executable, "-m", "dask", "worker", made.scheduler_address, "--nthreads=1"]
        command += ["--no-nanny", "--no-dashboard", "--host=127.0.0.1", "--memory-limit=0"]
        workers = [subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) for _ in "12"]
        try:
            with Client(made) as client:
                client.wait_for_workers(2, timeout=60)
            yield made.scheduler_address, workers, folder
        finally:
            for process in workers:
                process.kill()
                process.wait()


@pytest.fixture
def recipe(write, deep):
    write("g.json", json.dumps(genome()))
    Image.radial_gradient("L").save("m.png")
    hacks = {1: ["pack"], 4: [{"invert": {"mask": "m.png"}}]}
    grid = [[{"genome": "g.json"}, "alp"]]
    return write("r.yaml", {"model": str(deep()[0]), "insist": True, "grid": grid, "hacks": hacks})


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        (["sweep", "r.yaml", "seed=1..3", "--size=100"], ["p.png"]),
        (
            ["render", "r.yaml", "--set=animation.frames=2", "--set=seed=${{ frame }}"],
            ["p-0001.png"],
        ),
    ],
    ids=["sweep", "animation"],
)
def test_variants_and_frames(cli, cluster, recipe, arguments, files):
    assert cli(*arguments, "-o", "here/p.png")[0] == 0
    assert cli(*arguments, "-o", "there/p.png", "--cluster", cluster[0])[0] == 0
    assert difference(Image.open(f"there/{files[0]}"), Image.open(f"here/{files[0]}")) <= 1


def test_a_worker_with_other_weights_is_refused(cli, cluster, recipe, deep, here, monkeypatch):
    standins.make_deep(cluster[2] / "m", 128, 8, seed=1)
    shutil.copytree(deep()[0], here / "m")
    real = worker.request

    def elsewhere(plan, options):
        loaded = replace(plan.loaded, model=plan.model._replace(location="/gone/m"))
        return real(replace(plan, loaded=loaded), options)

    monkeypatch.setattr(worker, "request", elsewhere)
    status, _, message = cli("render", recipe, "--model", "m", "--cluster", cluster[0])
    assert (status, "different version of the weights" in message) == (1, True)


def test_a_mural_survives_a_killed_worker(cluster, recipe, monkeypatch):
    address, workers, _ = cluster
    real, changes = clusters._deliver, {"hacks.9.tile": [24, 1]}
    monkeypatch.setattr(clusters, "_deliver", lambda *given: workers[0].kill() or real(*given))
    spread = ganrecipe.render(recipe, set=changes, cluster=address)
    assert workers[0].wait(timeout=5)
    assert difference(spread, ganrecipe.render(recipe, set=changes)) <= 1
