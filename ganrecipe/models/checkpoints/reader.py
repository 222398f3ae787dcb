"""Reads the generator's tensors from a model's file. Nothing in the file is ever run."""

import json
import warnings
from collections.abc import Collection
from pathlib import Path

from ganrecipe.models.checkpoints.containers import Array, Contents, contents
from ganrecipe.models.family import BadCheckpoint, Checkpoint

_LARGEST = 1 << 28  # numbers in a model, which is three times the largest published one
_DENSEST = 64  # numbers for each byte of file: only a bomb is compressed further

# Where training scripts keep the generator, the one with averaged weights first.
_GENERATORS = "g_ema.", "G_ema.", "state_dict.", "g.", "G."
_BESIDE_THE_GENERATOR = "latent_avg", "conv_clamp"


def read_checkpoint(path: Path, config: Path | None = None) -> Checkpoint:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            found = _generator(contents(file))
            arrays = {name: value for name, value in found.items() if isinstance(value, Array)}
            _check_size(arrays.values(), path.stat().st_size)
            tensors = {name: array.load() for name, array in arrays.items()}
        except BadCheckpoint:
            raise
        except Exception:  # a damaged file can trip the readers in any way at all
            file.seek(0)
            raise BadCheckpoint(_diagnosis(file.read(64).lstrip())) from None
    notes = {name: value for name, value in found.items() if not isinstance(value, Array)}
    return Checkpoint(tensors, read_config(config) if config else {}, notes)


def read_config(path: Path) -> dict[str, object]:
    try:
        config = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadCheckpoint(f"has a {path.name} that is not JSON ({error})") from None
    if not isinstance(config, dict):
        raise BadCheckpoint(f"has a {path.name} that holds no settings")
    return config


def _generator(found: Contents) -> Contents:
    """Without the discriminator and the optimisers that a training snapshot has too."""
    for prefix in _GENERATORS:
        inside = {k.removeprefix(prefix): v for k, v in found.items() if k.startswith(prefix)}
        if inside:
            return inside | {name: found[name] for name in _BESIDE_THE_GENERATOR if name in found}
    return found


def _check_size(arrays: Collection[Array], file_size: int) -> None:
    held = sum(array.cost for array in arrays)
    if held > _LARGEST:
        raise BadCheckpoint(f"holds more than {_LARGEST:,} numbers")
    # In an archive, what comes before an array has to be read too.
    if held + sum(array.offset for array in arrays) > _DENSEST * file_size:
        raise BadCheckpoint("is cut short, or claims more numbers than a file of its size holds")


def _diagnosis(start: bytes) -> str:
    if start.startswith(b"<"):
        return "is a web page, not a model"
    if start.startswith(b"version https://git-lfs"):
        return "is only a Git LFS pointer, to be fetched with `git lfs pull`"
    return "is cut short, damaged, or not a model"
