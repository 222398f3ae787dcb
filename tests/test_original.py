"""The original BigGAN, in its three layouts."""

import functools
import subprocess
import sys

import pytest
import torch

import ganrecipe
from ganrecipe import GanrecipeError, RecipeError
from ganrecipe.inputs import Inputs
from ganrecipe.kernels import convolution
from ganrecipe.models import model, registry
from ganrecipe.models.biggan.cells import ClassCell
from tests.helpers.examples import PAIR
from tests.helpers.families import CANVASES, OUTPUTS, TILED, WHOLE, Standin, against_its_authors
from tests.helpers.standins_original import SHAPES, make_original
from tests.reference.deep import latent


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    @functools.cache
    def make(size=128, layout="ivclab", width=8):
        path = tmp_path_factory.mktemp("original") / "model"
        return Standin(path, make_original(path, size, width, layout))

    return make


def one_cell(path, truncation):
    return ganrecipe.render({"grid": [[417]], "seed": 4, "truncation": truncation}, path)


@pytest.mark.parametrize("layout", ["ivclab", "brock", "ganalyze"])
@pytest.mark.parametrize("size", SHAPES)
def test_each_layout_draws_what_its_authors_code_does(original, layout, size):
    image = one_cell(original(size, layout).path, 0.4 if layout == "ivclab" else 1)
    assert against_its_authors(image, "original", f"{layout}-{size}") <= 1


def test_a_model_trained_by_brocks_code_has_its_epsilon(original, tmp_path):
    tensors = torch.load(original(128, "brock").path)
    torch.save(tensors | {"linear.sv0": torch.tensor([1.3])}, tmp_path / "G_ema.pth")
    image = one_cell(tmp_path / "G_ema.pth", 1)
    assert against_its_authors(image, "original", "brock-trained-128") <= 1


@pytest.mark.parametrize("name", WHOLE)
def test_each_hack(original, name):
    original(width=4).check_hack(name)


@pytest.mark.parametrize("name", TILED)
def test_tiling_is_invisible(original, name):
    original(width=4).check_tiling(name)


@pytest.mark.parametrize("name", CANVASES)
def test_awkward_canvases(original, name):
    original(width=4).check_canvas(name)


@pytest.mark.parametrize("name", OUTPUTS)
def test_output_size(original, name):
    original(width=4).check_output(name, side=128, grows_at=0)


def test_windows_are_in_cells_where_attention_is_at_128(original):
    hacks = {-1: [{"upscale": {"by": [0.5, 0.25]}}, {"pack": {}}]}
    assert (
        original(256).difference({"grid": PAIR, "hacks": hacks, "attention": {"window": 0.4}}) <= 1
    )


def test_heavy_convolutions_agree(original, monkeypatch):
    monkeypatch.setattr(convolution, "_HEAVY", 0)
    original(width=5).check_canvas("odd, wrapped")


@pytest.mark.parametrize("truncation", [0.005, 0.14, 0.513, 0.995])
def test_statistics_are_interpolated_linearly(original, truncation):
    assert original().difference({"grid": [[979]], "truncation": truncation}) <= 1


@pytest.mark.parametrize("layout", ["brock", "ganalyze"])
def test_a_truncation_without_statistics_is_refused(original, layout):
    with pytest.raises(RecipeError, match=r"truncation 1 only(.|\n)*Write truncation: 1"):
        one_cell(original(128, layout).path, 0.5)


@pytest.mark.parametrize("size", SHAPES)
def test_the_catalog_has_the_published_layouts(original, size):
    published = registry.named_model(f"biggan-{size}")
    narrow = model.find_model("model", Inputs(original(size).path.parent)).architecture
    widened = tuple(12 * channels for channels in narrow.channels)
    assert published.architecture == narrow.model_copy(update={"channels": widened})
    assert published.address().endswith(f"/releases/download/v0.0.0/biggan{size}-release.pt")
    expected = latent({"seed": 4, "truncation": 0.3}, {128: 120, 256: 140, 512: 128}[size])
    assert ClassCell((), 4, 0.3).z(narrow.latent_length) == pytest.approx(
        expected[0].numpy(), abs=1e-6
    )


def test_a_named_model_is_planned_without_torch():
    code = (
        "import sys; from ganrecipe.loading.work import Work\n"
        "Work.open({'model': 'biggan-256', 'grid': [[1, 2]], 'hacks': {4: ['pack']}}).plan()\n"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda t: t.pop("gblock_2.conv1.weight_v"), "lacks gblock_2.conv1.weight_v"),
        (lambda t: t.pop("gblock.conv0.weight_orig"), "lacks gblock.conv0.weight_orig"),
        (lambda t: t.update({"linear.weight": torch.ones(10, 128)}), r"not \[1000, 128\]"),
        (lambda t: t.update({"gblock.conv0.weight_orig": torch.ones(0, 0)}), "impossible layout"),
    ],
)
def test_keys_and_shapes_are_checked(original, tmp_path, change, words):
    tensors = torch.load(original().path)
    change(tensors)
    torch.save(tensors, tmp_path / "changed.pt")
    with pytest.raises(GanrecipeError, match=words):
        one_cell(tmp_path / "changed.pt", 1)
