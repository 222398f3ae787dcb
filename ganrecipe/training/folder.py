"""The folder of a model in training. Each file in it is replaced in one step."""

import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from safetensors.torch import save

from ganrecipe import files
from ganrecipe.errors import GanrecipeError, UsageError
from ganrecipe.models.biggan.deep.export import unfold
from ganrecipe.training.start import Snapshot

_FORM = 1  # of the state; raise it when an older one can no longer be resumed


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.state = path, path / "training.pt"
        self.sheet, self.card = path / "samples.png", path / "README.md"
        self.afresh = f"To go on from its model, write --from {path} and name a new folder with -o."

    def check(self) -> None:
        """Refuses to be anything but new, empty, or the folder of a training."""
        if self.path.is_file():
            raise UsageError(
                f"{self.path} is a file, and a model is a folder. Name another with -o."
            )
        if not self.state.exists() and any(self.path.glob("[!.]*")):
            problem = f"{self.path} is not empty, and has no training to resume."
            raise UsageError(f"{problem} Name a new folder with -o.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise GanrecipeError(
                f"{self.path} is being trained already. Stop that first."
            ) from None
        with lock:
            for draft in self.path.glob(".????????????.partial"):  # that a kill left behind
                draft.unlink()
            yield

    def read_state(self) -> dict[str, Any] | None:
        if not self.state.exists():
            return None
        try:
            state = torch.load(self.state, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
            state = None
        if not isinstance(state, dict) or state.get("form") != _FORM:
            raise GanrecipeError(
                f"{self.state} is damaged, or from another release.\n{self.afresh}"
            )
        return state

    def write_state(self, state: dict[str, Any]) -> None:
        with files.replacing(self.state) as draft, draft.open("wb") as file:
            try:
                torch.save(state | {"form": _FORM}, file)
            except RuntimeError:  # which is how torch reports a full disk
                raise GanrecipeError(f"Could not write {self.state}. Make room for it.") from None

    def write_model(self, snapshot: Snapshot) -> None:
        """In pytorch-pretrained-biggan's format. The config stays the same as training goes on."""
        architecture = snapshot.architecture
        left_out = {"needs_precision", "stretches_well"}
        config = architecture.model_dump(by_alias=True, exclude=left_out, exclude_none=True)
        config |= {"class_embed_dim": architecture.z_dim, "output_dim": snapshot.side}
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in config.items())
        files.write_text(self.path / "config.json", "{\n" + ",\n".join(lines) + "\n}\n")
        with files.replacing(self.path / "model.safetensors") as draft:
            draft.write_bytes(save(unfold(snapshot.tensors, architecture)))
