"""Finds the model that a recipe names, without loading it."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ganrecipe import files
from ganrecipe.errors import GanrecipeError, Invalid, did_you_mean, quoted
from ganrecipe.models import catalog, download, store
from ganrecipe.models.biggan.deep.architecture import BigGANDeep
from ganrecipe.models.checkpoints.reader import read_config
from ganrecipe.models.family import Architecture, BadCheckpoint

NAMES = [catalog.POCKET, *catalog.PUBLISHED]

_POCKET = store.Source(files.DATA / "pocket" / "weights.npz", files.DATA / "pocket" / "config.json")


class Model(NamedTuple):
    architecture: Architecture
    weights: store.StoredWeights

    @property
    def name(self) -> str:
        return self.weights.name


class _Published(store.StoredWeights):
    def fetch(self) -> store.Converted:
        return download.obtain(catalog.PUBLISHED[self.name])


class _OnDisk(store.StoredWeights):
    source: store.Source

    def fetch(self) -> store.Converted:
        try:
            return store.converted(self.source)
        except BadCheckpoint as fault:
            raise GanrecipeError(f"{self.source.path} {fault}.\n{_BAD_FILE}") from None


_BAD_FILE = "Get the file again, or name another model; `ganrecipe models` lists them."


def find_model(name: str, folder: Path) -> Model:
    """The model with this name, or at this path from `folder`."""
    if name.lower() in catalog.PUBLISHED:
        return _open(name.lower(), None, str(files.cache_folder()))
    if name.lower() == catalog.POCKET:
        return _open(catalog.POCKET, _POCKET, _POCKET.stamp())
    source = _source(name, folder)
    try:
        return _open(Path(name).name or name, source, source.stamp())
    except BadCheckpoint as fault:
        raise Invalid(f"{quoted(name)} {fault}", _BAD_FILE) from None


def pocket_scenes() -> list[int]:
    """The classes for which pocket has a scene of their own."""
    scenes = read_config(files.DATA / "pocket" / "config.json")["scenes"]
    assert isinstance(scenes, list)
    return scenes


def _source(name: str, folder: Path) -> store.Source:
    path = files.resolve(name, folder)
    if path.is_dir():
        weights, config = path / "pytorch_model.bin", path / "config.json"
        if not weights.is_file():
            raise Invalid(
                f"The folder {quoted(name)} has no pytorch_model.bin", "Name the model's own file."
            )
        return store.Source(weights, config if config.is_file() else None)
    if path.is_file():
        return store.Source(path)
    if path.suffix or len(Path(name).parts) > 1:
        raise Invalid(f"There is no file {path}", "A path in a recipe starts from its folder.")
    raise Invalid(f"There is no model {quoted(name)}", did_you_mean(name, NAMES))


@lru_cache(maxsize=2)  # so that weights, once loaded, stay loaded for the next render
def _open(name: str, source: store.Source | None, stamp: str) -> Model:
    if source is None:
        return Model(catalog.PUBLISHED[name].architecture, _Published(name, stamp))
    weights = _OnDisk(name, stamp, source)
    if source.config is None:
        return Model(store.converted(source).architecture, weights)
    try:
        return Model(BigGANDeep.model_validate(read_config(source.config)), weights)
    except ValidationError:
        raise BadCheckpoint("has a config.json that does not describe a BigGAN-deep") from None
