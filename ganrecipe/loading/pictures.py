"""Finds the fit of a picture that a cell names, and makes it the first time."""

import json
from pathlib import Path

from ganrecipe import files, limits
from ganrecipe.errors import GanrecipeError, Invalid
from ganrecipe.fitting.fits import Fit, from_document, read_document
from ganrecipe.fitting.optimise import fit_photograph
from ganrecipe.fitting.photographs import read_photograph
from ganrecipe.identity import hash_bytes, hash_file
from ganrecipe.inputs import Inputs
from ganrecipe.models.latents.files import Fields
from ganrecipe.models.model import Model
from ganrecipe.progress import tell


def load_fit(written: str | Fields, shape: str | None, model: Model, inputs: Inputs) -> Fit | None:
    """None if the picture is yet to be fitted, and that is not allowed."""
    fields = (
        _document(written, shape or "crop", model, inputs) if isinstance(written, str) else written
    )
    if fields is None:
        return None
    if shape and fields.get("shape") != shape:
        raise Invalid(f"This fit was not made with shape: {shape}", "Fit the picture again.")
    if not isinstance(written, str):
        return from_document(fields, model)
    return inputs.once(
        ("fit", written, shape, model.fingerprint), lambda: from_document(fields, model)
    )


def _document(name: str, shape: str, model: Model, inputs: Inputs) -> Fields | None:
    """A picture's fit stands under the picture's own name, so a record can carry it."""
    known = inputs.documents.get(name)
    suits = (
        isinstance(known, dict)
        and known.get("model") == model.fingerprint
        and known.get("shape") == shape
    )
    if not suits and not name.lower().endswith(".json"):
        key = "saved fit", name, shape, model.fingerprint
        if not (saved := inputs.once(key, lambda: _saved_fit(name, shape, model, inputs))):
            return None
        inputs.documents[name] = saved
    return inputs.document("fit", name, lambda: read_document(inputs.file(name, limits.FIT_BYTES)))


def _saved_fit(name: str, shape: str, model: Model, inputs: Inputs) -> Fields | None:
    saved = fit_name(name, shape, model, inputs)
    if not inputs.exists(saved):
        picture = inputs.file(name, limits.MASK_BYTES)
        if not inputs.may_fetch:
            read_photograph(picture)  # to report a bad one
            return None
        if inputs.memory:
            raise GanrecipeError(
                f"{picture} is not fitted yet, and fitting cannot keep to --memory.\n"
                "Run this once without that option."
            )
        tell(f"Fitting {picture.name} to {model.name}, which happens once.")
        fit = fit_photograph(read_photograph(picture), shape, model, inputs.device)
        save_fit(fit.document(model, shape), inputs.locate(saved))
    return read_document(inputs.file(saved, limits.FIT_BYTES))


def fit_name(name: str, shape: str, model: Model, inputs: Inputs) -> str:
    """Its file, from the recipe's folder."""
    path = inputs.file(name, limits.MASK_BYTES)
    made_from = hash_bytes(f"{hash_file(path)} {model.fingerprint} {shape}".encode())
    return f"genomes/{path.stem[:50]}-{made_from[:12]}.json"


def save_fit(fields: Fields, path: Path) -> None:
    files.write_text(path, json.dumps(fields) + "\n")
