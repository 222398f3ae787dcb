"""How long fitting takes, and how near it comes. PHOTOS names a folder of photographs."""

import json
import os
import shutil
from pathlib import Path

import numpy as np

import ganrecipe
from bench import timing
from bench.standins import FOLDER
from ganrecipe.fitting.photographs import cropped, read_photograph


def fitting(model="vista-128"):
    if "PHOTOS" not in os.environ:
        print("\nTo time fitting, set PHOTOS to a folder of JPEGs.")
        return
    print(f"\nFitting to {model}, in whole processes: decibels at a likeness of 1, and of 0")
    recipe = FOLDER / "fitting" / "photo.yaml"
    shutil.rmtree(recipe.parent, ignore_errors=True)
    recipe.parent.mkdir(parents=True)
    for photo in sorted(Path(os.environ["PHOTOS"]).resolve().glob("*.jpg")):
        recipe.write_text(json.dumps({"model": model, "grid": [[str(photo)]]}))
        line = "-m", "ganrecipe", "render", recipe, "-o", recipe.parent
        seconds, megabytes = timing.run_process(*line)
        drawn = [ganrecipe.render(recipe, set=[f"grid.0.0.likeness={n}"]) for n in (1, 0)]
        wanted = cropped(read_photograph(photo), *drawn[0].size).astype(float)
        decibels = (10 * np.log10(255**2 / np.mean((wanted - each) ** 2)) for each in drawn)
        print(f"  {seconds:5.0f} s{megabytes:6} MB", *(f"{n:6.1f}" for n in decibels), flush=True)
