"""Gets a published checkpoint onto this machine."""

import hashlib
import os
import sys
from pathlib import Path

from ganrecipe import files
from ganrecipe.errors import GanrecipeError
from ganrecipe.models import store
from ganrecipe.models.catalog import Published
from ganrecipe.models.family import Architecture, BadCheckpoint

_TIMEOUT = (3, 20)  # seconds to connect, and of silence


def cached_path(model: Published) -> Path:
    return files.cache_folder() / "models" / model.file


def obtain(model: Published) -> store.Converted:
    """The model from our cache, else from pytorch-pretrained-biggan's, else from its address."""
    path = cached_path(model)
    if not path.exists():
        for copy in package_copies(model):
            try:
                return _checked(copy, model)
            except BadCheckpoint:
                continue  # that package keeps whatever it was sent
        _download(model, path)
    try:
        return _checked(path, model)
    except BadCheckpoint as fault:
        raise GanrecipeError(
            f"{path} {fault}.\nDelete it to download {model.name} again."
        ) from None


def local_copies(model: Published) -> list[Path]:
    return [cached_path(model)] if cached_path(model).exists() else package_copies(model)


def package_copies(model: Published) -> list[Path]:
    """Its files are named by the hash of their address, and have a .json beside them."""
    default = Path.home() / ".pytorch_pretrained_biggan"
    folder = Path(os.environ.get("PYTORCH_PRETRAINED_BIGGAN_CACHE") or default)
    if not folder.is_dir():
        return []
    name = hashlib.sha256(model.address().encode()).hexdigest()
    return sorted(path for path in folder.glob(f"{name}*") if path.suffix != ".json")


def _checked(path: Path, model: Published) -> store.Converted:
    result = store.converted(store.Source(path))
    _compare(result.architecture, model)
    return result


def _compare(found: Architecture, model: Published) -> None:
    if found != model.architecture:
        raise BadCheckpoint(f"is a different model from {model.name}")


def _download(model: Published, path: Path) -> None:
    import pooch
    import requests

    address = model.address()
    print(f"Downloading {model.name} ({model.megabytes} MB), once.", file=sys.stderr)
    download = pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 18, timeout=_TIMEOUT)
    try:
        with files.replacing(path) as draft:
            download(address, str(draft), None)
            _compare(store.convert(store.Source(draft))[0], model)
            if model.sha256 and files.sha256(draft) != model.sha256:
                raise BadCheckpoint("does not have the published checksum")
        return
    except BadCheckpoint as fault:
        reason = f"what arrived {fault}"
    except requests.HTTPError as error:
        reason = f"the server answered {getattr(error.response, 'status_code', error)}"
    except requests.RequestException:
        reason = "the connection failed or was cut off"
    raise GanrecipeError(
        f"Could not download {model.name}: {reason}.\n"
        f"Try again, or get the file another way.\n  From: {address}\n  Save as: {path}\n"
        "MODEL=pocket (with make) or --model pocket needs no download."
    )
