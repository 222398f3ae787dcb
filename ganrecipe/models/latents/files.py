"""Reads a saved latent or direction into a small JSON document, which a picture can carry."""

import base64
import json
import math
import warnings
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ganrecipe import limits
from ganrecipe.errors import Invalid, quoted
from ganrecipe.geometry import Floats
from ganrecipe.identity import Node, hash_bytes
from ganrecipe.inputs import Inputs
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint
from ganrecipe.models.checkpoints.formats import Unread, contents

# The last part of an array's name, and the space that the name shows it to be in.
_NAMES = {"w": "w", "ws": "w", "dlatents": "w", "latent": "w", "z": "z", "normu": "z"}
_CLASSES = "cls", "classes", "class"  # of which the first holds logits
_LONGEST = 1 << 17  # numbers in one latent

Fields = dict[str, Any]


class Saved(Node):
    """One row of numbers, or one for each layer. The last `classes` of a row weigh classes."""

    rows: int
    numbers: bytes  # float32
    space: str | None  # if the file says
    classes: int

    def parts(self) -> list[Any]:
        return [self.rows, hash_bytes(self.numbers), self.classes]

    @cached_property
    def array(self) -> Floats:
        return np.frombuffer(self.numbers, "<f4").reshape(self.rows, -1)

    @property
    def width(self) -> int:
        return self.array.shape[1] - self.classes


def document_name(name: str, index: int | None) -> str:
    return name if index is None else f"{name}#{index}"


def read_saved(kind: str, written: str | Fields, index: int | None, inputs: Inputs) -> Saved:
    """From a file's name, or from a document that is written in the recipe."""
    if not isinstance(written, str):
        return _saved(written)
    name = document_name(written, index)
    fields = inputs.document(kind, name, partial(_read, written, index, inputs))
    return inputs.once((kind, name), lambda: _saved(fields))


def _saved(fields: Any) -> Saved:
    try:
        rows, classes, space = fields["rows"], fields.get("classes", 0), fields.get("space")
        saved = Saved(rows, base64.b64decode(fields["numbers"]), space, classes)
        is_sound = type(classes) is int and rows > 0 and 0 <= classes < saved.array.shape[1]
        if is_sound and space in (None, "z", "w") and np.abs(saved.array).max() < 1e6:
            return saved
    except (TypeError, LookupError, ValueError, AttributeError):
        pass
    remedy = "Save it again. Its numbers have to be finite, and below a million."
    raise Invalid("This is not a sound latent or direction", remedy)


def _read(name: str, index: int | None, inputs: Inputs) -> Fields:
    path = inputs.file(name, limits.LATENT_BYTES)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            start = file.read(9)
            file.seek(0)
            if path.suffix.lower() == ".json":
                return json.loads(file.read(limits.FILE_BYTES))
            if start.startswith(b"\x93NUMPY"):
                return as_document(_entry(_mapped(path), index), None)
            found = {key: x for key, x in contents(file).items() if isinstance(x, Unread)}
            return _from_named(found, index)
    except Invalid as fault:
        raise Invalid(f"{quoted(name)} {fault.message}", fault.remedy) from None
    except BadCheckpoint as fault:
        raise Invalid(f"{quoted(name)} {fault}", "Save just the latent, as .npy.") from None
    except Exception:  # a damaged file can trip the readers in any way at all
        remedy = "Save it as plain numbers, in a .npy, .npz or .pt file."
        raise Invalid(f"{quoted(name)} is damaged, or is not a saved latent", remedy) from None


def _mapped(path: Path) -> Floats:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.dtype.kind not in "fiu":
        raise ValueError
    return array


def _from_named(arrays: dict[str, Unread], index: int | None) -> Fields:
    ends = {key: key.rpartition(".")[2] for key in arrays}
    latents = [key for key in arrays if ends[key] in _NAMES] or list(arrays)
    if len({ends[key] for key in latents}) != 1:
        names = ", ".join(map(quoted, latents[:6]))
        raise Invalid(f"has no one latent among its arrays: {names}", "Save just that, as .npy.")
    if len(latents) > 1 or ends[latents[0]] != latents[0]:  # one for each picture
        latents, index = [latents[_chosen(len(latents), index)]], None
    latent = _entry(_load(arrays[latents[0]]), index)
    key = next((key for key in arrays if ends[key] in _CLASSES), None)
    if key is None:
        return as_document(latent, _NAMES.get(ends[latents[0]]))
    classes = _entry(_load(arrays[key]), index)
    classes = 1 / (1 + np.exp(-classes)) if ends[key] == _CLASSES[0] else classes
    classes = np.broadcast_to(classes, (len(latent), classes.shape[1]))
    return as_document(np.hstack([latent, classes]), "z") | {"classes": classes.shape[1]}


def _load(array: Unread) -> Floats:
    if array.cost + array.offset > limits.LATENT_BYTES // 4:
        raise Invalid("is far larger than a latent", "Is it the right file?")
    return array.load().numpy()


def _entry(array: Floats, index: int | None) -> Floats:
    """[rows, width], from an array that may hold several latents."""
    if array.ndim == 3 or (array.ndim == 2 and index is not None):
        array = array[_chosen(len(array), index)]
    elif index:
        _chosen(1, index)
    if array.ndim not in (1, 2) or not 0 < math.prod(array.shape) <= _LONGEST:
        remedy = "A latent is one row of numbers, or one row for each layer."
        raise Invalid(f"holds an array of shape {list(array.shape)}", remedy)
    return np.atleast_2d(array).astype("<f4")


def _chosen(count: int, index: int | None) -> int:
    if (index is None and count > 1) or (index or 0) >= count:
        remedy = f"Say which with `index`, from 0 to {count - 1}."
        raise Invalid(f"holds {count} latent{'s' * (count != 1)}", remedy)
    return index or 0


def as_document(array: Floats, space: str | None) -> Fields:
    numbers = base64.b64encode(array.astype("<f4").tobytes()).decode()
    return {"rows": len(array), "numbers": numbers} | ({"space": space} if space else {})
