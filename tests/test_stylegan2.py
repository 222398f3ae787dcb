"""StyleGAN2, in its three layouts."""

import functools
import pickle

import numpy as np
import pytest
import torch
from PIL import Image

import ganrecipe
from ganrecipe import GanrecipeError, RecipeError
from ganrecipe.kernels import onednn
from ganrecipe.kernels.backend import Backend
from tests.helpers.examples import EXAMPLES, PAIR
from tests.helpers.families import CANVASES, OUTPUTS, Standin, against_its_authors
from tests.helpers.standins_stylegan2 import WRITERS, make_stylegan2, rosinality_keys
from tests.reference import difference

CELL = {"grid": [[85]], "truncation": 0.7}


@pytest.fixture(scope="module")
def stylegan2(tmp_path_factory):
    @functools.cache
    def make(layout="nvlabs.pkl", clamp=None, **more):
        path = tmp_path_factory.mktemp("stylegan2") / "model"
        net = make_stylegan2(path, 64, 512, layout, 32, clamp, **more)
        return Standin(path, net, has_classes="classes" in more)

    return make


@pytest.fixture
def draw_with(tmp_path):
    def draw(tensors):
        torch.save(tensors, tmp_path / "changed.pt")
        return ganrecipe.render(CELL, tmp_path / "changed.pt")

    return draw


@pytest.mark.parametrize("layout", WRITERS)
def test_each_layout_draws_what_its_authors_code_does(stylegan2, layout):
    image = ganrecipe.render(CELL, stylegan2(layout).path)
    assert against_its_authors(image, "stylegan2", layout.split(".")[0].rstrip("5")) <= 1


@pytest.mark.parametrize("layout", ["nvlabs.pkl", "nvlabs.safetensors", "tensorflow.pkl"])
def test_the_clamp_is_read_from_the_file(stylegan2, layout):
    standin = stylegan2(layout, 1.5)
    image = ganrecipe.render(CELL, standin.path)
    assert against_its_authors(image, "stylegan2", f"{layout.split('.')[0]}-clamped") <= 1
    assert standin.difference({"grid": PAIR, "hacks": {2: [{"multiply": {"by": 9}}]}}) <= 1


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_hack(stylegan2, name):
    stylegan2().check_hack(name)


@pytest.mark.parametrize("name", EXAMPLES)
def test_tiling_is_invisible(stylegan2, name):
    stylegan2().check_tiling(name)


@pytest.mark.parametrize("name", CANVASES)
def test_awkward_canvases(stylegan2, name):
    stylegan2().check_canvas(name)


@pytest.mark.parametrize("name", OUTPUTS)
def test_output_size(stylegan2, name):
    stylegan2().check_output(name, side=64, grows_at=1)


def test_the_portable_convolutions_agree(stylegan2, monkeypatch):
    monkeypatch.setattr(onednn, "suits", lambda weight: False)
    stylegan2(clamp=256).check_canvas("packed first")


@pytest.mark.skipif(Backend.choose(is_draft=True).dtype == torch.float32, reason="needs bfloat16")
def test_a_draft_is_close(stylegan2):
    recipe = {"grid": [[1, 2]], "hacks": {1: ["pack"]}}
    draft, exact = (ganrecipe.render(recipe, stylegan2().path, draft=d) for d in (True, False))
    assert 0 < np.abs(np.asarray(draft, float) - exact).mean() < 3


def test_a_class_is_refused(stylegan2):
    with pytest.raises(RecipeError, match="has no classes"):
        ganrecipe.render({"grid": [["valley"]]}, stylegan2().path)


@pytest.mark.parametrize("clamp", [None, 256])
def test_overflow_is_reported(stylegan2, clamp):
    recipe = {"grid": [[1]], "hacks": {4: [{"multiply": 1e30}] * 2}}
    with pytest.raises(GanrecipeError, match="infinite or NaN in multiply at layer 4"):
        ganrecipe.render(recipe, stylegan2(clamp=clamp).path)


def test_a_missing_mean_is_estimated(stylegan2, draw_with):
    net = stylegan2().net
    mean = torch.cat([net.w({"seed": seed, "truncation": 1}) for seed in range(600)]).mean(0)
    tensors = {"g_ema": rosinality_keys(net.weights)}
    assert difference(draw_with(tensors), draw_with(tensors | {"latent_avg": mean})) <= 16


def test_missing_noise_is_drawn_the_same_each_time(stylegan2, draw_with):
    weights = stylegan2().net.weights
    quiet = {key: tensor for key, tensor in weights.items() if "noise_const" not in key}
    assert draw_with(quiet) == draw_with(quiet) != draw_with(weights)


def test_a_grey_model_draws_grey(stylegan2, draw_with):
    weights = stylegan2().net.weights
    red = {k: v[:1] for k, v in weights.items() if k.endswith(("torgb.weight", "torgb.bias"))}
    assert difference(draw_with(weights | red), draw_with(weights).split()[0].convert("RGB")) <= 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"mapping.embed_proj.weight": torch.ones(3)}, "is a StyleGAN-XL"),
        ({"synthesis.feat_8.0.weight": torch.ones(3)}, "is a FastGAN"),
        ({"synthesis.b8.skip.weight": torch.ones(32, 32, 1, 1)}, "resnet"),
        ({"synthesis.b8.resample_filter": torch.ones(4, 4)}, "resampling filter"),
        ({"synthesis.b4.conv1.activation": "relu"}, "activation = 'relu'"),
        ({"resample_kernel": [1, 2, 2, 1]}, r"resample_kernel = \(1, 2, 2, 1\)"),
        ({"resample_kernel": None}, "resample_kernel = None"),
        ({"synthesis.b8.conv0.use_noise": False}, "use_noise = False"),
        ({"mapping.fc3.activation": "relu"}, "activation = 'relu'"),
        ({"architecture": "orig"}, "architecture = 'orig'"),
        ({"conv_clamp": -1}, "impossible layout: clamp"),
        ({"synthesis.b8.torgb.weight": None}, "lacks synthesis.b8.torgb.weight"),
        ({"synthesis.b8.conv0.noise_const": torch.ones(4, 16)}, r"not \[8, 8\]"),
        ({"synthesis.b4.conv1.bias": None}, "lacks synthesis.b4.conv1.bias"),
    ],
)
def test_what_cannot_be_drawn_is_refused(stylegan2, draw_with, change, words):
    with pytest.raises(GanrecipeError, match=words):
        draw_with(stylegan2().net.weights | change)


def test_a_model_that_does_not_normalise_its_latents(stylegan2, draw_with):
    """That is the usual model with its first layer scaled by this one latent's length."""
    weights = stylegan2().net.weights
    z = np.random.RandomState(85).randn(weights["mapping.fc0.weight"].shape[1])
    scaled = {"mapping.fc0.weight": weights["mapping.fc0.weight"] * float(np.sqrt(np.mean(z**2)))}
    unnormalised = draw_with(weights | {"normalize_latents": False})
    assert difference(unnormalised, draw_with(weights | scaled)) <= 1
    assert unnormalised != draw_with(weights)


def test_a_truncation_cutoff_is_honoured(stylegan2, draw_with):
    weights, path = stylegan2().net.weights, stylegan2().path
    never, always, some = (draw_with(weights | {"truncation_cutoff": n}) for n in (0, 10, 9))
    assert difference(never, ganrecipe.render(CELL | {"truncation": 1}, path)) <= 1
    assert always == draw_with(weights) != some


@pytest.mark.parametrize("layout", ["nvlabs.pkl", "tensorflow.pkl"])
def test_classes_and_alpha_are_as_their_authors_code_draws_them(stylegan2, layout):
    standin, cell = (
        stylegan2(layout, classes=10, colours=4),
        {"class": {3: 0.6, 7: 0.4}, "seed": 85},
    )
    image = ganrecipe.render({"grid": [[cell]], "truncation": -1.2}, standin.path)
    assert against_its_authors(image, "stylegan2", "conditional-rgba") <= 1
    other = {"class": {1: 1}, "truncation": 0}
    assert standin.difference({"grid": [[cell, other]], "hacks": {1: [{"fuse": {}}]}}) <= 1


@pytest.mark.parametrize(("cell", "words"), [(1, "needs a class"), ({"class": 10}, "from 0 to 9")])
def test_a_conditional_model_needs_one_of_its_classes(stylegan2, cell, words):
    with pytest.raises(RecipeError, match=words):
        ganrecipe.render({"grid": [[cell]]}, stylegan2(classes=10, colours=4).path)


@pytest.mark.parametrize("name", ["p.png", "p.webp", "p.tif", "p.jpg"])
def test_alpha_reaches_the_files_that_can_hold_it(stylegan2, here, name):
    recipe, path = CELL | {"output": {"quality": 100}}, stylegan2(colours=4).path
    drawn = ganrecipe.render(recipe, path)
    ganrecipe.save(recipe, name, path)
    if name == "p.jpg":
        on_white = Image.alpha_composite(Image.new("RGBA", drawn.size, "white"), drawn)
        assert np.abs(np.asarray(on_white, int)[..., :3] - Image.open(name)).mean() < 2
    else:
        assert difference(Image.open(name).getchannel("A"), drawn.getchannel("A")) == 0
    assert ganrecipe.render(name, path) == drawn


def test_alpha_is_laid_over_white_elsewhere(stylegan2, cli, write):
    recipe = write("r.yaml", CELL | {"model": str(stylegan2(colours=4).path)})
    assert cli("sweep", recipe, "seed=1,2")[0] == cli("verify", recipe, "--update")[0] == 0
    assert cli("render", recipe, "--set", "animation.frames=2")[0] == 0


@pytest.mark.parametrize("layout", ["nvlabs.pkl", "tensorflow.pkl", "rosinality.pt"])
@pytest.mark.parametrize("first", [(6, 4), (3, 5)])
def test_a_model_that_is_not_square(stylegan2, layout, first):
    standin = stylegan2(layout, first=first)
    assert ganrecipe.render(CELL, standin.path).size == (16 * first[1], 16 * first[0])
    hacks = {1: [{"pack": {}}, {"rotate": {"angle": 20}}], 3: [{"dilate": {"radius": 0.03}}]}
    assert standin.difference({"grid": [[1, 2], [3, 4]], "hacks": hacks}) <= 1


@pytest.mark.parametrize("prefix", ["module.", "decoder.", "module.decoder."])
def test_keys_under_a_wrapper(stylegan2, draw_with, prefix):
    weights = stylegan2().net.weights
    tensors = {prefix + key: tensor for key, tensor in rosinality_keys(weights).items()}
    tensors |= {"encoder.body.weight": torch.ones(3)} if "decoder" in prefix else {}
    wrapped = {"state_dict": tensors, "latent_avg": weights["mapping.w_avg"].repeat(10, 1)}
    assert draw_with(wrapped) == draw_with(weights)


class Critic(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = torch.nn.utils.spectral_norm(torch.nn.Conv2d(2, 2, 1))
        self.hook, self.circle = self.conv.extra_repr, {"self": self}
        self.bound = functools.partial(torch.nn.functional.relu, inplace=True)


def test_a_discriminator_of_any_class_is_passed_over(stylegan2, draw_with, tmp_path):
    weights = stylegan2().net.weights
    (tmp_path / "snapshot.pkl").write_bytes(pickle.dumps({"D": Critic(), "G_ema": weights}))
    assert ganrecipe.render(CELL, tmp_path / "snapshot.pkl") == draw_with(weights)
