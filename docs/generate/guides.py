"""The pictures of the guides: those under a recipe on the page, and the commands' sheets."""

import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import yaml
from PIL import Image

import ganrecipe
from docs.generate import DOCS, RECIPES, save
from ganrecipe.cli import commands

# Each command's sheet, by the name that its picture gets.
SHEETS = {
    "tutorial/sweep": ("sweep walk.yaml hacks.7.layer --size 300", "walk-sweep"),
    "gallery/directions": ("directions vista-128 --cell lakeside --numbers 0..3", "*-directions"),
    "gallery/likeness": ("fit photo.jpg --model vista-128", "photo-fit"),
    "gallery/children": ("breed vista.yaml", "vista-children/vista-children"),
    "gallery/channels": ("channels vista.yaml --layer 6", "vista-channels-6"),
}


def illustrated(page):
    """Each recipe that has a picture under it, with that picture's name."""
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(r"```yaml\n([^`]*)```\n\n!\[[^]]*\]\(images/(.*?)\.webp", text)


def draw():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(RECIPES, ".", dirs_exist_ok=True)
        # The project has no photograph of its own, so another model's picture stands in.
        ganrecipe.save({"model": "pocket", "seed": 2, "grid": [["lakeside"]]}, "photo.jpg")
        Path("walk.yaml").write_text(illustrated("tutorial")[2][0], encoding="utf-8")
        for name, (line, sheet) in SHEETS.items():
            commands(line.split(), standalone_mode=False)
            save(Image.open(next(Path("out").glob(f"{sheet}.png"))), name, 1600)
        for text, name in illustrated("tutorial") + illustrated("cookbook"):
            save(ganrecipe.render(yaml.safe_load(text)), name, 1024)
