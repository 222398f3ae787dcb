"""Full-width checkpoints of random weights, made once."""

from pathlib import Path

from tests.helpers import standins
from tests.helpers.standins_original import make_original
from tests.helpers.standins_stylegan1 import make_stylegan1
from tests.helpers.standins_stylegan2 import make_stylegan2
from tests.helpers.standins_stylegan3 import make_stylegan3

FOLDER = Path("out", "bench").resolve()
FAMILIES = {
    "BigGAN-512": lambda path: make_original(path, 512, 96),
    "StyleGAN-1024": lambda path: make_stylegan1(path, 1024, 16384),
    "StyleGAN2-1024": lambda path: make_stylegan2(path, 1024, 32768),
    "StyleGAN3-t-256": lambda path: make_stylegan3(path, 256, 16384),
    "StyleGAN3-r-256": lambda path: make_stylegan3(path, 256, 32768, 1024, is_radial=True),
}


def deep(size=512):
    folder = FOLDER / f"deep-{size}"
    if not (folder / "config.json").exists():
        standins.make_deep(folder, size, width=128)
    return folder


def other_family(name):
    """Its file, and the tests' plain model of it."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER / name, FAMILIES[name](FOLDER / name)


def recipe(rows, columns=None, seed=0, then=(), **more):
    """Cells of different classes, packed at layer 1."""
    columns = columns or rows
    cells = [{"class": 37 * k % 1000, "seed": seed + k} for k in range(rows * columns)]
    grid = [cells[row * columns :][:columns] for row in range(rows)]
    return {"grid": grid, "hacks": {1: [{"pack": {}}, *then]} | more.pop("hacks", {})} | more
