"""From a picture back to its recipe."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import yaml

from ganrecipe import limits
from ganrecipe.errors import Invalids, printable
from ganrecipe.models.catalog import PUBLISHED
from ganrecipe.models.download import local_copies
from ganrecipe.models.model import find_model
from ganrecipe.output.provenance import Record, read_record
from ganrecipe.plan.load import PathLike, Work, chosen_model
from ganrecipe.progress import tell
from ganrecipe.recipe.document import Document, RecipeLike
from ganrecipe.recipe.output import PICTURES
from ganrecipe.recipe.overrides import Changes
from ganrecipe.recipe.yaml_text import NUMBER
from ganrecipe.specs.assets import Assets


def is_picture(recipe: RecipeLike) -> bool:
    return isinstance(recipe, str | Path) and Path(recipe).suffix.lower() in PICTURES


def open_work(recipe: RecipeLike, model: PathLike | None = None, changes: Changes = ()) -> Work:
    """A recipe, or the one that a picture carries."""
    if not is_picture(recipe):
        return Work.open(recipe, model, changes)
    path = Path(str(recipe))
    record = read_record(path)
    folder = find_files(record, path, model)
    document = Document.carried(record.recipe, path, folder).changed(changes)
    return Work(document, Assets(folder), chosen_model(model))


def find_files(record: Record, picture: Path, model: PathLike | None = None) -> Path:
    """Where its masks and model are: beside it, or in the working folder. Says what is amiss."""
    found = {folder: _differences(record, folder, model) for folder in (picture.parent, Path())}
    folder = min(found, key=lambda folder: len(found[folder]))
    for difference in found[folder]:
        tell(f"{picture}: {difference}")
    return folder


def as_yaml(record: Record) -> str:
    recipe = dict(record.recipe)
    if isinstance(hacks := recipe.get("hacks"), dict):  # layers read better without quotes
        recipe["hacks"] = {int(k) if k.lstrip("-").isdecimal() else k: v for k, v in hacks.items()}
    return yaml.dump(recipe, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=100)


class _Dumper(yaml.SafeDumper):
    """Also quotes text that a recipe's reader would take for a number, such as 1e3."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", NUMBER, list("+-.0123456789"))


def _differences(record: Record, folder: Path, model: PathLike | None = None) -> list[str]:
    """What stands between `record` and the same pixels, with its files looked for in `folder`."""
    found = [
        _mask_difference(name, sha256, Assets(folder)) for name, sha256 in record.masks.items()
    ]
    found.append(_weights_difference(record, folder, model))
    if record.draft:
        found.append("it was a draft; --draft comes nearest.")
    if (made_by := record.versions.get("ganrecipe")) != version("ganrecipe"):
        found.append(f"it was drawn by ganrecipe {made_by}; this is {version('ganrecipe')}.")
    return [printable(difference) for difference in found if difference]


def _mask_difference(name: str, sha256: str, assets: Assets) -> str | None:
    try:
        if hashlib.sha256(assets.read(name, limits.MASK_BYTES)).hexdigest() != sha256:
            return f"the mask {name} differs from the one that it was drawn with."
    except Invalids:
        return f"the mask {name} is missing; copy it to {assets.folder / name}."
    return None


def _weights_difference(record: Record, folder: Path, replacement: PathLike | None) -> str | None:
    name = str(record.recipe.get("model"))
    try:
        model = find_model(chosen_model(replacement) or name, folder)
    except Invalids:
        return f"the model {name} (SHA-256 {record.weights}) is missing; --model can name it."
    if model.name in PUBLISHED and not local_copies(PUBLISHED[model.name]):
        return f"{name} is not downloaded yet, so its weights are not compared."
    if model.weights.file.sha256 != record.weights:
        return f"the weights differ from those that it was drawn with (SHA-256 {record.weights})."
    return None
