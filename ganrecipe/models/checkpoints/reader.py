"""Reads the generator's tensors from a model's file. Nothing in the file is ever run."""

import json
import warnings
from collections.abc import Collection, Mapping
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
_GENERATORS = (
    *("g_ema.", "G_ema.", "g_running.", "generator_smooth.", "models.generator_smooth."),
    *("state_dict.", "g.", "G."),
)
_WRAPPERS = "module.", "decoder.", "module."  # of training on several GPUs, and of an encoder


def read_checkpoint(
    path: Path,
    config: dict[str, Any] | None = None,
    extra_keys: Collection[str] = (),
    relatives: Mapping[str, tuple[str, ...]] = {},
    memory: int | None = None,
) -> Checkpoint:
    """`extra_keys` are kept from beside the generator. `memory` is the bound on the process.

    `relatives` names the kinds of model that cannot be drawn, with parts of keys that show them.
    """
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            found = _generator(contents(file), extra_keys, relatives)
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


def _generator(
    found: Contents, extra_keys: Collection[str], relatives: Mapping[str, tuple[str, ...]]
) -> Contents:
    """Without the discriminator and the optimisers that a training snapshot has too."""
    inside = next(filter(None, (_under(prefix, found) for prefix in _GENERATORS)), found)
    keys = "\n" + "\n".join(key for key, value in inside.items() if isinstance(value, Unread))
    for relative, signs in relatives.items():
        if any(sign in keys for sign in signs):
            raise BadCheckpoint(f"is {relative}, which ganrecipe cannot draw")
    if keys.count("\n") == keys.count("\ngenerator."):
        inside = _under("generator.", inside)
    for prefix in _WRAPPERS:
        inside = _under(prefix, inside) or inside
    return {**inside, **{name: found[name] for name in extra_keys if name in found}}


def _under(prefix: str, found: Contents) -> Contents:
    return {key.removeprefix(prefix): x for key, x in found.items() if key.startswith(prefix)}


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
