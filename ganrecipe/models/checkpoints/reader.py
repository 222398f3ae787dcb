"""Reads the generator's tensors from a model's file. Nothing in the file is ever run."""

import json
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ganrecipe.errors import GanrecipeError
from ganrecipe.memory import require_memory
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Checkpoint
from ganrecipe.models.checkpoints.formats import Contents, Unread, contents

_LARGEST = 1 << 28  # numbers in a model, which is three times the largest published one
_DENSEST = 64  # numbers for each byte of file: only a bomb is compressed further
_PROCESS, _CONVERTING = 400 * 10**6, 9  # bytes at the peak of a conversion: fixed, and for a number

# Where training scripts keep the generator, the one with averaged weights first.
_GENERATORS = "g_ema.", "G_ema.", "state_dict.", "g.", "G."


def read_checkpoint(
    path: Path,
    config: dict[str, Any] | None = None,
    extra_keys: Collection[str] = (),
    memory: int | None = None,
) -> Checkpoint:
    """`extra_keys` are kept from beside the generator. `memory` is the bound on the process."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            found = _generator(contents(file), extra_keys)
            arrays = {name: value for name, value in found.items() if isinstance(value, Unread)}
            _check_size(arrays.values(), path.stat().st_size, memory)
            tensors = {name: array.load() for name, array in arrays.items()}
        except (BadCheckpoint, GanrecipeError, MemoryError):
            raise
        except Exception:  # a damaged file can trip the readers in any way at all
            file.seek(0)
            raise BadCheckpoint(_diagnosis(file.read(64).lstrip())) from None
    notes = {name: value for name, value in found.items() if not isinstance(value, Unread)}
    return Checkpoint(tensors, config or {}, notes)


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadCheckpoint(f"has a {path.name} that is not JSON ({error})") from None
    if not isinstance(config, dict):
        raise BadCheckpoint(f"has a {path.name} that holds no settings")
    return config


def _generator(found: Contents, extra_keys: Collection[str]) -> Contents:
    """Without the discriminator and the optimisers that a training snapshot has too."""
    for prefix in _GENERATORS:
        inside = {k.removeprefix(prefix): v for k, v in found.items() if k.startswith(prefix)}
        if inside:
            return inside | {name: found[name] for name in extra_keys if name in found}
    return found


def _check_size(arrays: Collection[Unread], file_size: int, memory: int | None) -> None:
    held = sum(array.cost for array in arrays)
    if held > _LARGEST:
        raise BadCheckpoint(f"holds more than {_LARGEST:,} numbers")
    # In an archive, what comes before an array has to be read too.
    if held + sum(array.offset for array in arrays) > _DENSEST * file_size:
        raise BadCheckpoint("is cut short, or claims more numbers than a file of its size holds")
    require_memory(
        _PROCESS + _CONVERTING * held, memory, "to convert this model, which happens once"
    )


def _diagnosis(start: bytes) -> str:
    if start.startswith(b"<"):
        return "is a web page, not a model"
    if start.startswith(b"version https://git-lfs"):
        return "is only a Git LFS pointer, to be fetched with `git lfs pull`"
    return "is cut short, damaged, or not a model"
