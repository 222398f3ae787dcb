"""Finds the fit of a picture that a cell names, and makes it the first time."""

import glob
import json
from pathlib import Path

from ganrecipe import files, limits
from ganrecipe.errors import GanrecipeError
from ganrecipe.fitting.fits import Fields, Fit, from_document, read_document
from ganrecipe.fitting.optimise import fit_photograph
from ganrecipe.fitting.photographs import read_photograph
from ganrecipe.identity import hash_bytes, hash_file
from ganrecipe.inputs import Inputs
from ganrecipe.models.model import Model
from ganrecipe.progress import tell


def load_fit(written: str | Fields, shape: str, model: Model, inputs: Inputs) -> Fit | None:
    """None if the picture is yet to be fitted, and that is not allowed."""
    if not isinstance(written, str):
        return from_document(written, model)
    key, name = ("fit", written, shape, model.fingerprint), written
    if not name.lower().endswith(".json") and not _is_carried(name, shape, model, inputs):
        saved = inputs.once(("saved", key), lambda: _saved_fit(name, shape, model, inputs))
        if saved is None:
            return None
        inputs.documents[name] = saved
    fields = inputs.document(
        "fit", name, lambda: read_document(inputs.file(name, limits.FIT_BYTES))
    )
    return inputs.once(key, lambda: from_document(fields, model))


def _is_carried(name: str, shape: str, model: Model, inputs: Inputs) -> bool:
    known = inputs.documents.get(name)
    return isinstance(known, dict) and [known.get("model"), known.get("shape")] == [
        model.fingerprint,
        shape,
    ]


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
    """Its file, from the recipe's folder. A picture that is gone may still have its one fit."""
    path = inputs.locate(name)
    start = f"{path.stem[:100]}-{hash_bytes(f'{model.fingerprint} {shape}'.encode())[:6]}"
    found = list((inputs.folder / "genomes").glob(f"{glob.escape(start)}-*.json"))
    if not path.exists() and len(found) == 1:
        return f"genomes/{found[0].name}"
    return f"genomes/{start}-{hash_file(inputs.file(name, limits.MASK_BYTES))[:10]}.json"


def save_fit(fields: Fields, path: Path) -> None:
    files.write_text(path, json.dumps(fields) + "\n")
