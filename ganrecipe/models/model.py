"""Finds the model that a recipe names, without loading its weights."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from ganrecipe import files
from ganrecipe.errors import GanrecipeError, Invalid, did_you_mean, quoted
from ganrecipe.identity import Dependency
from ganrecipe.inputs import Inputs
from ganrecipe.models import download, store
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint
from ganrecipe.models.checkpoints.reader import read_config
from ganrecipe.models.family import Architecture, BuiltIn, Published
from ganrecipe.models.registry import FAMILIES, named_model, named_models

_WEIGHTS = "pytorch_model.bin", "model.safetensors", "weights.npz"  # in a model's folder
_CONFIG = "config.json"
_BAD_FILE = "Get the file again, or name another model; `ganrecipe models` lists them."

_recent: dict[tuple[str, Path], store.StoredWeights] = {}


class Model(NamedTuple):
    reference: str  # its name, or its path as the recipe or the caller wrote it
    location: str  # its name, or its absolute path
    architecture: Architecture
    weights: store.StoredWeights

    @property
    def name(self) -> str:
        return Path(self.reference.replace("\\", "/")).name or self.reference

    @property
    def fingerprint(self) -> str:
        """What a fit is tied to: its name if it has one, and else the hash of its weights."""
        return self.location if named_model(self.location) else self.dependencies()[0].sha256

    def dependencies(self) -> list[Dependency]:
        """The hashes of its files. A published model is downloaded first, if need be."""
        hashes = self.weights.prepare().hashes
        return [Dependency(kind, self.reference, sha256) for kind, sha256 in hashes.items()]


def find_model(reference: str, inputs: Inputs) -> Model:
    """The model with this name, or at this path from the recipe's folder."""
    return inputs.once(("model", reference), lambda: _find(reference, inputs))


def _find(reference: str, inputs: Inputs) -> Model:
    named = named_model(reference)
    if isinstance(named, Published):
        weights = _loaded(_PublishedWeights(named.name), files.cache_folder())
        return Model(named.name, named.name, named.architecture, weights)
    try:
        source = _source(str(named.folder) if isinstance(named, BuiltIn) else reference, inputs)
        if source.config is None:
            architecture = store.converted(source, inputs.memory).architecture
        else:
            architecture = _configured(source.config)
    except BadCheckpoint as fault:
        raise Invalid(f"{quoted(reference)} {fault}", _BAD_FILE) from None
    weights = _loaded(_FileWeights(source), source.path)
    if named:
        return Model(named.name, named.name, architecture, weights)
    return Model(reference, str(inputs.locate(reference)), architecture, weights)


def _source(reference: str, inputs: Inputs) -> store.Source:
    """A config.json belongs to the weights that have one of the usual names beside it."""
    path = inputs.locate(reference)
    if path.is_dir():
        present = [file for name in _WEIGHTS if (file := inputs.locate(f"{path}/{name}")).is_file()]
        config = inputs.locate(f"{path}/{_CONFIG}")
        if not present:
            message = f"The folder {quoted(reference)} has no {' or '.join(_WEIGHTS[:2])}"
            raise Invalid(message, "Name the model's own file.")
        path = present[0]
    elif path.is_file():
        if Path(reference).name not in _WEIGHTS:
            return store.Source.of(path)
        config = inputs.locate(str(Path(reference).with_name(_CONFIG)))
    elif path.suffix or len(Path(reference).parts) > 1:
        raise Invalid(f"There is no file {path}", "A path in a recipe starts from its folder.")
    else:
        remedy = did_you_mean(reference, [model.name for model in named_models()])
        remedy = "\n".join([remedy, *FAMILIES.failures])
        raise Invalid(f"There is no model {quoted(reference)}", remedy)
    return store.Source.of(path, read_config(config) if config.is_file() else None)


def _configured(config: dict[str, Any]) -> Architecture:
    for family in FAMILIES.each():
        try:
            if architecture := family.from_config(config):
                return architecture
        except ValidationError as error:
            raise store.impossible(error, f"a {_CONFIG} with ") from None
    raise BadCheckpoint(f"has a {_CONFIG} that describes no generator that ganrecipe knows")


class _PublishedWeights(store.StoredWeights):
    name: str

    def convert(self, memory: int | None) -> store.Converted:
        model = named_model(self.name)
        assert isinstance(model, Published)
        return download.obtain(model, memory)


class _FileWeights(store.StoredWeights):
    file: store.Source

    def parts(self) -> list[Any]:
        return [self.file.sha256, self.file.config]

    def convert(self, memory: int | None) -> store.Converted:
        try:
            return store.converted(self.file, memory)
        except BadCheckpoint as fault:
            raise GanrecipeError(f"{self.file.path} {fault}.\n{_BAD_FILE}") from None


def _loaded(weights: store.StoredWeights, place: Path) -> store.StoredWeights:
    """The same weights from an earlier render, if they are among the last two that were used."""
    key = weights.key, place
    _recent[key] = _recent.pop(key, weights)
    for stale in list(_recent)[:-2]:
        del _recent[stale]
    return _recent[key]
