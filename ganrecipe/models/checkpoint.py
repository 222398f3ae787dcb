"""Reads the tensors in a model's file. Nothing in the file is ever run."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ganrecipe.deferred import torch
from ganrecipe.models.family import BadCheckpoint, Checkpoint, Tensors

_LARGEST = 1 << 29  # numbers in a model, which is six times the largest published one


def read_checkpoint(path: Path, config: Path | None = None) -> Checkpoint:
    try:
        contents = _load(path)
    except (OSError, BadCheckpoint):
        raise
    except Exception as error:  # a damaged file can trip the loaders in any way at all
        raise BadCheckpoint(_diagnosis(path, error)) from None
    if not isinstance(contents, Mapping):
        raise BadCheckpoint("holds no named tensors")
    return Checkpoint(_tensors(contents), read_config(config) if config else {})


def read_config(path: Path) -> dict[str, object]:
    try:
        config = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadCheckpoint(f"has a {path.name} that is not JSON ({error})") from None
    if not isinstance(config, dict):
        raise BadCheckpoint(f"has a {path.name} that holds no settings")
    return config


def _load(path: Path) -> Any:
    if path.suffix == ".npz":
        with np.load(path, allow_pickle=False) as arrays:
            return {name: torch.from_numpy(array) for name, array in arrays.items()}
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        return torch.load(file, map_location="cpu", weights_only=True)


def _tensors(contents: Mapping[Any, Any]) -> Tensors:
    tensors = {str(key): value for key, value in contents.items() if torch.is_tensor(value)}
    if sum(tensor.numel() for tensor in tensors.values()) > _LARGEST:
        raise BadCheckpoint(f"holds more than {_LARGEST:,} numbers")
    if any(tensor.layout != torch.strided or tensor.is_meta for tensor in tensors.values()):
        raise BadCheckpoint("holds tensors that are not plain arrays")
    return {key: tensor.detach().float() for key, tensor in tensors.items()}


def _diagnosis(path: Path, error: Exception) -> str:
    with path.open("rb") as file:
        start = file.read(64).lstrip()
    if start.startswith(b"<"):
        return "is a web page, not a model"
    if start.startswith(b"version https://git-lfs"):
        return "is only a Git LFS pointer, to be fetched with `git lfs pull`"
    if "GLOBAL" in str(error):
        return "holds Python objects, which could run code, and not just tensors"
    return "is cut short, damaged, or not a model"
