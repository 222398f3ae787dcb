"""Finds the arrays in torch's files and in pickles, without reading their numbers yet.

`torch.load` cannot do this: with `weights_only` it refuses the snapshots that people share, and
without it, it runs their code. A damaged file can raise any exception here.
"""

import math
import os
import struct
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Note
from ganrecipe.models.checkpoints.pickles import CROWDED, Call, Extent, Pickles

_TORCH_MAGIC = 0x1950A86A20F9469CFC6C  # the first pickle of a file from before torch 1.6
_VALUES = 50_000  # in a file, whose mappings may contain each other
_SETTING = 32  # numbers in a list that is a setting
_NAME = 200  # characters
_PICKLE = 1 << 23  # bytes in the pickle of an archive
_CHUNK = 1 << 22  # bytes read at once
# The attributes in which torch's modules and TensorFlow's networks keep their parts.
_WRAPPERS = "_parameters", "_buffers", "_modules", "components", "static_kwargs"
_UNUSED = "D", "d", "discriminator", "augment_pipe"  # in a snapshot, and often of unknown classes

# torch's name for each type, from its names in NumPy and torch's own files.
_TYPES = {
    alias: name
    for name, aliases in {
        "float16": ("f2", "torch.HalfStorage"),
        "bfloat16": ("torch.BFloat16Storage",),
        "float32": ("f4", "torch.FloatStorage"),
        "float64": ("f8", "torch.DoubleStorage"),
        "int8": ("i1", "torch.CharStorage"),
        "int16": ("i2", "torch.ShortStorage"),
        "int32": ("i4", "torch.IntStorage"),
        "int64": ("i8", "torch.LongStorage"),
        "uint8": ("u1", "torch.ByteStorage", "b1", "torch.BoolStorage"),
    }.items()
    for alias in aliases
}


class Storage(NamedTuple):
    """A run of little-endian numbers, in a file or in a member of an archive."""

    open: Callable[[], AbstractContextManager[IO[bytes]]]
    extent: Extent
    kind: str  # a key of _TYPES


class Array(NamedTuple):
    storage: Callable[[], Storage]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @property
    def span(self) -> int:
        """How many of the storage's numbers lie between the array's first and its last."""
        steps = zip(self.shape, self.strides, strict=True)
        return 1 + sum((size - 1) * stride for size, stride in steps) if all(self.shape) else 0

    @property
    def cost(self) -> int:
        """The numbers that loading it takes room for."""
        return max(self.span, math.prod(self.shape))

    def load(self) -> Tensor:
        """As float32, in memory of its own."""
        storage = self.storage()
        dtype = getattr(torch, _TYPES[storage.kind])
        if (self.offset + self.span) * dtype.itemsize > storage.extent.size:
            raise EOFError
        numbers = torch.empty(self.span, dtype=dtype)
        with storage.open() as file:
            file.seek(storage.extent.start + self.offset * dtype.itemsize)
            _fill(numbers.view(torch.uint8).numpy().data, file)
        return numbers.as_strided(self.shape, self.strides).float().contiguous()


# Every array and plain setting, by a name in which dots join the levels of nesting.
Contents = dict[str, Array | Note]


def in_pickle(file: IO[bytes]) -> Contents:
    """A plain pickle, or torch's format from before 1.6, which is a run of them."""
    reader = Pickles()
    root = reader.read(file)
    if isinstance(root, int) and root == _TORCH_MAGIC:
        root, storages = _early_torch(file, reader)
        return _flattened(root, file, lambda call: storages[_text(call.arguments[2])])
    if isinstance(root, tuple) and len(root) == 3:  # TensorFlow's G, D and averaged G
        root = root[2]
    return _flattened(root, file, lambda call: _embedded(file, call, reader))


def _fill(buffer: memoryview, file: IO[bytes]) -> None:
    for start in range(0, len(buffer), _CHUNK):
        part = buffer[start : start + _CHUNK]
        part[:] = file.read(len(part))  # which raises if the file ends early


def _array(storage: Callable[[], Storage], shape: Any, strides: Any, offset: Any = 0) -> Array:
    if len(shape) > 8 or len(strides) != len(shape):
        raise ValueError
    if not all(type(n) is int and 0 <= n < 1 << 40 for n in (*shape, *strides, offset)):
        raise ValueError
    return Array(storage, tuple(shape), tuple(strides), offset)


def _dense(storage: Storage, shape: Any, by_columns: bool = False) -> Array:
    shape = _array(lambda: storage, shape, shape).shape
    strides = [math.prod(shape[:i] if by_columns else shape[i + 1 :]) for i in range(len(shape))]
    return Array(lambda: storage, shape, tuple(strides))


def _within(file: IO[bytes], extent: Extent, kind: str) -> Storage:
    return Storage(lambda: nullcontext(file), extent, _text(kind))


def in_archive(archive: zipfile.ZipFile) -> Contents:
    """torch's format since 1.6."""
    folder = archive.namelist()[0].split("/")[0]

    def storage(call: Call) -> Storage:
        kind, key = map(_text, call.arguments[1:3])
        member = archive.getinfo(f"{folder}/data/{key}")
        return Storage(lambda: archive.open(member), Extent(0, member.file_size), kind)

    if archive.getinfo(f"{folder}/data.pkl").file_size > _PICKLE:
        raise ValueError
    with archive.open(f"{folder}/data.pkl") as file:
        return _flattened(Pickles().read(file), file, storage)


def _early_torch(file: IO[bytes], reader: Pickles) -> tuple[Any, dict[str, Storage]]:
    """What follows the magic number: four pickles, then each storage's length and numbers."""
    reader.stored.clear()
    _version, _system, root, keys = (reader.read(file) for _ in range(4))
    if any(stored[5] is not None for stored in reader.stored):
        raise BadCheckpoint("was saved by a version of torch from before 1.0")
    kinds = {_text(stored[2]): _text(stored[1]) for stored in reader.stored}
    storages = {}
    for key in keys:
        [count] = struct.unpack("<Q", file.read(8))
        size = count * getattr(torch, _TYPES[kinds[_text(key)]]).itemsize
        storages[key] = _within(file, Extent(file.tell(), size), kinds[key])
        file.seek(size, os.SEEK_CUR)
    return root, storages


def _embedded(file: IO[bytes], call: Call, reader: Pickles) -> Storage:
    """In a plain pickle, each storage is a whole file of the early format."""
    [extent] = call.arguments
    file.seek(extent.start)
    reader.read(file)
    [storage] = _early_torch(file, reader)[1].values()
    return storage


def _flattened(root: Any, file: IO[bytes], storages: Callable[[Call], Storage]) -> Contents:
    found: Contents = {}
    pending, visited = [("", root)], 0
    while pending:
        name, value = pending.pop()
        if value is None or isinstance(value, str | int | float):
            found[name] = value
        elif isinstance(value, list | tuple) and len(value) <= _SETTING:
            if all(isinstance(number, int | float) for number in value):
                found[name] = tuple(value)
        elif array := _tensor(value, storages) or _numpy_array(value, file):
            found[name] = array
        elif isinstance(value, Call) and value.name.endswith("multiarray.scalar"):
            found[name] = _number(value, file)
        for key, child in _children(value):
            if not name and key in _UNUSED:
                continue
            visited += 1
            if visited > _VALUES or len(name) + len(key) > _NAME:
                raise BadCheckpoint(CROWDED)
            pending.append((f"{name}.{key}" if name and key else name or key, child))
    return dict(reversed(found.items()))


def _children(value: Any) -> Iterator[tuple[str, Any]]:
    """What an object holds, by name. An empty name adds no level."""
    if isinstance(value, dict):
        yield from (("" if key in _WRAPPERS else key, child) for key, child in value.items())
    elif isinstance(value, Call):
        yield from _children(value.items)
        if value.name.endswith("._reconstruct_persistent_obj"):  # NVlabs' torch modules
            yield "", value.arguments[0]["state"]
        elif value.name.startswith("torch._utils._rebuild_parameter"):
            yield "", value.arguments[0]
        elif value.name == "dnnlib.tflib.network.Network":
            yield "", value.state
            yield from ((_text(name), _variable(array)) for name, array in value.state["variables"])
        elif isinstance(value.state, dict) and "_modules" in value.state:  # any module of torch
            yield "", value.state


def _variable(value: Call) -> Call:
    """TensorFlow gives a variable of no dimensions as a NumPy scalar, which is an array here."""
    if not value.name.endswith(".scalar"):
        return value
    dtype, data = value.arguments
    return Call("numpy._frombuffer", (data, dtype, (), "C"))


def _number(scalar: Call, file: IO[bytes]) -> float | None:
    """A NumPy scalar, if it is an ordinary number."""
    match scalar.arguments:
        case Call(arguments=("f4" | "f8" | "i4" | "i8" as kind, *_)), Extent(start, size):
            file.seek(start)
            return float(np.frombuffer(file.read(min(size, 8)), f"<{kind}")[0])
    return None


def _tensor(value: Any, storages: Callable[[Call], Storage]) -> Array | None:
    match value:
        case Call("torch._utils._rebuild_tensor_v2", (stored, offset, shape, strides, *_)):
            return _array(lambda: storages(stored), shape, strides, offset)
    return None


def _numpy_array(value: Any, file: IO[bytes]) -> Array | None:
    def dense(data: Extent, dtype: Call, shape: Any, by_columns: bool) -> Array:
        kind = "big-endian" if dtype.state[1] == ">" else dtype.arguments[0]
        return _dense(_within(file, data, kind), shape, by_columns)

    match value:
        case Call(state=(_, shape, Call("numpy.dtype") as dtype, by_columns, Extent() as data)):
            return dense(data, dtype, shape, by_columns is True)
        # In protocol 5, arrays are made from buffers, and may have their axes permuted.
        case Call(_, (Extent() as data, Call("numpy.dtype") as dtype, shape, "K", axes)):
            array = dense(data, dtype, shape, False)
            both = array.shape, array.strides
            shape, strides = ([sizes[axis] for axis in axes[:9]] for sizes in both)
            return _array(array.storage, shape, strides)
        case Call(_, (Extent() as data, Call("numpy.dtype") as dtype, shape, order)):
            return dense(data, dtype, shape, order == "F")
    return None


def _text(value: object) -> str:
    """Only strings are safe to look up: hashing a nest of tuples may never end."""
    if not isinstance(value, str):
        raise TypeError
    return value
