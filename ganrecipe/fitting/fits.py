"""A fit as a JSON document, which is kept in genomes/ and carried by pictures."""

import base64
import json
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ganrecipe import limits
from ganrecipe.errors import Invalid, quoted
from ganrecipe.fitting.sizes import WIDEST
from ganrecipe.maps.residuals import Residual
from ganrecipe.models.family import Layer
from ganrecipe.models.latents.files import Fields
from ganrecipe.models.model import Model

FORMAT = 1


class Fit(NamedTuple):
    cell: Fields  # as a recipe would write it
    residuals: tuple[Residual, ...]

    def document(self, model: Model, shape: str) -> Fields:
        sizes = [
            [r.layer, r.height, r.width, len(r.codes) // (r.height * r.width)]
            for r in self.residuals
        ]
        numbers = zlib.compress(b"".join(r.codes + r.basis for r in self.residuals))
        return {
            "fit": FORMAT,
            "model": model.fingerprint,
            "shape": shape,
            "cell": self.cell,
            "residuals": sizes,
            "numbers": base64.b64encode(numbers).decode(),
        }


def read_document(path: Path) -> Fields:
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Invalid(f"{path} is damaged", "Delete it, and the picture will be fitted again.")
    return fields


def from_document(fields: Fields, model: Model) -> Fit:
    if fields.get("fit") != FORMAT:
        remedy = "Name a picture, or a file from `ganrecipe fit` of this release or an earlier one."
        raise Invalid("This is not a fit that ganrecipe can read", remedy)
    if fields.get("model") != model.fingerprint:
        raise Invalid(
            f"This was fitted to {quoted(fields.get('model'))}, and not to {model.name}",
            "Use that model, or fit the picture to this one.",
        )
    try:
        return Fit(dict(fields["cell"]), _residuals(fields, model.architecture.layers()))
    except (LookupError, TypeError, ValueError, zlib.error):
        raise Invalid("This fit is damaged", "Fit the picture again.") from None


def _residuals(fields: Fields, layers: dict[int, Layer]) -> tuple[Residual, ...]:
    numbers = zlib.decompressobj().decompress(base64.b64decode(fields["numbers"]), limits.FIT_BYTES)
    residuals, start = dict[int, Residual](), 0
    for layer, height, width, rank in fields["residuals"]:
        channels, side, tall = layers[layer]
        bounds = (layer, 0, 99), (height, 1, WIDEST * (tall or side)), (width, 1, WIDEST * side)
        if not all(type(n) is int and a <= n <= b for n, a, b in (*bounds, (rank, 1, channels))):
            raise ValueError
        middle = start + height * width * rank
        codes, basis = numbers[start:middle], numbers[middle : middle + 4 * rank * channels]
        start = middle + 4 * rank * channels
        if start > len(numbers) or not np.abs(np.frombuffer(basis, "<f4")).max() < 1e6:
            raise ValueError
        residuals[layer] = Residual(layer, height, width, channels, codes, basis)
    return tuple(residuals.values())
