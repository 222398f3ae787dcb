"""Training, on a tiny generator and with tiny random networks in place of the frozen ones."""

import itertools
import json
import shutil
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from filelock import FileLock
from PIL import Image
from pytorch_pretrained_biggan import BigGAN, BigGANConfig
from safetensors.torch import load_file
from scipy.stats import ortho_group

import ganrecipe
from ganrecipe.cli import commands
from ganrecipe.fitting.photographs import read_photograph
from ganrecipe.kernels.backend import Backend
from ganrecipe.models.biggan.cells import truncated_latent
from ganrecipe.training import folder, loop, networks, pictures, settings, start, trainer
from ganrecipe.training.codes import latent_codes
from ganrecipe.training.generator import Generator
from ganrecipe.training.measures import Described, Measures, kernel_distance
from tests.helpers.fake_gpu import fake_gpu
from tests.helpers.standins_stylegan2 import make_stylegan2
from tests.reference import difference

SIDE = 32
TINY = settings.SMALL._replace(
    blank=settings.structure(4, [16, 8, 4, 2, 1], "2212", attention=2),
    batch=4,
    rate=3e-3,
    width=16,
    dino_layers=(1,),
    samples=8,
)
COLOURS = {"red things": (200, 40, 30), "Blåbær": (30, 40, 200)}


def tiny_networks():
    from transformers import Dinov2Config, Dinov2Model, ResNetConfig, ResNetModel

    with torch.random.fork_rng():
        torch.manual_seed(0)
        resnet = ResNetConfig(
            layer_type="basic", embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4
        )
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
        return ResNetModel(resnet), Dinov2Model(Dinov2Config(**sizes, image_size=28))


@pytest.fixture(scope="module", autouse=True)
def tiny():
    """The clock follows the steps, so that a minute is ten steps or reports on any machine."""
    clock = [0.0]

    def timed(function):
        def step(*arguments):
            clock[0] += 6
            return function(*arguments)

        return step

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(networks, "load_networks", tiny_networks)
        patch.setattr(settings.DeviceSettings, "suiting", lambda backend: TINY)
        patch.setattr("ganrecipe.training.run.SMALL", TINY)
        for module in "training.loop", "training.preparing", "cli.train":
            patch.setattr(f"ganrecipe.{module}.monotonic", lambda: clock[0])
        for name in "step", "sketch", "settle":
            patch.setattr(trainer.Trainer, name, timed(getattr(trainer.Trainer, name)))
        yield


def paint(path, colour, seed, size=(48, 40)):
    path.parent.mkdir(parents=True, exist_ok=True)
    blotches = np.random.default_rng(seed).integers(-30, 30, (3, 3, 3)) + colour
    Image.fromarray(blotches.astype(np.uint8)).resize(size).save(path)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny):
    """A folder with `pictures`, and the `model` that half a minute from scratch makes of them."""
    home = tmp_path_factory.mktemp("trained")
    for (name, colour), n in itertools.product(COLOURS.items(), range(8)):
        paint(home / "pictures" / name / f"{n}.{['png', 'jpg', 'webp'][n % 3]}", colour, n)
    line = ["train", f"{home}/pictures", "-o", f"{home}/model", "--scratch", "--minutes", "0.4"]
    CliRunner().invoke(commands, line, catch_exceptions=False)
    return home


@pytest.fixture
def studio(trained, here):
    shutil.copytree(trained, here, dirs_exist_ok=True)


def blank_trainer(pixels, backend):
    torch.manual_seed(0)
    snapshot = start.from_scratch(TINY.blank)
    snapshot = snapshot.with_classes(["a", "b"], snapshot.embedding[:2])
    frozen = networks.Networks(SIDE, TINY.dino_layers)
    features = frozen.describe(trainer.as_pictures(pixels))
    parts = pixels, torch.eye(2), features, torch.zeros(2, 2, 64), torch.eye(64)
    examples = trainer.Examples(*(part.to(backend.device) for part in parts))
    return snapshot, examples, frozen.to(backend.device), TINY, backend


def two_colours():
    return torch.tensor([*COLOURS.values()]).byte()[:, None, None].repeat(1, SIDE, SIDE, 1)


@pytest.mark.parametrize("kind", ["sketch", "step"])
def test_the_loss_falls_and_unwritten_channels_stay_so(kind):
    each = trainer.Trainer(*blank_trainer(two_colours(), Backend.choose("cpu")))
    each.rate.fill_(0.01)
    with torch.enable_grad():
        losses = [getattr(each, kind)().item() for _ in range(7)]
    assert np.mean(losses[-3:]) < 0.8 * np.mean(losses[:3])
    stem = each.generator.tensors()["stem.weight"].view(16, 64, -1)
    assert not stem[:, :4].any() and stem[:, 4:].any(2).all()


def test_a_step_neither_waits_for_a_gpu_nor_copies_to_it(monkeypatch):
    monkeypatch.setattr(trainer.Examples, "deck", lambda _: torch.arange(9, device="meta"))
    monkeypatch.setattr(torch.optim, "Adam", mock.Mock())  # which on a card is torch's fused one
    meta = Backend(torch.device("meta"), torch.float32, 1 << 26, is_gpu=True)
    each = trainer.Trainer(*blank_trainer(two_colours(), meta))
    with fake_gpu() as gpu, torch.enable_grad():
        each.step()
    assert gpu.counts["operations"] > 500
    assert gpu.counts["waits"] == gpu.counts["uploads"] == gpu.largest_on_host == 0


@pytest.mark.parametrize("name", ["model", "vista-128"])
def test_training_and_the_renderer_draw_what_the_original_package_does(studio, name):
    snapshot = start.from_model(name)[1]
    snapshot = snapshot.with_classes(["a", "b"], snapshot.embedding[-2:])
    generator = Generator(*snapshot, Backend.choose("cpu")).eval()
    folder.ModelFolder(Path("copy")).write_model(snapshot._replace(tensors=generator.tensors()))
    package = BigGAN(BigGANConfig.from_json_file("copy/config.json")).eval()
    package.load_state_dict(load_file("copy/model.safetensors"))
    given = torch.tensor(truncated_latent(3, 1, 64))[None], torch.eye(2)[1:]

    def pixels(pictures):
        return ((pictures[0].permute(1, 2, 0) + 1) * 128).clamp(0, 255).byte().numpy()

    wanted = pixels(package(*given, 1))
    recipe = {"model": "copy", "truncation": 1, "grid": [[{"class": "b", "seed": 3}]]}
    assert wanted.std() > 10
    assert difference(np.asarray(ganrecipe.render(recipe)), wanted) <= 1
    assert difference(pixels(generator(*given).tanh()), wanted) <= 2


def test_a_model_is_trained_further_and_bent_under_its_folders_names(studio, cli):
    status, _, message = cli("train", "pictures", "-o", "next", "--from", "model", "--minutes", 1.2)
    assert status == 0 and "pictures a second" in message and "distance" in message
    recipe = {"model": "next", "grid": [["red things", "blåbær"]], "hacks": {1: ["pack"]}}
    left, right = (half.mean((0, 1)) for half in np.hsplit(np.asarray(ganrecipe.render(recipe)), 2))
    assert left[0] > left[2] and right[2] > right[0]
    card = Path("next/README.md").read_text("utf-8")
    assert all(words in card for words in ("from model", "16 pictures", "| Blåbær | 8 |", "GAN"))


def test_it_resumes_after_a_kill_and_then_is_finished(studio, cli, monkeypatch):
    line = "train", "pictures", "-o", "model", "--minutes", 0.8
    before, write = Path("model/training.pt").read_bytes(), torch.save
    height = Image.open("model/samples.png").height

    def killed(state, file):
        file.write(b"half of it")
        raise KeyboardInterrupt

    monkeypatch.setattr(torch, "save", killed)
    assert cli(*line)[0] == 1 and Path("model/training.pt").read_bytes() == before
    monkeypatch.setattr(torch, "save", write)
    Path("pictures/Blåbær/0.png").rename("pictures/Blåbær/renamed.png")
    assert "Resuming model at step 1, after 24.0 s" in cli(*line)[2]
    state = torch.load("model/training.pt")
    assert state["history"]["steps"] == state["trainer"]["moments"][1][0]["step"] == 3
    assert Image.open("model/samples.png").height > height
    assert "is finished" in cli(*line)[2]


@pytest.mark.parametrize("fault", ["overflows", "gets worse"])
def test_the_last_good_model_is_kept(studio, cli, monkeypatch, fault):
    before = Path("model/model.safetensors").read_bytes()
    if fault == "overflows":
        monkeypatch.setattr(loop, "_COOLEST", 1)
        monkeypatch.setattr(trainer, "_LAYOUT", float("nan"))
    else:
        monkeypatch.setattr(Measures, "of", lambda *_: Measures(1e9, 0, 1))
    status, _, message = cli("train", "pictures", "-o", "model", "--minutes", 0.5)
    assert (status, "overflowed" in message) == ((1, True) if fault == "overflows" else (0, False))
    assert Path("model/model.safetensors").read_bytes() == before
    weights = torch.load("model/training.pt")["trainer"]["weights"].values()
    assert all(weight.isfinite().all() for weight in weights)


def test_pictures_are_read_as_they_come_and_the_rest_are_listed(here, capsys):
    for n in range(10):
        paint(here / "phone" / f"{n}.JPG", (120, 120, 120), n, size=(5 + 30 * n, 60))
    upright = Image.open("phone/2.JPG")
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save("phone/turned.png", exif=exif)
    shutil.copy(Path(__file__).parent / "data" / "turned.heic", "phone/heic.jpg")
    Image.new("F", (9, 9), 0.2).save("phone/grey.tif")
    paint(here / "phone" / "trip" / "day 1" / "a.bmp", (90, 90, 90), 0)
    paint(here / "phone" / "model" / "samples.png", (60, 60, 60), 0)
    Path("phone/cut.jpg").write_bytes(Path("phone/9.JPG").read_bytes()[:-99])
    for name in ("notes.txt", "empty.png", ".DS_Store"):
        Path("phone", name).write_text("" if "empty" in name else "words")
    Path("phone/trip/circle").symlink_to(here / "phone")

    paths = pictures.list_files(Path("phone"), Path("phone/model"))
    found = pictures.read_pictures(Path("phone"), paths, SIDE)
    assert found.counts == {"phone": 12, "trip": 1} and found.labels[: found.held].tolist() == [
        0,
        0,
    ]
    assert (read_photograph(Path("phone/grey.tif")).numpy() == 51).all()
    listed = capsys.readouterr().err.splitlines()
    assert [Path(line.split()[1]).stem for line in listed] == ["cut", "empty", "notes", "turned"]
    assert "same picture as phone/2.JPG" in listed[-1]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("nowhere -o new", "no folder nowhere"),
        ("pictures/Blåbær -o new", "at least 10 pictures"),
        ("pictures -o new --minutes nan", "above 0"),
        ("pictures -o new --scratch --from model", "either"),
        ("pictures -o new --from pocket", "was computed"),
        ("pictures -o new --from faces.pkl", "Only a BigGAN-deep"),
        ("pictures -o new --from vitsa-128", "Did you mean 'vista-128'"),
        ("pictures -o pictures", "is not empty"),
        ("pictures -o pictures/Blåbær", "is not empty"),
        ("pictures -o faces.pkl", "is a file"),
        ("pictures -o model --from vista-128", "from scratch"),
        (". -o model", "other pictures"),
    ],
)
def test_a_wrong_request_is_refused_and_changes_nothing(studio, here, cli, line, words):
    if "faces" in line:
        make_stylegan2(here / "faces.pkl", size=16, base=64, widest=8)

    def contents():
        return {path: path.is_dir() or path.read_bytes() for path in here.rglob("[!.]*")}

    before = contents()
    status, _, message = cli("train", *line.split())
    assert (status, words in message) == (2, True), message
    assert contents() == before


def test_it_says_what_stands_in_the_way(studio, cli, monkeypatch):
    line = "train", "pictures", "-o", "model"
    with FileLock("model/.lock"):
        assert "being trained already" in cli(*line)[2]
    Path("model/training.pt").write_text(json.dumps({"form": 1}))
    assert "--from model" in cli(*line)[2]
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "'train' extra" in cli(*line)[2]


def test_the_distance_is_kid_as_its_paper_defines_it():
    x, y = np.random.default_rng(0).normal(size=(2, 6, 5)) + np.array([0, 1])[:, None, None]

    def mean_kernel(pairs):
        return np.mean([(a @ b / 5 + 1) ** 3 for a, b in pairs])

    within = sum(mean_kernel(itertools.permutations(rows, 2)) for rows in (x, y))
    wanted = within - 2 * mean_kernel(itertools.product(x, y))
    assert kernel_distance(torch.tensor(x), torch.tensor(y)) == pytest.approx(wanted)


def test_a_collapse_and_a_copy_are_seen():
    real, fresh = torch.randn(2, 100, 32, generator=torch.Generator().manual_seed(0))
    good, collapsed, copied = (Measures.of(x, real, 20) for x in (fresh, fresh[[0] * 9], real[20:]))
    assert good == pytest.approx((0, 1, 1), abs=0.1)
    assert collapsed.variety == 0 and collapsed.distance > 1
    assert copied.novelty < 0.01 and copied.variety == pytest.approx(1)


def test_codes_are_the_latents_from_which_the_old_model_drew_such_pictures():
    torch.manual_seed(0)
    effects = torch.tensor(ortho_group.rvs(16, random_state=0)).float()

    def drawn(latents):
        parts = latents @ effects
        layouts = parts[:, :8, None, None].expand(-1, -1, 1, 2)
        return Described(layouts, parts[:, 8:14])

    true, others = torch.randn(2, 2000, 16)
    codes, noise = latent_codes(drawn(true), torch.ones(2000, 1), drawn(others), others)
    assert torch.cosine_similarity(codes[0], true).mean() > 0.9
    latents = codes[0] + torch.randn(2000, 16) @ noise
    assert torch.allclose(latents.T.cov(), torch.eye(16), atol=0.1)
