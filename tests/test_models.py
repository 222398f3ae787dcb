"""Finding, downloading and checking models."""

import hashlib
import shutil
import socket

import pytest
import torch
from pytorch_pretrained_biggan.file_utils import url_to_filename

import ganrecipe
from ganrecipe import GanrecipeError, files
from ganrecipe.identity import hash_file
from ganrecipe.inputs import Inputs
from ganrecipe.models import download, model, registry
from ganrecipe.models.biggan.deep.architecture import BigGANDeep
from tests.helpers import standins
from tests.reference import difference

RECIPE = {"grid": [["valley"]]}
NAME = "biggan-deep-128"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GANRECIPE_CACHE", str(tmp_path / "cache"))
    model._recent.clear()


@pytest.fixture
def weights(deep):
    return deep()[0] / "pytorch_model.bin"


@pytest.fixture
def publish(monkeypatch):
    """Makes the named model a narrow one, at this address."""

    def at(address, **more):
        narrow = BigGANDeep(layers=standins.LAYERS[128], channel_width=8)
        entry = registry.named_model(NAME)._replace(
            architecture=narrow, address=lambda: address, **more
        )
        models = [entry if each.name == NAME else each for each in BigGANDeep.named_models()]
        monkeypatch.setattr(BigGANDeep, "named_models", lambda: models)
        monkeypatch.setattr(download, "PAUSES", (0, 0))
        return entry

    return at


def cached_files():
    return [path for path in files.cache_folder().rglob("*") if path.is_file()]


@pytest.mark.parametrize("size", standins.LAYERS)
def test_the_catalog_has_the_official_layouts_and_addresses(size):
    entry = registry.named_model(f"biggan-deep-{size}")
    assert entry.architecture == BigGANDeep(layers=standins.LAYERS[size])
    assert entry.address() == f"https://s3.amazonaws.com/models.huggingface.co/biggan/{entry.file}"


def test_a_download_happens_once(serve, publish, weights, capsys):
    requests = []
    address = serve(lambda request: (requests.append(1), request.reply(weights.read_bytes())))
    publish(address, sha256=hash_file(weights))
    first = ganrecipe.render(RECIPE, NAME)
    model._recent.clear()
    assert ganrecipe.render(RECIPE, NAME) == first == ganrecipe.render(RECIPE, weights)
    assert len(requests) == 1
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (lambda r, data: r.reply(data[:9000], length=len(data)), "cut off"),
        (lambda r, data: r.reply(data[:-500]), "cut short"),
        (lambda r, data: r.reply(data[:-4] + bytes(4)), "published checksum"),
        (lambda r, data: r.reply(b"<!DOCTYPE html><title>Sign in</title>"), "a web page"),
        (lambda r, data: r.reply(b"no", status=403), "answered 403"),
    ],
)
def test_a_bad_download_stays_out_of_the_cache(serve, publish, weights, reply, words):
    publish(serve(lambda request: reply(request, weights.read_bytes())), sha256=hash_file(weights))
    with pytest.raises(GanrecipeError, match=words):
        ganrecipe.render(RECIPE, NAME)
    assert [path for path in cached_files() if not path.name.startswith(".")] == []


def test_offline_the_error_says_where_to_put_the_file(publish, weights):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        entry = publish(f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        with pytest.raises(GanrecipeError, match="MODEL=pocket") as error:
            ganrecipe.render(RECIPE, NAME)
        assert f"Save as: {download.cached_path(entry)}" in str(error.value)
        shutil.copy(weights, download.cached_path(entry))
        assert ganrecipe.render(RECIPE, NAME) == ganrecipe.render(RECIPE, weights)


def test_the_packages_cache_is_reused(serve, publish, weights, tmp_path, monkeypatch):
    address = serve(lambda request: request.reply(b"", status=404))
    publish(address)
    monkeypatch.setenv("PYTORCH_PRETRAINED_BIGGAN_CACHE", str(tmp_path))
    shutil.copy(weights, tmp_path / url_to_filename(address, "etag"))
    (tmp_path / f"{url_to_filename(address, 'etag')}.json").write_text("{}")
    (tmp_path / hashlib.sha256(address.encode()).hexdigest()).write_text("<Error>")
    assert ganrecipe.render(RECIPE, NAME) == ganrecipe.render(RECIPE, weights)


@pytest.mark.parametrize("size", standins.LAYERS)
def test_a_lone_file_is_read_like_its_folder(deep, size, tmp_path):
    folder, _ = deep(size)
    shutil.copy(folder / "pytorch_model.bin", tmp_path)
    assert ganrecipe.render(RECIPE, folder) == ganrecipe.render(RECIPE, tmp_path)


def test_a_path_starts_from_the_recipe(here, weights):
    (here / "art" / "my models").mkdir(parents=True)
    shutil.copy(weights, here / "art" / "my models" / "é.bin")
    (here / "art" / "r.yaml").write_text("model: my models/é.bin\ngrid: [[valley]]", "utf-8")
    assert ganrecipe.render("art/r.yaml") == ganrecipe.render(RECIPE, weights)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda t: t.pop("generator.layers.3.bn_1.running_vars"), "lacks generator.layers.3.bn_1"),
        (lambda t: t.update(extra=torch.ones(1)), "unknown key 'extra'"),
        (lambda t: t.update({"generator.bn.bias": torch.ones(3)}), r"shape \[3\], not \[8\]"),
        (lambda t: t["generator.gen_z.bias"].fill_(torch.nan), "not finite"),
        (lambda t: t.clear(), "not a generator"),
    ],
)
def test_keys_and_shapes_are_checked(weights, tmp_path, change, words):
    tensors = torch.load(weights)
    change(tensors)
    torch.save(tensors, tmp_path / "changed.bin")
    with pytest.raises(GanrecipeError, match=words):
        ganrecipe.render(RECIPE, tmp_path / "changed.bin")


@pytest.mark.parametrize(
    "damage", [lambda b: b[:100], lambda b: b[: len(b) // 2] + bytes(len(b) - len(b) // 2)]
)
@pytest.mark.parametrize("name", ["index.json", "3.safetensors"])
def test_a_damaged_cache_is_rebuilt(weights, damage, name):
    expected = ganrecipe.render(RECIPE, weights)
    [cached] = [path for path in cached_files() if path.name == name]
    cached.write_bytes(damage(cached.read_bytes()))
    model._recent.clear()
    assert ganrecipe.render(RECIPE, weights) == expected


def test_a_replaced_checkpoint_is_noticed(tmp_path):
    pictures = []
    for seed in (1, 2):
        standins.make_deep(tmp_path / "m", 128, 8, seed)
        pictures.append(ganrecipe.render(RECIPE, tmp_path / "m"))
    assert difference(*pictures) > 50


def test_only_pocket_keeps_float32(deep):
    assert model.find_model("pocket", Inputs()).architecture.needs_precision
    assert not model.find_model(".", Inputs(deep()[0])).architecture.needs_precision


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_survives_refusals_and_a_cut(serve, publish, weights, resumes):
    data, asked = weights.read_bytes(), []

    def answer(request):
        asked.append(int(request.headers.get("Range", "bytes=0-")[6:-1]))
        start = asked[-1] * resumes
        if len(asked) in (1, 3):
            request.reply(b"", 429 if len(asked) == 1 else 503, **{"Retry-After": 0})
        else:
            body = data[start:][: len(data) // 2 if len(asked) == 2 else None]
            request.reply(body, 206 if start else 200, length=len(data) - start)

    publish(serve(answer), sha256=hash_file(weights))
    assert ganrecipe.render(RECIPE, NAME) == ganrecipe.render(RECIPE, weights)
    assert len(asked) == 4 and asked[3] > len(data) // 3


def test_weights_of_another_size_are_named_as_that(publish, deep):
    path = download.cached_path(publish("http://127.0.0.1:9"))
    path.parent.mkdir(parents=True)
    shutil.copy(deep(256)[0] / "pytorch_model.bin", path)
    with pytest.raises(GanrecipeError, match=f"draws 256 pixels a side, and not {NAME}"):
        ganrecipe.render(RECIPE, NAME)


def test_a_file_whose_blocks_cannot_be_guessed_needs_its_config(tmp_path):
    vista = files.DATA / "vista-128" / "model.safetensors"
    assert ganrecipe.render(RECIPE, vista) == ganrecipe.render(RECIPE, "vista-128")
    with pytest.raises(GanrecipeError, match=r"needs its config\.json"):
        ganrecipe.render(RECIPE, shutil.copy(vista, tmp_path))


def test_converting_a_model_counts_against_the_memory(weights):
    with pytest.raises(GanrecipeError, match="to convert this model"):
        ganrecipe.render(RECIPE, shutil.copy(weights, files.cache_folder().parent), memory="100MB")
