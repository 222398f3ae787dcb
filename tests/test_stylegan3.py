"""StyleGAN3, in both of its forms."""

import functools

import pytest

import ganrecipe
from tests.helpers.examples import EXAMPLES
from tests.helpers.families import CANVASES, Standin, against_its_authors
from tests.helpers.standins_stylegan3 import make_stylegan3
from tests.reference import difference

CELL = {"grid": [[85]], "truncation": 0.7}


@pytest.fixture(scope="module")
def stylegan3(tmp_path_factory):
    @functools.cache
    def make(form="t"):
        path = tmp_path_factory.mktemp("stylegan3") / "model"
        return Standin(path, make_stylegan3(path, 64, 512, 16, form == "r", depth=6), False)

    return make


@pytest.mark.parametrize("form", "tr")
def test_it_draws_what_its_authors_code_does(stylegan3, form):
    assert against_its_authors(ganrecipe.render(CELL, stylegan3(form).path), "stylegan3", form) <= 1


@pytest.mark.parametrize("form", "tr")
def test_moving_the_first_layer_is_its_authors_transform(stylegan3, form):
    hacks = {-1: [{"rotate": 20}, {"translate": [0.25, 0.1]}]}
    image = ganrecipe.render(CELL | {"hacks": hacks}, stylegan3(form).path)
    assert against_its_authors(image, "stylegan3", f"{form}-moved") <= 1


def test_a_hack_that_changes_nothing_keeps_the_margins(stylegan3):
    bent = ganrecipe.render(CELL | {"hacks": {"-1..5": [{"noise": 0}]}}, stylegan3().path)
    assert difference(bent, ganrecipe.render(CELL, stylegan3().path)) <= 1


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_hack(stylegan3, name):
    stylegan3().check_hack(name)


@pytest.mark.parametrize(("name", "form"), list(zip(list(EXAMPLES)[::3], "tr" * 5, strict=True)))
def test_tiling_is_invisible(stylegan3, name, form):
    stylegan3(form).check_tiling(name)


@pytest.mark.parametrize("name", CANVASES)
def test_awkward_canvases(stylegan3, name):
    stylegan3().check_canvas(name)
