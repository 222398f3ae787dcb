"""Checkpoints converted to the form that stages read, once, and kept in the cache."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open

from ganrecipe import files
from ganrecipe.deferred import Tensor, torch
from ganrecipe.errors import GanrecipeError
from ganrecipe.identity import hash_file, hash_json, plug_in_hash
from ganrecipe.kernels.backend import Backend
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Tensors
from ganrecipe.models.checkpoints.reader import read_checkpoint
from ganrecipe.models.family import Architecture, Part, Weights
from ganrecipe.models.registry import FAMILIES

_FORM = 4  # raise this when a built-in family's converted tensors or settings change
_INDEX = "index.json"

_building = threading.RLock()


class Source(NamedTuple):
    """A checkpoint as the user has it."""

    path: Path
    sha256: str
    config: dict[str, Any] | None

    @staticmethod
    def of(path: Path, config: dict[str, Any] | None = None) -> "Source":
        return Source(path, hash_file(path), config)

    @property
    def hashes(self) -> dict[str, str]:
        config = {} if self.config is None else {"config": hash_json(self.config)}
        return {"weights": self.sha256} | config


def _folder(hashes: dict[str, str]) -> Path:
    """It is named by the content, so a model that is moved is not converted again."""
    return files.cache_folder() / "converted" / hash_json([_FORM, hashes])[:24]


class Converted(BaseModel):
    """The index of a folder that has a safetensors file for each layer.

    Each read maps a whole file, so a single one would take a hundred times its size in addresses.
    """

    hashes: dict[str, str]  # of the files that it was made from
    family: str
    plug_in: str | None  # the hash of the code that converted it, unless that is built in
    settings: dict[str, Any]
    checksums: dict[str, int]

    @property
    def architecture(self) -> Architecture:
        family = FAMILIES.get(self.family)
        if family is None or plug_in_hash(family) != self.plug_in:
            raise LookupError(self.family)
        return family.model_validate(self.settings)


def convert(source: Source, memory: int | None = None) -> tuple[Architecture, Tensors]:
    families = FAMILIES.all().values()
    extra_keys = [key for family in families for key in family.extra_keys]
    relatives = {name: signs for family in families for name, signs in family.relatives.items()}
    checkpoint = read_checkpoint(source.path, source.config, extra_keys, relatives, memory)
    family = next((family for family in families if family.recognises(checkpoint)), None)
    if family is None:
        known = "; ".join([", ".join(FAMILIES.all()), *FAMILIES.failures])
        raise BadCheckpoint(f"is not a generator of a kind that ganrecipe knows ({known})")
    try:
        architecture, tensors = family.convert(checkpoint)
    except ValidationError as error:
        raise impossible(error) from None
    for name, tensor in tensors.items():
        if not tensor.isfinite().all():
            raise BadCheckpoint(f"has weights that are not finite numbers, in {name}")
    return architecture, tensors


def impossible(error: ValidationError, within: str = "") -> BadCheckpoint:
    fault = error.errors()[0]
    about = "".join(f"{name}: " for name in fault["loc"][:1])
    return BadCheckpoint(f"has {within}an impossible layout: {about}{fault['msg']}")


def converted(source: Source, memory: int | None = None) -> Converted:
    """The cache's conversion of `source`, which is made now if there is none."""
    with suppress(OSError, ValueError, LookupError):
        found = Converted.model_validate_json((_folder(source.hashes) / _INDEX).read_bytes())
        if found.architecture:
            return found
    architecture, tensors = convert(source, memory)
    if hash_file(source.path) != source.sha256:
        raise GanrecipeError(f"{source.path} changed while it was in use. Run this again.")
    return _write(source.hashes, architecture, tensors)


def _write(hashes: dict[str, str], architecture: Architecture, tensors: Tensors) -> Converted:
    from safetensors.torch import save_file

    tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
    folder = _folder(hashes)
    index = Converted(
        hashes=hashes,
        family=architecture.family,
        plug_in=plug_in_hash(type(architecture)),
        settings=architecture.model_dump(mode="json", by_alias=True),
        checksums={name: _checksum(tensor) for name, tensor in tensors.items()},
    )
    try:
        for file in set(map(_file_of, tensors)):
            with files.replacing(folder / file) as draft:
                save_file({n: t for n, t in tensors.items() if _file_of(n) == file}, draft)
        files.write_text(folder / _INDEX, index.model_dump_json())
    except (OSError, SafetensorError) as error:
        raise GanrecipeError(
            f"Could not write to the cache, {files.cache_folder()}: {error}\n"
            "Make room there, or set GANRECIPE_CACHE to a folder that you can write to."
        ) from None
    return index


def _file_of(tensor: str) -> str:
    return f"{tensor.partition('.')[0]}.safetensors"


def _checksum(tensor: Tensor) -> int:
    return int(tensor.view(torch.int32).sum(dtype=torch.int32))


class StoredWeights(Weights):
    """Tensors are read a layer at a time, so the file and its packed copy are never both held."""

    def convert(self, memory: int | None) -> Converted:
        """Get the checkpoint, however that is done, and convert it."""
        raise NotImplementedError

    def prepare(self, memory: int | None = None) -> Converted:
        if "index" not in self._parts:
            self._parts["index"] = self.convert(memory)
        return self._parts["index"]

    @cached_property
    def _parts(self) -> dict[object, Any]:
        return {}

    def read(self, prefix: str, backend: Backend | None = None) -> Tensors:
        try:
            tensors = self._read(f"{prefix}.")
        except (OSError, SafetensorError):  # the cache was cleared or damaged
            (_folder(self.prepare().hashes) / _INDEX).unlink(missing_ok=True)
            self.convert(None)
            tensors = self._read(f"{prefix}.")
        return {name: backend.tensor(t) if backend else t for name, t in tensors.items()}

    def _read(self, prefix: str) -> Tensors:
        sums = {n: total for n, total in self.prepare().checksums.items() if n.startswith(prefix)}
        path = _folder(self.prepare().hashes) / _file_of(prefix)
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in sums}
        if any(_checksum(tensor) != sums[name] for name, tensor in tensors.items()):
            raise OSError(f"{path} is damaged")
        # Weights stay mapped from the file until they are packed. A bias would keep them mapped.
        return {
            name.removeprefix(prefix): tensor.clone() if tensor.ndim == 1 else tensor
            for name, tensor in tensors.items()
        }

    def part(
        self, build: Callable[[Weights, str, Backend], Part], prefix: str, backend: Backend
    ) -> Part:
        key = build, prefix, backend
        if key not in self._parts:
            with _building:
                if key not in self._parts:  # unless another thread just did it
                    self._parts[key] = build(self, prefix, backend)
        part: Part = self._parts[key]
        return part
