"""Full-width checkpoints of random weights, made once."""

from pathlib import Path

from tests.helpers import standins, standins_original, standins_stylegan2

FOLDER = Path("out", "bench").resolve()


def deep(size=512):
    folder = FOLDER / f"deep-{size}"
    if not (folder / "config.json").exists():
        standins.make_deep(folder, size, width=128)
    return folder


def other_family(name):
    """Its file, and the tests' plain model of it."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    if name == "BigGAN-512":
        return FOLDER / "biggan.pt", standins_original.make_original(FOLDER / "biggan.pt", 512, 96)
    path = FOLDER / "stylegan2.pkl"
    return path, standins_stylegan2.make_stylegan2(path, size=1024, base=32768)


def recipe(rows, columns=None, seed=0, then=(), **more):
    """Cells of different classes, packed at layer 1."""
    columns = columns or rows
    cells = [{"class": 37 * k % 1000, "seed": seed + k} for k in range(rows * columns)]
    grid = [cells[row * columns :][:columns] for row in range(rows)]
    return {"grid": grid, "hacks": {1: [{"pack": {}}, *then]} | more.pop("hacks", {})} | more
