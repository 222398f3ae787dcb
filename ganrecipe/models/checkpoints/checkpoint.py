"""The contents of a model's file, before any family has made sense of them."""

import itertools
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ganrecipe.deferred import Tensor
from ganrecipe.errors import quoted

Tensors = dict[str, Tensor]
Shapes = dict[str, tuple[int, ...]]
Note = str | float | tuple[float, ...] | None


class BadCheckpoint(Exception):
    """A file is not the model that it should be. The message completes "it ..."."""


class Checkpoint(NamedTuple):
    """A file's tensors under their own names, and any settings that came with them."""

    tensors: Tensors
    settings: dict[str, object]  # from a config.json
    notes: Mapping[str, Note]  # from the file itself, named as the tensors are

    def size(self, key: str, dim: int) -> int:
        if key not in self.tensors or self.tensors[key].ndim <= dim:
            raise BadCheckpoint(f"lacks {key}")
        return self.tensors[key].shape[dim]

    def count(self, key: Callable[[int], str]) -> int:
        """How many of `key(0)`, `key(1)` and so on there are."""
        return next(index for index in itertools.count() if key(index) not in self.tensors)

    def without(self, *endings: str) -> "Checkpoint":
        kept = {key: value for key, value in self.tensors.items() if not key.endswith(endings)}
        return self._replace(tensors=kept)

    def require(self, shapes: Shapes) -> None:
        """Insist on exactly these keys and shapes."""
        found = {key: tuple(tensor.shape) for key, tensor in self.tensors.items()}
        faults = [f"lacks {key}" for key in shapes if key not in found]
        faults += [f"has the unknown key {quoted(key)}" for key in found if key not in shapes]
        faults += [
            f"has {key} of shape {list(found[key])}, not {list(shape)}"
            for key, shape in shapes.items()
            if found.get(key, shape) != shape
        ]
        if faults:
            more = f", and has {len(faults) - 3} more faults" if len(faults) > 3 else ""
            raise BadCheckpoint("; ".join(faults[:3]) + more)
