"""The shipped pocket weights: their form, and the qualities that docs/pocket.md claims."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from pytorch_pretrained_biggan import BigGAN, BigGANConfig, truncated_noise_sample

import ganrecipe
from tools.build_pocket import classes, export, train

FOLDER = Path(ganrecipe.__file__).parent / "data" / "pocket"
CONFIG = json.loads((FOLDER / "config.json").read_text())
ALP, PROMONTORY, SEASHORE, VALLEY, TENCH, PUG = 970, 976, 978, 979, 0, 254


def draw(cell, **recipe):
    return np.asarray(ganrecipe.render({"model": "pocket", "grid": [[cell]], **recipe}), float)


@functools.cache
def picture(index, seed=1, truncation=0.5):
    return draw(index, seed=seed, truncation=truncation)


def changed(first, second):
    """The share of pixels that differ plainly."""
    return (np.abs(first - second).max(-1) > 16).mean()


def steps(image):
    """The mean step from each row to the next, plus that from each column to the next."""
    down, across = (np.abs(np.diff(image, axis=axis)) for axis in (0, 1))
    return down.mean((1, 2)) + across.mean((0, 2))


def sun_edge(image):
    """Pixels from 10% to 90% of the way across the left edge of the promontory's red sun."""
    red = (image[..., 0] > 190) & (image[..., 1] < 110)
    row = int(np.nonzero(red)[0].mean())
    column = np.nonzero(red[row])[0][0]
    green = image[row, column - 12 : column + 12, 1]
    rise = np.maximum.accumulate((green - green[0]) / (green[-1] - green[0]))
    start, end = np.interp([0.1, 0.9], rise, range(len(rise)))
    return end - start


def test_weights_are_small():
    assert (FOLDER / "weights.npz").stat().st_size < 1_000_000


@functools.cache
def official_pass():
    """Each layer's features and the output for an alp, from pytorch-pretrained-biggan."""
    model = BigGAN(BigGANConfig.from_dict(CONFIG)).eval()
    with np.load(FOLDER / "weights.npz") as arrays:
        model.load_state_dict({key: torch.tensor(array) for key, array in arrays.items()})
    features = []
    for layer in model.generator.layers:
        layer.register_forward_hook(lambda _, __, z: features.append(z[0]))
    latent = torch.tensor(truncated_noise_sample(1, truncation=0.5, seed=1))
    with torch.no_grad():
        return features, model(latent, torch.eye(1000)[[ALP]], 0.5)[0].permute(1, 2, 0)


def test_the_official_model_loads_them_and_draws_the_same():
    _, output = official_pass()
    expected = ((output + 1) * 128).clamp(0, 255).floor().numpy()
    assert np.abs(picture(ALP) - expected).max() <= 1


def test_features_are_modest_and_no_channel_drowns_the_rest():
    for z in official_pass()[0]:
        assert 1e-6 < z.abs().max() < 1e8
        assert z.square().mean((1, 2)).sqrt().max() < 6 * z.std(0).mean()


@pytest.mark.parametrize("layer", [2, 7, 10, 12, 13, 14])
def test_light_noise_keeps_the_scene(layer):
    error = draw(VALLEY, seed=1, hacks={layer: [{"noise": 0.25}]}) - picture(VALLEY)
    assert 1 < np.abs(error).mean() < 25


def test_multiplying_the_last_layer_raises_contrast_without_a_frame():
    plain, doubled = picture(VALLEY), draw(VALLEY, seed=1, hacks={14: [{"multiply": 2}]})
    assert doubled.std() > 1.2 * plain.std()
    assert np.corrcoef(plain.ravel(), doubled.ravel())[0, 1] > 0.95
    assert np.median(np.abs(doubled[0] - doubled[3])) < 16


def test_they_are_built_from_the_scenes_as_they_stand():
    untrained = train.Sharpener().weights()
    built = export.generator_state(classes.looks(), untrained)
    built["embeddings.weight"] = classes.embeddings()
    trained = ("generator.layers.14.conv", "generator.conv_to_rgb", "generator.layers.14.bn_3")
    with np.load(FOLDER / "weights.npz") as shipped:
        assert set(shipped) == set(built)
        for key, array in built.items():
            if not key.startswith(trained) and not key.endswith(("weight_u", "weight_v")):
                scale = np.abs(array).max()
                np.testing.assert_allclose(shipped[key], array, 1e-5, 1e-6 * scale, err_msg=key)
    assert export.config(classes.SCENES) == CONFIG


def test_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "SAVE_EVERY", 4)
    with torch.enable_grad():
        whole = train.train(tmp_path / "checkpoint.pt", steps=6)
        resumed = train.train(tmp_path / "checkpoint.pt", steps=6)
    assert whole.fourth.any()
    np.testing.assert_array_equal(whole.fourth, resumed.fourth)


def test_no_two_scenes_or_patterns_are_alike():
    assert len(CONFIG["scenes"]) >= 16
    small = [picture(index)[::8, ::8] for index in [*CONFIG["scenes"], TENCH, PUG]]
    assert min(changed(a, b) for i, a in enumerate(small) for b in small[:i]) > 0.5


def test_no_upsampling_blocks():
    total = sum(steps(picture(index)) for index in CONFIG["scenes"])
    assert total[15::16].mean() < 1.25 * total.mean()


def test_no_frame():
    for index in CONFIG["scenes"]:
        for turns in range(4):
            image = np.rot90(picture(index), turns)
            assert np.median(np.abs(image[0] - image[3]).max(-1)) <= 2


@pytest.mark.parametrize("by", [1, 3])
def test_edges_stay_sharp_when_upscaled(by):
    assert sun_edge(draw(PROMONTORY, seed=1, hacks={2: [{"upscale": by}]})) < 2.5


@pytest.mark.parametrize("index", [VALLEY, TENCH])
def test_seed_and_truncation_matter(index):
    low, usual = (changed(picture(index, 1, t), picture(index, 2, t)) for t in (0.05, 0.5))
    assert usual > 0.15
    assert usual > 2 * low


@pytest.mark.parametrize(
    "weights",
    [
        {ALP: 0.5, SEASHORE: 0.5},
        {ALP: 1, SEASHORE: -0.4},
        {VALLEY: -1},
        dict.fromkeys(range(0, 1000, 4), 0.04),
        dict.fromkeys(range(0, 1000, 4), -0.012),
    ],
    ids=["half and half", "subtracted", "negative", "sum 10", "sum -3"],
)
def test_mixes_are_not_blank(weights):
    image = draw({"class": weights})
    assert changed(image, np.median(image, axis=(0, 1))) > 0.15


def test_early_packing_fuses_and_late_packing_does_not():
    def step_at_seam(layer):
        image = draw(ALP, grid=[[ALP, SEASHORE]], hacks={layer: ["pack"]})
        return np.abs(image[:, 514] - image[:, 509]).mean()

    assert step_at_seam(1) < 8
    assert step_at_seam(13) > 30
