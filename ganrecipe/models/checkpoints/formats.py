"""Lists what is in a model's file, whichever format it has. A damaged one can raise anything."""

import math
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from safetensors import safe_open

from ganrecipe.deferred import Tensor, torch
from ganrecipe.models.checkpoints import pickled_arrays
from ganrecipe.models.checkpoints.checkpoint import Note

_MEMBERS = 50_000  # in an archive


class Unread(NamedTuple):
    """An array that is still in its file."""

    cost: int  # the numbers that loading it takes room for
    load: Callable[[], Tensor]  # as float32, in memory of its own
    offset: int = 0  # the numbers that have to be passed over first


Contents = Mapping[str, Unread | Note]


def contents(file: IO[bytes]) -> Contents:
    start = file.read(9)
    file.seek(0)
    if start[8:] == b"{" and start[4:8] == bytes(4):
        return _safetensors(file.name)
    if not start.startswith(b"PK\3\4"):
        return _unread(pickled_arrays.in_pickle(file))
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    methods = {member.compress_type for member in members}
    # zipfile expands the other methods without bound.
    if len(members) > _MEMBERS or methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError
    if all(member.filename.endswith(".npy") for member in members):
        return _npz(archive)
    return _unread(pickled_arrays.in_archive(archive))


def _unread(found: pickled_arrays.Contents) -> Contents:
    return {
        name: Unread(x.cost, x.load, x.offset) if isinstance(x, pickled_arrays.Array) else x
        for name, x in found.items()
    }


def _safetensors(path: str) -> Contents:
    file: Any = safe_open(path, "pt")

    def load(name: str) -> Tensor:
        return file.get_tensor(name).to(torch.float32, copy=True)

    sizes = {name: math.prod(file.get_slice(name).get_shape()) for name in file.offset_keys()}
    return (file.metadata() or {}) | {
        n: Unread(size, partial(load, n)) for n, size in sizes.items()
    }


def _npz(archive: zipfile.ZipFile) -> Contents:
    def load(member: zipfile.ZipInfo) -> Tensor:
        with archive.open(member) as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
        return torch.from_numpy(array.astype(np.float32, order="C"))

    return {
        member.filename.removesuffix(".npy"): Unread(member.file_size // 4, partial(load, member))
        for member in archive.infolist()
    }
