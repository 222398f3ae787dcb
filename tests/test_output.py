"""Picture files, and what is left when a render is cut short."""

import io
import shutil
import signal
import time

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

import ganrecipe
from ganrecipe import GanrecipeError
from ganrecipe.engine.drawing import Drawing
from ganrecipe.output import encode, partial
from tests.helpers import standins
from tests.reference import difference

SMALL = {"model": "pocket", "grid": [["valley"]], "output": {"size": "50x30mm"}}
WIDE = {"grid": [["valley"]], "hacks": {9: [{"tile": [12, 1]}]}}  # three blocks


@pytest.mark.parametrize(("suffix", "loss"), [("png", 0), ("TIF", 0), ("jpg", 2), ("webp", 2)])
def test_formats(here, suffix, loss):
    ganrecipe.save(SMALL, f"p.{suffix}")
    with Image.open(f"p.{suffix}") as image:
        assert (image.size, image.mode) == ((591, 354), "RGB")
        assert np.abs(np.asarray(image, int) - ganrecipe.render(SMALL)).mean() <= loss
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        assert "sRGB" in ImageCms.getProfileDescription(profile)
        assert image.info.get("dpi") or suffix == "webp"
        assert image.info.get("dpi", (300, 300)) == pytest.approx((300, 300), abs=0.01)
    assert [path.name for path in here.iterdir()] == [f"p.{suffix}"]


def test_sixteen_bits(here):
    recipe = SMALL | {"output": {"bits": 16}}
    ganrecipe.save(recipe, "p.tif")
    ganrecipe.save(recipe, "p.png")
    fine, coarse = tifffile.imread("p.tif"), np.asarray(ganrecipe.render(recipe))
    assert fine.dtype == np.uint16
    assert len(np.unique(fine & 255)) == 256
    assert np.array_equal(fine >> 8, coarse)
    assert (here / "p.png").read_bytes()[24] == 16  # the header's bit depth
    assert np.array_equal(Image.open("p.png"), coarse)


@pytest.mark.parametrize("is_big", [False, True])
def test_bigtiff_only_when_needed(here, monkeypatch, is_big):
    monkeypatch.setattr(encode, "_CLASSIC_TIFF", 591 * 354 * 3 - is_big)
    ganrecipe.save(SMALL, "p.tif")
    with tifffile.TiffFile("p.tif") as file:
        assert file.is_bigtiff == is_big


@pytest.fixture
def interrupt(monkeypatch):
    """Runs a render that is stopped after two blocks. The next one's blocks are counted."""
    real, drawn = Drawing.draw, []

    def draw(self, *arguments):
        for block, pixels in real(self, *arguments):
            if len(drawn) == 2 and draw.stops:
                raise KeyboardInterrupt
            drawn.append(block)
            yield block, pixels

    def run(*arguments):
        drawn.clear()
        draw.stops = True
        with pytest.raises(KeyboardInterrupt):
            ganrecipe.save(*arguments)
        draw.stops = False
        drawn.clear()
        return drawn

    draw.stops = False
    monkeypatch.setattr(Drawing, "draw", draw)
    return run


def test_an_interrupted_render_keeps_the_old_picture_and_resumes(here, deep, interrupt):
    ganrecipe.save(SMALL, "p.png")
    old = (here / "p.png").read_bytes()
    drawn = interrupt(WIDE, "p.png", deep()[0])
    assert (here / "p.png").read_bytes() == old
    ganrecipe.save(WIDE, "p.png", deep()[0])
    assert len(drawn) == 1
    assert difference(Image.open("p.png"), ganrecipe.render(WIDE, deep()[0])) <= 1
    assert [path.name for path in here.iterdir()] == ["p.png"]


@pytest.mark.parametrize("change", ["recipe", "model", "pixels"])
def test_only_sound_work_of_the_same_render_is_resumed(here, interrupt, change):
    standins.make_deep(here / "m", 128, 8)
    drawn = interrupt(WIDE, "p.png", "m")
    recipe = WIDE | {"seed": 1} if change == "recipe" else WIDE
    if change == "model":
        standins.make_deep(here / "m", 128, 8, seed=1)
    if change == "pixels":
        [raw] = here.glob(".*/*.pixels")
        raw.write_bytes(raw.read_bytes()[:5000])
    ganrecipe.save(recipe, "p.png", "m")
    assert len(drawn) == 3
    assert difference(Image.open("p.png"), ganrecipe.render(recipe, "m")) <= 1


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_process_resumes(here, cli, spawn, how):
    (here / "r.yaml").write_text("model: pocket\ngrid: [[alp]]\nhacks: {9: [{tile: [7, 1]}]}")
    process = spawn("render", "r.yaml", preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    while not any(path.stat().st_size for path in here.glob("out/.*/*.journal")):
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(getattr(signal, how))
    assert "Traceback" not in process.communicate()[1]
    assert not (here / "out" / "r.png").exists()
    status, _, err = cli("render", "r.yaml")
    assert (status, "Resuming" in err) == (0, True)
    assert difference(Image.open("out/r.png"), ganrecipe.render("r.yaml")) <= 1


def test_a_lack_of_space_is_reported_first(here, monkeypatch):
    usage = shutil.disk_usage(here)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    monkeypatch.setattr(Drawing, "draw", None)
    with pytest.raises(GanrecipeError, match="1MB free"):
        ganrecipe.save(SMALL, "p.png")
    assert list(here.iterdir()) == []


def test_two_renders_cannot_share_an_output(here, spawn):
    (here / "r.yaml").write_text("model: pocket\ngrid: [[alp]]")
    with partial.workspace(here / "p.png"):
        process = spawn("render", "r.yaml", "-o", "p.png")
        assert "Another render is writing" in process.communicate()[1]
    assert process.returncode == 1
