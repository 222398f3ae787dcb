"""The first StyleGAN, in its four layouts."""

import functools

import numpy as np
import pytest

import ganrecipe
from tests.helpers.examples import EXAMPLES
from tests.helpers.families import CANVASES, OUTPUTS, Standin, against_its_authors
from tests.helpers.standins_stylegan1 import make_stylegan1
from tests.reference import difference


@pytest.fixture(scope="module")
def stylegan1(tmp_path_factory):
    @functools.cache
    def make(layout="tensorflow", size=64, **more):
        path = tmp_path_factory.mktemp("stylegan1") / "model"
        return Standin(path, make_stylegan1(path, size, 1024, layout, 32, **more), False)

    return make


@pytest.mark.parametrize(
    ("layout", "truncation", "drawn_by", "more"),
    [
        ("tensorflow", 0.7, "genforce", {}),
        ("genforce", 0.7, "genforce", {}),
        ("named-blocks", 1, "named-blocks", {}),
        ("rosinality", 1, "rosinality", {}),
        ("rosinality", 1, "rosinality-64", {"trained": 64}),
    ],
)
def test_each_layout_draws_what_its_authors_code_does(
    stylegan1, layout, truncation, drawn_by, more
):
    image = ganrecipe.render(
        {"grid": [[85]], "truncation": truncation}, stylegan1(layout, 128, **more).path
    )
    assert against_its_authors(image, "stylegan1", drawn_by) <= 1


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_hack(stylegan1, name):
    stylegan1().check_hack(name)


@pytest.mark.parametrize("name", list(EXAMPLES)[::3])
def test_tiling_is_invisible(stylegan1, name):
    stylegan1().check_tiling(name)


@pytest.mark.parametrize("name", CANVASES)
def test_awkward_canvases(stylegan1, name):
    stylegan1().check_canvas(name)


@pytest.mark.parametrize("name", OUTPUTS)
def test_output_size(stylegan1, name):
    stylegan1().check_output(name, side=64, grows_at=1)


def test_statistics_in_strips_are_those_of_the_whole(stylegan1, monkeypatch):
    whole = ganrecipe.render({"grid": [[3]]}, stylegan1().path)
    monkeypatch.setattr("ganrecipe.kernels.backend._tile_bytes", lambda device: 1 << 15)
    assert difference(ganrecipe.render({"grid": [[3]]}, stylegan1().path), whole) <= 1


def test_a_saved_w_is_not_truncated_in_some_rows_only(stylegan1, tmp_path):
    net, path = stylegan1().net, stylegan1().path
    w = net.w({"seed": 4, "truncation": 1}).repeat(10, 1)
    np.save(tmp_path / "w.npy", w)
    saved = ganrecipe.render({"grid": [[{"latent": tmp_path / "w.npy"}]]}, path)
    assert difference(saved, ganrecipe.render({"grid": [[4]], "truncation": 1}, path)) <= 1


def test_a_snapshot_between_two_sizes_is_refused(stylegan1):
    with pytest.raises(ganrecipe.GanrecipeError, match="fading in a new size"):
        ganrecipe.render({"grid": [[1]]}, stylegan1(lod=0.5).path)
