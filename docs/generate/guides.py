"""The pictures of the guides: those under a recipe on the page, and the commands' sheets."""

import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pyvips
import yaml
from PIL import Image, ImageChops

import ganrecipe
from docs.generate import DOCS, RECIPES, save
from ganrecipe import plugin_files
from ganrecipe.cli import commands
from tests.helpers.sounds import drums, save_sound, tone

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


def supply():
    """Makes the files that the pages' recipes name, in the working folder."""
    shutil.copytree(RECIPES, ".", dirs_exist_ok=True)
    bass = sum(tone(55, start, start + 0.4, 4) for start in (0, 2, 3))
    save_sound("song.mp3", bass + drums(np.arange(0, 4, 0.5), 4))
    Path("press.icc").write_bytes(
        pyvips.Image.black(1, 1, bands=3).icc_transform("cmyk").get("icc-profile-data")
    )
    cookbook = (DOCS / "cookbook.md").read_text(encoding="utf-8")
    Path("my_hacks.py").write_text(re.findall(r"```python\n([^`]*)```", cookbook)[0])
    plugin_files.load(Path("my_hacks.py"))


def laid_out(images, columns, gap=8):
    (width, height), rows = images[0].size, -(-len(images) // columns)
    sheet = Image.new("RGB", (columns * (width + gap) - gap, rows * (height + gap) - gap), "white")
    for number, image in enumerate(images):
        sheet.paste(image, (number % columns * (width + gap), number // columns * (height + gap)))
    return sheet


def files(recipe, columns):
    """All that `render` writes, as a screen shows it."""
    with tempfile.TemporaryDirectory() as folder:
        ganrecipe.save(recipe, Path(folder, "x.tif"))
        paths = sorted(Path(folder).iterdir(), key=lambda path: (len(path.name), path))
        images = [pyvips.Image.new_from_file(path).icc_transform("srgb") for path in paths]
        return laid_out([Image.fromarray(image.numpy()) for image in images], columns)


def beside_its_print(recipe):
    small = ganrecipe.render(recipe, overview=1000)
    return laid_out([small, ganrecipe.render(recipe).resize(small.size, Image.LANCZOS)], 2)


def repeated(recipe):
    tile = ganrecipe.render(recipe)
    return laid_out([tile, ImageChops.offset(tile, 0, tile.height // 2), tile] * 2, 3, gap=0)


# The recipes that one plain picture would not show.
SHOWN = {
    "cookbook/music": lambda r: laid_out(
        [ganrecipe.render(r, frame=n) for n in range(0, 100, 13)], 8
    ),
    "cookbook/edition": lambda recipe: files(recipe, 6),
    "cookbook/panels": lambda recipe: files(recipe, 4),
    "cookbook/colourways": lambda recipe: files(recipe, 3),
    "cookbook/overview": beside_its_print,
    "cookbook/half-drop": repeated,
}


def draw():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        supply()
        # The project has no photograph of its own, so another model's picture stands in.
        ganrecipe.save({"model": "pocket", "seed": 2, "grid": [["lakeside"]]}, "photo.jpg")
        Path("walk.yaml").write_text(illustrated("tutorial")[2][0], encoding="utf-8")
        for name, (line, sheet) in SHEETS.items():
            commands(line.split(), standalone_mode=False)
            save(Image.open(next(Path("out").glob(f"{sheet}.png"))), name, 1600)
        for text, name in illustrated("tutorial") + illustrated("cookbook"):
            save(SHOWN.get(name, ganrecipe.render)(yaml.safe_load(text)), name, 1024)
