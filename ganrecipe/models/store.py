"""Checkpoints converted to the form that stages read, once, and kept in the cache."""

import hashlib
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
from ganrecipe.kernels.backend import Backend
from ganrecipe.models.biggan.deep.architecture import BigGANDeep
from ganrecipe.models.biggan.original.architecture import BigGAN
from ganrecipe.models.checkpoints.reader import read_checkpoint
from ganrecipe.models.family import Architecture, BadCheckpoint, Part, Tensors, Weights
from ganrecipe.models.stylegan2.architecture import StyleGAN2

FAMILIES: list[type[Architecture]] = [BigGANDeep, BigGAN, StyleGAN2]

_FORM = 1  # raise this when any family's converted tensors change
_INDEX = "index.json"


class Source(NamedTuple):
    """A checkpoint as the user has it."""

    path: Path
    config: Path | None = None

    def stamp(self) -> str:
        """Changes when the files do."""
        stats = [path.stat() for path in self if path]
        return repr([(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats])


class Converted(BaseModel):
    """A folder with this as JSON, and a safetensors file for each layer.

    Each read maps a whole file, so a single one would take a hundred times its size in addresses.
    """

    folder: Path
    stamp: str  # of the checkpoint that it came from, as is the hash
    sha256: str
    family: str
    settings: dict[str, Any]
    checksums: dict[str, int]

    @property
    def architecture(self) -> Architecture:
        return {each.family: each for each in FAMILIES}[self.family].model_validate(self.settings)

    def path_of(self, tensor: str) -> Path:
        return self.folder / f"{tensor.partition('.')[0]}.safetensors"


def convert(source: Source) -> tuple[Architecture, Tensors]:
    checkpoint = read_checkpoint(*source)
    family = next((family for family in FAMILIES if family.recognises(checkpoint)), None)
    if family is None:
        names = ", ".join(family.family for family in FAMILIES)
        raise BadCheckpoint(f"is not a generator of a kind that ganrecipe knows ({names})")
    try:
        architecture, tensors = family.convert(checkpoint)
    except ValidationError as error:
        fault = error.errors()[0]
        about = "".join(f"{name}: " for name in fault["loc"][:1])
        raise BadCheckpoint(f"has an impossible layout: {about}{fault['msg']}") from None
    for name, tensor in tensors.items():
        if not tensor.isfinite().all():
            raise BadCheckpoint(f"has weights that are not finite numbers, in {name}")
    return architecture, tensors


def converted(source: Source) -> Converted:
    """The cache's conversion of `source`, which is made if it is missing, stale or damaged."""
    name = hashlib.sha256(repr((_FORM, source)).encode()).hexdigest()[:24]
    folder = files.cache_folder() / "converted" / name
    with suppress(OSError, ValueError, LookupError):
        found = Converted.model_validate_json((folder / _INDEX).read_bytes())
        if (found.stamp, found.folder) == (source.stamp(), folder) and found.architecture:
            return found
    return _write(folder, source)


def _write(folder: Path, source: Source) -> Converted:
    from safetensors.torch import save_file

    stamp, (architecture, tensors) = source.stamp(), convert(source)
    tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
    index = Converted(
        folder=folder,
        stamp=stamp,
        sha256=files.sha256(source.path),
        family=architecture.family,
        settings=architecture.model_dump(mode="json", by_alias=True),
        checksums={name: _checksum(tensor) for name, tensor in tensors.items()},
    )
    try:
        for path in set(map(index.path_of, tensors)):
            with files.replacing(path) as draft:
                save_file({n: t for n, t in tensors.items() if index.path_of(n) == path}, draft)
        files.write_text(folder / _INDEX, index.model_dump_json())
    except (OSError, SafetensorError) as error:
        raise GanrecipeError(
            f"Could not write to the cache, {files.cache_folder()}: {error}\n"
            "Make room there, or set GANRECIPE_CACHE to a folder that you can write to."
        ) from None
    return index


def _checksum(tensor: Tensor) -> int:
    return int(tensor.view(torch.int32).sum(dtype=torch.int32))


class StoredWeights(Weights):
    """Tensors are read a layer at a time, so the file and its packed copy are never both held."""

    name: str
    stamp: str

    def fetch(self) -> Converted:
        """Get the checkpoint, however that is done, and convert it."""
        raise NotImplementedError

    @cached_property
    def file(self) -> Converted:
        return self.fetch()

    @cached_property
    def _parts(self) -> dict[tuple[str, Backend], Any]:
        return {}

    def read(self, prefix: str, backend: Backend | None = None) -> Tensors:
        tensors = self._intact(f"{prefix}.")
        if tensors is None:
            (self.file.folder / _INDEX).unlink(missing_ok=True)
            if self.fetch() == self.file:
                tensors = self._intact(f"{prefix}.")
        if tensors is None:
            raise GanrecipeError(f"The model {self.name} changed while in use. Run this again.")
        return {name: backend.tensor(t) if backend else t for name, t in tensors.items()}

    def _intact(self, prefix: str) -> Tensors | None:
        """The tensors, unless the cache has been damaged or cleared."""
        sums = {
            name: total for name, total in self.file.checksums.items() if name.startswith(prefix)
        }
        try:
            with safe_open(self.file.path_of(prefix), "pt") as file:
                tensors = {name: file.get_tensor(name) for name in sums}
        except (OSError, SafetensorError):
            return None
        if any(_checksum(tensor) != sums[name] for name, tensor in tensors.items()):
            return None
        # Weights stay mapped from the file until they are packed. A bias would keep them mapped.
        return {
            name.removeprefix(prefix): tensor.clone() if tensor.ndim == 1 else tensor
            for name, tensor in tensors.items()
        }

    def part(
        self, build: Callable[[Weights, str, Backend], Part], prefix: str, backend: Backend
    ) -> Part:
        if (prefix, backend) not in self._parts:
            self._parts[prefix, backend] = build(self, prefix, backend)
        part: Part = self._parts[prefix, backend]
        return part
