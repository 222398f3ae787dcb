"""What finished work costs: overviews, files for a print shop, editions and music videos."""

import json
import shutil
from collections import deque
from contextlib import chdir

import numpy as np

import ganrecipe
from bench import timing
from bench.standins import FOLDER
from docs.generate.guides import supply
from ganrecipe.audio.sound import CURVES
from ganrecipe.loading.work import Work
from tests.helpers.sounds import drums, save_sound, tone


def landscape(rows, columns, model="vista-128", **more):
    grid = {"rows": rows, "columns": columns, "cell": "random"}
    return {"model": model, "grid": grid, "hacks": {1: ["fuse"], 5: [{"noise": 0.2}]}} | more


def render(recipe, *options):
    """Seconds and megabytes of a whole process."""
    path = FOLDER / "finishing" / "r.yaml"
    path.write_text(json.dumps(recipe))
    return timing.run_process("-m", "ganrecipe", "render", path, "--force", *options)


def finishing():
    shutil.rmtree(FOLDER / "finishing", ignore_errors=True)
    (FOLDER / "finishing").mkdir(parents=True)
    with chdir(FOLDER / "finishing"):
        supply()
        for part in (music, edition, prints, overviews):
            part()


def music():
    save_sound("long.mp3", [np.tile(drums(np.arange(16) / 2, 8) + tone(60, 0, 4, 8), 30)] * 2)
    cell = {"through": ["alp", "hay"], "at": "${{ audio.travel }}"}
    recipe = {"model": "vista-128", "grid": [[cell]], "animation": {"audio": "long.mp3"}}
    work = Work.open(recipe | {"hacks": {4: [{"zoom": "${{ 1 + audio.bass }}"}]}})
    heard = timing.seconds(lambda: [work.document.sound.curve(name) for name in CURVES])
    checked = timing.seconds(lambda: deque((plan.identity for _, plan in work.plans()), maxlen=0))
    print(f"\nFour minutes of MP3: {heard:.1f} s to analyse, {checked:.1f} s to check its frames")


def edition():
    recipe = landscape(2, 4)
    settings = [f"hacks.7.add={n / 10}" for n in range(12)]
    rivals = {
        "one command": lambda _: render(recipe, "--set", "hacks.7.add=0..1.1:0.1"),
        "twelve": lambda _: [render(recipe, "--set", setting) for setting in settings],
    }
    timing.report("An edition of twelve", timing.race(rivals, rounds=1, warming=0))


def prints():
    def saving(wrap="none", cell="random", **output):
        recipe = landscape(8, 8, wrap=wrap, output={"size": 2048} | output)
        recipe["grid"]["cell"] = cell
        return lambda seed: ganrecipe.save(recipe | {"seed": seed}, "p.tif", force=True)

    rivals = {
        "plain": saving(),
        "bleed": saving(bleed="3mm"),
        "four panels": saving(panels={"columns": 4, "overlap": "20mm"}),
        "CMYK": saving(profile="press.icc"),
        "palette": saving(palette=["navy", "teal", "tomato", "gold", "ivory"]),
        "bands": saving(cell={"class": "random", "band": [0, 1]}),
        "half-drop": saving(wrap="half-drop"),
    }
    timing.report("A TIFF of 2048² from 8×8 cells", timing.race(rivals, rounds=2, warming=0))


def overviews():
    print("\nAn A1 TIFF and its overview, as whole processes")
    for model, rows, columns in ("vista-128", 3, 2), ("vista-128", 24, 17), ("pocket", 3, 2):
        recipe = landscape(rows, columns, model, output={"size": "A1", "format": "tiff"})
        (small, _), (whole, peak) = render(recipe, "--overview", 2000), render(recipe)
        figures = f"{whole:.0f} s and {peak} MB, against {small:.1f} s, or {small / whole:.1%}"
        print(f"  {model}, {columns}×{rows}: {figures}", flush=True)
