"""Fitting pictures, and drawing the fits. The perceptual network is a small random one."""

import io
import json
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageCms, ImageOps

import ganrecipe
from ganrecipe.fitting import optimise, perceptual
from ganrecipe.fitting.photographs import read_photograph
from ganrecipe.fitting.sizes import slots
from ganrecipe.inputs import Inputs
from ganrecipe.kernels import gradients
from ganrecipe.models.model import find_model
from tests.helpers.fake_gpu import fake_gpu
from tests.helpers.standins_original import make_original
from tests.helpers.standins_stylegan1 import make_stylegan1
from tests.helpers.standins_stylegan2 import make_stylegan2
from tests.helpers.standins_stylegan3 import make_stylegan3
from tests.helpers.tiling import draw_in_pieces
from tests.reference import difference

FAMILIES = {
    "biggan": lambda path: make_original(path, 128, 4),
    "stylegan": lambda path: make_stylegan1(path, 64, 256, widest=8),
    "stylegan2": lambda path: make_stylegan2(path, 64, 512, widest=8, classes=3, colours=4),
    "stylegan2, wide": lambda path: make_stylegan2(path, 64, 512, widest=8, first=(3, 5)),
    "stylegan3": lambda path: make_stylegan3(path, 64, 512, 8, depth=6),
}
real_network = perceptual.load_network


@pytest.fixture(scope="module", autouse=True)
def quickly():
    from transformers import Dinov2Config, Dinov2Model

    def small():
        torch.manual_seed(0)
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
        return Dinov2Model(Dinov2Config(**sizes, patch_size=28))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(perceptual, "load_network", small)
        for name, steps in ("_GUESSES", 3), ("_LATENT_STEPS", 4), ("_RESIDUAL_STEPS", 16):
            patch.setattr(optimise, name, steps)
        yield


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """A folder with a picture of 3:2 that vista-128 cannot draw, and both of its fits."""
    folder = tmp_path_factory.mktemp("fitted")
    picture = ganrecipe.render({"model": "pocket", "grid": [["castle"]]}).resize((192, 128))
    picture.save(folder / "castle.png")
    for shape in ("crop", "keep"):
        cell = {"picture": "castle.png", "shape": shape}
        (folder / f"{shape}.yaml").write_text(json.dumps({"model": "vista-128", "grid": [[cell]]}))
        ganrecipe.render(folder / f"{shape}.yaml")
    return folder


@pytest.fixture
def studio(fitted, here, monkeypatch):
    """A copy of that, in which nothing more may be fitted."""
    shutil.copytree(fitted, here, dirs_exist_ok=True)
    monkeypatch.setattr(optimise, "Fitter", None)
    return here


def draw(grid, **more):
    return np.asarray(ganrecipe.render({"model": "vista-128", "grid": grid} | more), int)


def error(picture, wanted):
    return np.abs(np.asarray(picture, int) - np.asarray(wanted, int)).mean()


@pytest.mark.parametrize("family", FAMILIES)
def test_gradients_are_the_slopes_of_what_is_drawn(here, family):
    FAMILIES[family](here / "model")
    model = find_model("model", Inputs())
    fitter = optimise.Fitter(model, slots(model.architecture, None), "cpu")
    search = model.architecture.search(model.weights, fitter.backend)
    numbers = search.guesses(1)[0].clone().requires_grad_()

    def loss(at):
        return fitter._picture(search.cell(at), []).double().square().mean()

    with torch.enable_grad():
        loss(numbers).backward()
    step = 0.003 * numbers.grad / numbers.grad.norm()
    slope = (loss(numbers + step) - loss(numbers - step)) / 0.006
    assert slope == pytest.approx(numbers.grad.norm().item(), rel=0.1)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_comes_nearer_with_likeness(here, fitted, family):
    FAMILIES[family](here / "model")
    cells = ({"picture": str(fitted / "castle.png"), "likeness": x} for x in (0, 1))
    far, near = (ganrecipe.render({"grid": [[cell]]}, "model") for cell in cells)
    wanted = ImageOps.fit(Image.open(fitted / "castle.png"), near.size)
    flat = [Image.new("RGB", near.size, "white") for _ in range(2)]
    for paper, picture in zip(flat, (far, near), strict=True):
        paper.paste(picture, mask=picture.convert("RGBA"))
    assert error(flat[1], wanted) < 0.95 * error(flat[0], wanted)


def test_a_picture_is_cropped_or_keeps_its_shape(studio):
    photo = Image.open("castle.png")
    for name, wanted in ("keep", photo), ("crop", photo.crop((32, 0, 160, 128))):
        near = ganrecipe.render(f"{name}.yaml")
        far = ganrecipe.render(f"{name}.yaml", set=["grid.0.0.likeness=0"])
        assert near.size == far.size == wanted.size
        assert error(near, wanted) < 0.5 * error(far, wanted)


def test_it_stays_in_its_cell_whatever_moves_it(studio):
    alone, other = draw([["castle.png"]]), draw([[{"class": "alp", "seed": 1}]])
    grid = [[{"class": "alp", "seed": 1}, "castle.png"]]
    assert difference(draw(grid), np.hstack([other, alone])) <= 1
    inner = np.s_[:, 48:]
    assert error(draw(grid, hacks={1: ["pack"]})[:, 128:][inner], alone[inner]) < 6
    assert error(draw([["castle.png"]], hacks={1: [{"tile": [2, 1]}]})[:, 128:], alone) < 15
    flipped = draw([["castle.png"]], hacks={1: [{"flip": "y"}]})
    assert error(flipped, alone[::-1]) < error(flipped, alone)


@pytest.mark.parametrize("seed", range(3))
def test_fitted_cells_tile_invisibly(studio, seed):
    cell = {"picture": "castle.png", "shape": ["keep", "crop", "crop"][seed], "likeness": 0.8}
    recipe = {"model": "vista-128", "grid": [[cell, "alp"], ["hay", cell]]}
    recipe["hacks"] = {1: ["fuse"], 3: [{"rotate": 20}, {"warp": 0.1}]}
    recipe |= [{}, {"wrap": "both"}, {"output": {"size": 400}}][seed]
    picture, region = draw_in_pieces(recipe, None, random.Random(seed))
    assert difference(picture[region], np.asarray(ganrecipe.render(recipe))[region]) <= 1


def test_fitted_cells_are_drawn_on_another_device(studio):
    with fake_gpu() as gpu:
        draw([["castle.png", "alp"]], hacks={1: ["pack"]})
    assert gpu.counts["waits"] == 1


def test_likeness_can_travel(studio):
    journey = {"picture": "castle.png", "through": [{"likeness": 0}, {"likeness": 1}], "at": 0.5}
    assert difference(draw([[journey]]), draw([[{"picture": "castle.png", "likeness": 0.5}]])) <= 1
    keep = {"picture": "castle.png", "shape": "keep"}
    assert draw([[{"through": ["alp", "hay", keep], "at": 0}]]).shape == (128, 192, 3)


def test_it_is_drawn_again_without_the_photograph_or_its_folder(studio, cli, write):
    write("a.yaml", {"model": "vista-128", "grid": [[str(studio / "castle.png")]]})
    assert cli("render", "a.yaml")[0] == 0
    first = np.asarray(Image.open("out/a.png"))
    (studio / "castle.png").unlink()
    assert "There is no file" in cli("check", "a.yaml")[2]
    shutil.rmtree("genomes")
    assert np.array_equal(ganrecipe.render("out/a.png"), first)
    text = cli("extract", "out/a.png")[1]
    assert studio.name not in text
    assert np.array_equal(ganrecipe.render(write("b.yaml", text)), first)


def test_films_bases_and_children_find_the_fit(studio, cli, write):
    write("deep/a.yaml", "extends: ../base.yaml\nanimation: {frames: 2}")
    write("base.yaml", "model: vista-128\ngrid: [[castle.png]]\nhacks: {5: [warp: '${{ t / 9 }}']}")
    shutil.move("genomes", "deep")
    assert cli("render", "deep/a.yaml", "-o", "a.gif")[0] == 0
    assert cli("breed", "deep/a.yaml", "--children", 1)[0] == 0
    shutil.rmtree("deep")
    assert np.array_equal(ganrecipe.render("a.gif").size, (128, 128))
    assert cli("render", "out/a-children")[0] == 0


def test_check_fits_nothing_and_another_photograph_is_fitted_anew(studio, cli):
    Image.new("RGB", (9, 9), "red").save("castle.png")
    status, _, message = cli("check", "crop.yaml")
    assert (status, "first render will fit" in message) == (0, True)
    assert "cannot keep to --memory" in cli("render", "crop.yaml", "--memory", "1GB")[2]


def test_the_command_saves_a_fit_and_a_sheet(fitted, cli, here):
    line = "fit", fitted / "castle.png", "--model", "vista-128", "-o", "mine.json"
    assert cli(*line)[0] == 0
    sheet = np.asarray(Image.open("mine-fit.png"))
    assert np.array_equal(sheet[14:142, 188:316], draw([[{"picture": "mine.json"}]]))
    assert "--force" in cli(*line)[2]


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ([["gone.jpg"]], "There is no file"),
        ([["bad.jpg"]], "damaged"),
        ([[{"picture": "castle.png", "seed": 1}]], "takes the place"),
        ([[{"class": "alp", "likeness": 1}]], "means nothing"),
        ([["castle.png", {"picture": "castle.png", "shape": "keep"}]], "another shape"),
        ([[{"picture": "other.json"}]], "was fitted to"),
        ([[{"picture": "short.json"}]], "damaged"),
        ([[{"picture": "huge.json"}]], "damaged"),
    ],
)
def test_mistakes_are_explained(studio, cli, write, grid, words):
    fit = json.loads(next(studio.glob("genomes/*")).read_text())
    write("bad.jpg", "<html>")
    write("other.json", json.dumps(fit | {"model": "pocket"}))
    write("short.json", json.dumps(fit | {"numbers": fit["numbers"][:400]}))
    write("huge.json", json.dumps(fit | {"residuals": [[4, 10**6, 10**6, 1]]}))
    status, _, message = cli("render", write("a.yaml", {"model": "vista-128", "grid": grid}))
    assert (status, words in message) == (2, True), message


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ganrecipe.GanrecipeError, match="'fit' extra"):
        real_network()


@pytest.mark.parametrize(
    "kind", ["turned", "alpha", "grey", "palette", "16 bits", "profile", "bmp", "cmyk"]
)
def test_photographs_are_read_as_a_viewer_shows_them(here, kind):
    import pyvips

    levels = np.random.RandomState(0).randint(60, 200, (3, 4, 3), np.uint8)
    wanted = Image.fromarray(levels).resize((64, 48), Image.NEAREST)
    if kind == "turned":
        exif = Image.Exif()
        exif[0x112] = 6
        wanted.rotate(90, expand=True).save("a", "JPEG", exif=exif, quality=100, subsampling=0)
    elif kind == "alpha":
        Image.merge("RGBA", [*wanted.split(), Image.new("L", wanted.size, 128)]).save("a", "PNG")
        wanted = Image.blend(Image.new("RGB", wanted.size, "white"), wanted, 128 / 255)
    elif kind in ("grey", "palette", "bmp"):
        saved = {"grey": wanted.convert("L"), "palette": wanted.quantize(), "bmp": wanted}[kind]
        saved.save("a", "BMP" if kind == "bmp" else "PNG")
        wanted = saved.convert("RGB")
    elif kind == "cmyk":
        wanted.convert("CMYK").save("a", "JPEG", quality=100)
    elif kind == "16 bits":
        deep = np.asarray(wanted).astype(np.uint16) * 257
        pyvips.Image.new_from_array(deep, interpretation="rgb16").pngsave("a")
    else:
        image = pyvips.Image.new_from_array(np.asarray(wanted), interpretation="srgb")
        for profile in ("cmyk", "p3"):
            image.icc_transform(profile, input_profile="srgb").tiffsave("a")
            saved = Image.open("a")
            own = ImageCms.ImageCmsProfile(io.BytesIO(saved.info["icc_profile"]))
            wanted = ImageCms.profileToProfile(saved, own, ImageCms.createProfile("sRGB"), 1, "RGB")
            assert error(read_photograph(here / "a").numpy(), wanted) < 1.5
    assert error(read_photograph(here / "a").numpy(), wanted) < 1.5


def test_a_heic_is_turned_upright():
    """The file is red above and blue below. It is stored on its side, as a phone would."""
    picture = read_photograph(Path(__file__).parent / "data" / "turned.heic").numpy()
    assert picture.shape == (64, 96, 3)
    assert error(picture[[8, 56], 48], [[255, 0, 0], [0, 0, 255]]) < 4


def test_it_stops_before_the_memory_runs_out(fitted, cli, monkeypatch):
    monkeypatch.setattr(gradients, "_LARGE", 0)
    monkeypatch.setattr(gradients, "_SPARE", 10**15)
    status, _, message = cli("fit", fitted / "castle.png", "--model", "vista-128")
    assert (status, "too little memory" in message) == (1, True)


def test_the_sheet_never_replaces_the_picture(fitted, cli):
    shutil.copy(fitted / "castle.png", "a-fit.png")
    status, _, message = cli("fit", "a-fit.png", "--model", "vista-128", "-o", "a.json", "--force")
    assert (status, "would replace" in message) == (2, True)
