"""Saved latents, directions and ranges of seeds."""

import numpy as np
import pytest
import torch
from PIL import Image
from pytorch_pretrained_biggan.model import GenBlock

import ganrecipe
from ganrecipe import RecipeError
from tests import reference
from tests.helpers.examples import load_plan
from tests.helpers.standins_stylegan2 import make_stylegan2
from tests.reference import difference

ROWS, WIDTH = 8, 32


@pytest.fixture(scope="module")
def styled(tmp_path_factory):
    path = tmp_path_factory.mktemp("latents") / "model.pkl"
    return path, make_stylegan2(path, 32, 512, widest=WIDTH)


@pytest.fixture
def draw(styled, here):
    return lambda cell, **more: ganrecipe.render({"grid": [[cell]]} | more, styled[0])


@pytest.fixture
def expected(styled):
    return lambda w: reference.draw(styled[1], {"grid": [[{"w": w.expand(ROWS, -1)}]]})


@pytest.fixture
def w(styled):
    """A different w in every row, which float16 holds exactly."""
    rows = [styled[1].w({"seed": seed, "truncation": 0.8}) for seed in range(ROWS)]
    return torch.cat(rows).half().float()


SAVED = {
    "projected_w.npz": (lambda f, w: np.savez(f, w=w[None]), {}),
    "rows.npy": (lambda f, w: np.save(f, w.half()), {}),
    "swapped.npy": (lambda f, w: np.save(f, np.asfortranarray(w.numpy().astype(">f8"))), {}),
    "many.npy": (lambda f, w: np.save(f, torch.stack([0 * w, w, -w])), {"index": 1}),
    "tensor.pt": (lambda f, w: torch.save(w[None], f), {}),
    "projector.pt": (
        lambda f, w: torch.save(
            {n: {"img": w, "latent": w * (n == "b.png"), "noise": [w]} for n in ("a.png", "b.png")},
            f,
        ),
        {"index": 1},
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_kind_of_saved_latent(draw, expected, w, name):
    save, keys = SAVED[name]
    save(name, w)
    assert difference(draw({"latent": name} | keys), expected(w)) <= 1


def test_one_row_may_be_a_z_or_a_w(draw, expected, w, styled):
    np.save("z.npy", np.random.RandomState(5).randn(WIDTH))
    np.save("w.npy", w[0])
    assert draw({"latent": "z.npy", "space": "z"}) == draw(5)
    assert difference(draw({"latent": "w.npy", "space": "w"}), expected(w[0])) <= 1
    halfway = styled[1].weights["mapping.w_avg"].lerp(w[0], 0.5)
    assert (
        difference(draw({"latent": "w.npy", "space": "w", "truncation": 0.5}), expected(halfway))
        <= 1
    )


@pytest.mark.parametrize(
    ("array", "keys", "words"),
    [
        (np.ones(WIDTH), {}, "could be a z or a w"),
        (np.ones((14, WIDTH)), {}, "has 14 layers, and model.pkl has 8"),
        (np.ones((ROWS, 512)), {}, "rows of 512 numbers"),
        (np.ones((3, ROWS, WIDTH)), {}, "holds 3 latents"),
        (np.ones((3, ROWS, WIDTH)), {"index": 3}, "from 0 to 2"),
        (np.full((ROWS, WIDTH), np.nan), {}, "finite"),
        (np.array([{"a": 1}]), {}, "not a saved latent"),
        (np.ones((ROWS, WIDTH)), {"seed": 1}, "place of a seed"),
        (np.ones((ROWS, WIDTH)), {"move": {"pc32": 1}}, "pc0 to pc31"),
        (np.ones((ROWS, WIDTH)), {"move": {"smile.npy": 1}}, "no file"),
        (np.ones((ROWS, WIDTH)), {"move": {"pc1": 1}, "layers": "0..8"}, "from 0 to 7"),
    ],
)
def test_what_does_not_fit_is_explained(draw, array, keys, words):
    np.save("a.npy", array)
    with pytest.raises(RecipeError, match=words):
        draw({"latent": "a.npy"} | keys)


def test_moves_add_up_in_their_rows(draw, expected, w, styled):
    np.save("one.npy", w[:1])
    np.save("all.npy", w)
    moved = styled[1].w({"seed": 1, "truncation": 0.5}).repeat(ROWS, 1)
    moved[2:5] += 0.5 * w[0]
    moved[7] -= w[7]
    moves = {"one.npy": 0.5, "all.npy": {"by": -1, "layers": 7}}
    assert difference(draw({"seed": 1, "move": moves, "layers": "2..4"}), expected(moved)) <= 1


def test_principal_directions_are_those_of_the_mapping(draw, expected, styled):
    z = np.random.RandomState(0).randn(4096, WIDTH).astype(np.float32)
    x = torch.tensor(z) / torch.tensor(z).square().mean(1, keepdim=True).sqrt()
    for index in range(8):
        x = styled[1].mapping_layer(x, f"mapping.fc{index}")
    _, lengths, axes = np.linalg.svd((x - x.mean(0)).double().numpy(), full_matrices=False)
    step = axes[3] * np.sign(axes[3, np.abs(axes[3]).argmax()]) * lengths[3] / 4095**0.5
    moved = styled[1].w({"seed": 1, "truncation": 0.5}) + 2 * torch.tensor(step).float()
    assert difference(draw({"seed": 1, "move": {"pc3": 2}}), expected(moved)) <= 1


def test_biggans_directions_stretch_its_first_map_most(deep, here):
    folder, model = deep()
    axis = np.linalg.svd(
        model.generator.gen_z.weight[:, :128].double().numpy(), full_matrices=False
    )[2][1]
    np.save("d.npy", 0.8796 * axis * np.sign(axis[np.abs(axis).argmax()]))
    named, saved, plain = (
        ganrecipe.render({"grid": [[{"class": 5, "move": {name: by}}]]}, folder)
        for name, by in [("pc1", 3), ("d.npy", 3), ("pc1", 0)]
    )
    assert difference(named, saved) <= 1 < difference(named, plain)


def test_a_latent_and_classes_for_each_layer_of_biggan(deep, here):
    (folder, model), rng = deep(), torch.Generator().manual_seed(0)
    normu, logits = torch.randn(11, 128, generator=rng), torch.randn(11, 1000, generator=rng) - 7
    torch.save(
        {"model.normu": normu / 2, "model.cls": logits, "model.thresh_lat": torch.tensor(1)}, "s.pt"
    )
    rows, net = (
        iter(torch.cat([normu / 2, model.embeddings(logits.sigmoid())], 1).split(1)),
        model.generator,
    )
    z = net.gen_z(next(rows)).view(1, 4, 4, -1).permute(0, 3, 1, 2).contiguous()
    for layer in net.layers:
        z = layer(z, next(rows), 1) if isinstance(layer, GenBlock) else layer(z)
    colours = net.conv_to_rgb(net.bn(z, 1).relu())[:, :3].tanh()
    assert difference(ganrecipe.render({"grid": [[{"latent": "s.pt"}]]}, folder), colours) <= 1


def test_they_travel_and_take_keyframes(draw, expected, w, styled):
    np.save("w.npy", w)
    travelling = {"through": [{"latent": "w.npy"}, 4], "at": 0.25, "ease": "linear"}
    between = w.lerp(styled[1].w({"seed": 4, "truncation": 0.5}), 0.25)
    assert difference(draw(travelling), expected(between)) <= 1
    film = {"grid": [[{"move": {"w.npy": {"keys": [0, 2]}}}]], "animation": {"frames": 3}}
    stops = {"through": [{"move": {"w.npy": 0}}, {"move": {"w.npy": 2}}], "at": 0.5}
    for image in ganrecipe.render(film, styled[0], frame=1), draw(stops):
        assert difference(image, draw({"move": {"w.npy": 1}})) <= 1


@pytest.mark.parametrize("name", ["p.png", "p.mp4"])
def test_they_are_carried_without_their_folders(cli, write, here, styled, w, name):
    (here / "private").mkdir()
    np.save("private/many.npy", torch.stack([w, -w]))
    np.save("private/smile.npy", w[0])
    moves = {"smile.npy": 0.3, str(here / "private/smile.npy"): {"by": 0.2, "layers": 1}, "pc0": 1}
    write("private/_base.yaml", {"grid": [[{"latent": "many.npy", "index": 1, "move": moves}] * 2]})
    film = {"animation": {"frames": 2}} if name == "p.mp4" else {}
    write("r.yaml", {"extends": "private/_base.yaml", "model": str(styled[0])} | film)
    drawn = ganrecipe.render("r.yaml", set=["grid.0.1.move.pc0=2"])
    assert cli("render", "r.yaml", "-o", name, "--set", "grid.0.1.move.pc0=2")[0] == 0
    for file in here.glob("private/*"):
        file.unlink()
    text = cli("extract", name)[1]
    assert "private" not in text and cli("extract", name, "-o", "out/again.yaml")[0] == 0
    for recipe in name, write("printed.yaml", text), "out/again.yaml":
        assert ganrecipe.render(recipe, styled[0]) == drawn


def test_a_direction_can_be_set_by_its_files_name(styled, here, w, draw):
    np.save("smile.npy", w[0])
    changed = ganrecipe.render({"grid": [[1]]}, styled[0], set=["grid.0.0.move.smile.npy=2"])
    assert changed == draw({"seed": 1, "move": {"smile.npy": 2}})


def test_ranges_of_seeds(styled, write):
    short = write("r.yaml", "grid:\n  - [1..3, 9]\n  - 13..10\n  - [{seed: 5..8, truncation: 2}]")
    long = [[1, 2, 3, 9], [13, 12, 11, 10], [{"seed": n, "truncation": 2} for n in range(5, 9)]]
    assert load_plan(short, styled[0]).key == load_plan({"grid": long}, styled[0]).key
    with pytest.raises(RecipeError, match="more than 4096 cells"):
        load_plan({"grid": [["0..4000000000"]] * 50}, styled[0])


def test_biggan_keeps_its_own_range_of_truncations():
    with pytest.raises(RecipeError, match=r"recipe truncation: 'truncation' cannot be 1\.5"):
        load_plan({"grid": [["alp"]], "truncation": 1.5})


def test_the_sheet_of_directions(cli, styled):
    assert cli("directions", styled[0], "--numbers", "2..3", "--cell", "4")[0] == 0
    moved = ganrecipe.render({"grid": [[{"seed": 4, "move": {"pc2": -3}}]]}, styled[0])
    assert difference(Image.open("out/model-directions.png").crop((14, 14, 46, 46)), moved) == 0


@pytest.mark.parametrize(("theirs", "ours"), [("scale", "zoom"), ("flip-h", "flip: x")])
def test_network_bendings_names_point_to_ours(theirs, ours):
    with pytest.raises(RecipeError, match=ours):
        load_plan({"grid": [["alp"]], "hacks": {2: [{theirs: 2}]}})
