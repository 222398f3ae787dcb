"""Reading files from strangers: nothing in them runs, and no damage gets past a clear error."""

import io
import json
import os
import pickle
import random
import struct
import time
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from ganrecipe.models import store
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint
from ganrecipe.models.checkpoints.reader import read_checkpoint
from tests.helpers.standins_stylegan2 import WRITERS, random_weights


def _npz(path, tensors, clamp=None):
    with path.open("wb") as file:
        np.savez_compressed(file, **{key: tensor.numpy() for key, tensor in tensors.items()})


def _early_torch(path, tensors, clamp=None):
    torch.save(tensors, path, _use_new_zipfile_serialization=False)


CONTAINERS = {
    "zip": lambda path, tensors: torch.save(tensors, path),
    "early": _early_torch,
    "pickle": lambda path, tensors: path.write_bytes(pickle.dumps(tensors)),
    "safetensors": lambda path, tensors: save_file(
        {
            key: tensor.clone(memory_format=torch.contiguous_format)
            for key, tensor in tensors.items()
        },
        path,
    ),
    "npz": _npz,
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_tensors_are_read_as_they_were_saved(tmp_path, container):
    whole = torch.randn(6, 10)
    tensors = {"whole": whole, "turned": whole.T, "part": whole[2:, 1::3], "scalar": whole[1, 1]}
    tensors |= {"none": whole[:0], "repeated": whole[0].expand(2, 10)}
    kinds = [torch.half, torch.double, torch.int8, torch.int64, torch.bool]
    kinds += [torch.bfloat16] * (container != "npz")
    tensors |= {str(kind): (9 * whole).to(kind) for kind in kinds}
    CONTAINERS[container](tmp_path / "model", tensors)
    found = read_checkpoint(tmp_path / "model").tensors
    assert found.keys() == tensors.keys()
    assert all(torch.equal(found[key], tensor.float()) for key, tensor in tensors.items())


@pytest.mark.parametrize("container", ["zip", "early", "pickle"])
def test_no_code_is_run(tmp_path, container):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    CONTAINERS[container](tmp_path / "model", {"G_ema": Trap()})
    with pytest.raises(BadCheckpoint, match=r"mkdir.*could run code"):
        read_checkpoint(tmp_path / "model")
    assert not (tmp_path / "sprung").exists()


def test_no_code_is_run_from_inside_a_storage_or_by_a_familiar_name(tmp_path):
    class Calls:
        def __init__(self, function, *arguments):
            self.reduced = function, arguments

        def __reduce__(self):
            return self.reduced

    sprung = str(tmp_path / "sprung")
    storage = Calls(torch.storage._load_from_bytes, pickle.dumps(Calls(os.mkdir, sprung)))
    tensor = Calls(torch._utils._rebuild_tensor_v2, storage, 0, (1,), (1,), False, {})
    for trap in (tensor, Calls(torch.save, 1, sprung)):
        (tmp_path / "model").write_bytes(pickle.dumps({"weight": trap}))
        with pytest.raises(BadCheckpoint):
            store.convert(store.Source.of(tmp_path / "model"))
    assert not (tmp_path / "sprung").exists()


def _saved(value):
    torch.save(value, file := io.BytesIO())
    return file.getvalue()


def _zipped(name, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


def _safetensors(**entry):
    header = json.dumps({"w": {"dtype": "F32", "data_offsets": [0, 4]} | entry}).encode()
    return struct.pack("<Q", len(header)) + header + bytes(4)


def _nest(wrap, depth=60):
    value = wrap(1)
    for _ in range(depth):
        value = wrap(value)
    return pickle.dumps(value)


BOMBS = {
    "empty": lambda: b"",
    "vast memo": lambda: b"\x80\x04Nr\xff\xff\xff\x7f.",
    "vast bytes": lambda: b"\x80\x04\x8e" + struct.pack("<Q", 1 << 36),
    "vast view": lambda: _saved({"w": torch.ones(1).expand(1 << 14, 1 << 14)}),
    "vast shape": lambda: _safetensors(shape=[1 << 20, 1 << 20]),
    "shape of text": lambda: _safetensors(shape=["x", 1 << 39]),
    "vast header": lambda: struct.pack("<Q", 1 << 31) + b"{",
    "compressed pickle": lambda: _zipped("model/data.pkl", b"N" * (1 << 24)),
    "doubling mappings": lambda: _nest(lambda inner: {"a": inner, "b": inner}),
    "doubling key": lambda: b"\x80\x02}Nq\x00" + b"h\x00\x86q\x00" * 60 + b"Ns.",
    "deep key": lambda: b"\x80\x02}N" + b"\x85" * 20_000 + b"Ns.",
    "mapping in itself": lambda: b"\x80\x04}q\x00\x8c\x08_modulesh\x00s.",
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_bomb_costs_little(tmp_path, bomb):
    (tmp_path / "model").write_bytes(BOMBS[bomb]())
    start = time.process_time()
    tracemalloc.start()
    try:
        with pytest.raises(BadCheckpoint):
            store.convert(store.Source.of(tmp_path / "model"))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert time.process_time() - start < 3


FUZZED = WRITERS | {"early.pt": _early_torch, "arrays.npz": _npz}


@pytest.mark.parametrize("layout", FUZZED)
def test_damage_gives_a_model_or_a_clear_error(tmp_path, layout, rounds=40):
    path, rng = tmp_path / "model", random.Random(layout)
    FUZZED[layout](path, random_weights(8, 16, 2), None)
    whole = path.read_bytes()
    for _ in range(rounds):
        data = bytearray(whole)
        for _ in range(rng.choice([1, 1, 5])):
            at, length = rng.randrange(len(data)), rng.choice([1, 1, 4])
            data[at : at + length] = rng.choice([rng.randbytes(length), b"\xff" * length, b""])
        path.write_bytes(data)
        with suppress(BadCheckpoint):
            store.convert(store.Source.of(path))
    for _ in range(rounds // 4):
        path.write_bytes(whole[: rng.randrange(len(whole) * 3 // 4)])
        with pytest.raises(BadCheckpoint):
            store.convert(store.Source.of(path))
