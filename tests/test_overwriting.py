"""ganrecipe replaces a file unasked only if it wrote that file, and nobody has changed it."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from PIL import Image

import ganrecipe
from ganrecipe.engine.drawing import Drawing
from ganrecipe.output import partial

STILL = {"model": "vista-128", "grid": [["alp"]], "hacks": {-1: [{"upscale": 0.25}]}}
FILM = STILL | {"seed": "${{ frame }}", "animation": {"frames": 3}}

# The recipe, the command, and the file that it writes.
WRITERS = {
    **{
        kind: (STILL, f"render r.yaml -o p.{kind}", f"p.{kind}")
        for kind in ("png", "jpg", "webp", "tif")
    },
    **{
        f"film.{kind}": (FILM, f"render r.yaml -o f.{kind}", f"f.{kind}")
        for kind in ("mp4", "gif", "webp")
    },
    "frames": (FILM, "render r.yaml -o f.png", "f-0001.png"),
    "no metadata": (STILL, "render r.yaml --no-metadata", "out/r.png"),
    "sweep": (STILL, "sweep r.yaml seed=1,2", "out/r-sweep.png"),
    "golden": (STILL, "verify r.yaml --update", "golden/r.png"),
    "schema": (STILL, "schema -o s.json", "s.json"),
}


def retouch(path):
    """One byte changes. The size, the time and the metadata stay as they were."""
    before, data = Path(path).stat(), bytearray(Path(path).read_bytes())
    data[len(data) * 2 // 3] ^= 1
    Path(path).write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return bytes(data)


@pytest.mark.parametrize("writer", WRITERS)
def test_only_an_unchanged_file_is_replaced(cli, write, here, monkeypatch, writer):
    recipe, command, file = WRITERS[writer]
    write("before/r.yaml", recipe)
    monkeypatch.chdir("before")
    assert cli(*command.split())[0] == 0
    monkeypatch.chdir((here / "before").rename(here / "after"))
    shutil.rmtree(Path(os.environ["GANRECIPE_CACHE"], "owners"), ignore_errors=True)
    write("after/r.yaml", recipe | {"truncation": 0.9})
    assert cli(*command.split())[0] == 0
    retouched = retouch(file)
    write("after/r.yaml", recipe | {"truncation": 0.2})
    with monkeypatch.context() as patch:
        if writer != "golden":  # which has to draw to learn whether it needs replacing
            patch.setattr(Drawing, "draw", None)
        status, _, message = cli(*command.split())
    assert (status, "--force" in message, Path(file).read_bytes()) == (2, True, retouched)
    assert cli(*command.split(), "--force")[0] == 0
    assert Path(file).read_bytes() != retouched


def test_save_keeps_a_strangers_file_and_one_retouched_during_the_render(here, monkeypatch):
    Image.new("RGB", (4, 4)).save("photo.jpg")
    with pytest.raises(ganrecipe.GanrecipeError, match="force=True"):
        ganrecipe.save(STILL, "photo.jpg")
    ganrecipe.save(STILL, "photo.jpg", force=True)
    real, retouched = Drawing.draw, []
    monkeypatch.setattr(
        Drawing, "draw", lambda *a: retouched.append(retouch("photo.jpg")) or real(*a)
    )
    with pytest.raises(ganrecipe.GanrecipeError, match="changed since"):
        ganrecipe.save(STILL, "photo.jpg")
    assert [(here / "photo.jpg").read_bytes()] == retouched


@pytest.mark.parametrize("order", [("a.yaml", "b.yaml"), ("b.yaml", "a.yaml")])
def test_one_recipes_picture_never_replaces_anothers_mask(cli, write, here, order):
    ganrecipe.save(STILL | {"seed": 9}, "b.png")
    mask = (here / "b.png").read_bytes()
    write("a.yaml", STILL | {"hacks": {4: [{"invert": {"mask": "b.png"}}]}}), write("b.yaml", STILL)
    assert "another recipe's own files" in cli("render", *order, "-o", ".", "--force")[2]
    assert (here / "b.png").read_bytes() == mask


def test_a_sweep_spares_pictures_and_its_variants_masks_and_knows_that_first(
    cli, write, monkeypatch
):
    write("r.yaml", STILL)
    assert cli("render", "r.yaml")[0] == 0
    monkeypatch.setattr(Drawing, "draw", None)
    assert "is a finished picture" in cli("sweep", "r.yaml", "-o", "out/r.png")[2]
    masks = "hacks.4.invert.mask=out/r.png,out/r.png"
    assert "own files" in cli("sweep", "r.yaml", masks, "-o", "out/r.png", "--force")[2]
    assert "Check the path" in cli("sweep", "r.yaml", "-o", "r.yaml/s.png")[2]
    assert "least that will do" in cli("sweep", "r.yaml", "--memory", "100MB")[2]


def test_a_shorter_sequence_leaves_no_stale_frames(cli, write, here):
    def frames(count, *more):
        status = cli(
            "render", "r.yaml", "-o", "f.png", "--set", f"animation.frames={count}", *more
        )[0]
        return status, sorted(path.stem[2:] for path in here.glob("f-*.png"))

    write("r.yaml", FILM)
    Image.new("RGB", (4, 4)).save("f-2024.png")
    assert frames(4) == (0, ["0000", "0001", "0002", "0003", "2024"])
    assert frames(3) == (0, ["0000", "0001", "0002", "2024"])
    retouch("f-0002.png")
    assert frames(1) == (2, ["0000", "0001", "0002", "2024"])
    assert frames(1, "--force") == (0, ["0000", "2024"])


def test_a_replaced_file_keeps_its_mode_and_its_links(here):
    ganrecipe.save(STILL, "prints/p.png")
    (here / "prints/p.png").chmod(0o600)
    (here / "link.png").symlink_to("prints/p.png")
    ganrecipe.save(STILL | {"seed": 1}, "link.png")
    assert (here / "link.png").is_symlink()
    assert stat.S_IMODE((here / "prints/p.png").stat().st_mode) == 0o600
    assert ganrecipe.render("prints/p.png") == ganrecipe.render(STILL | {"seed": 1})


def test_a_folder_with_a_dot_in_its_name(cli, write, here):
    assert cli("render", write("r.yaml", STILL), "-o", "v1.2/")[0] == 0
    assert (here / "v1.2" / "r.png").exists()


def test_no_folder_is_left_where_a_held_lock_cannot_be_deleted(here, monkeypatch):
    from filelock import FileLock

    real = shutil.rmtree

    def as_on_windows(folder, **options):
        try:
            with FileLock(folder / "lock").acquire(blocking=False):
                pass
        except TimeoutError:
            return
        real(folder, **options)

    monkeypatch.setattr(shutil, "rmtree", as_on_windows)
    with partial.workspace(here / "p.png"):
        pass
    assert list(here.iterdir()) == []
