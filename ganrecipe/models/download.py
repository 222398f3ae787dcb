"""Gets a published checkpoint onto this machine."""

import math
import time
from contextlib import suppress
from pathlib import Path

from ganrecipe import files
from ganrecipe.errors import GanrecipeError
from ganrecipe.models import store
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint
from ganrecipe.models.family import Architecture, Published
from ganrecipe.models.registry import named_models
from ganrecipe.progress import tell

TIMEOUT = (30, 60)  # seconds to connect, and of silence
PAUSES = (1, 2, 4, 8)  # seconds before each new try, when the last one brought nothing
_LONGEST_PAUSE = 120  # seconds, if the server asks for one
_TEMPORARY = {408, 429, 500, 502, 503, 504}


class _Interrupted(Exception):
    """A request failed. Another may succeed after `pause` seconds, unless that is infinite."""

    def __init__(self, reason: str, pause: float = 0) -> None:
        super().__init__(reason)
        self.pause = pause


def cached_path(model: Published) -> Path:
    return files.cache_folder() / "models" / model.file


def local_copies(model: Published) -> list[Path]:
    return [cached_path(model)] if cached_path(model).exists() else model.copies(model)


def obtain(model: Published, memory: int | None) -> store.Converted:
    """The model from our cache, else from another program's, else from its address."""
    from filelock import FileLock

    path = cached_path(model)
    if not path.exists():
        for copy in model.copies(model):
            with suppress(BadCheckpoint):  # that program keeps whatever it was sent
                return _checked(copy, model, memory)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):  # workers may share the cache
            if not path.exists():
                _download(model, path, memory)
    try:
        return _checked(path, model, memory)
    except BadCheckpoint as fault:
        remedy = f"Rename it, or delete it to download {model.name} again."
        raise GanrecipeError(f"{path} {fault}.\n{remedy}") from None


def _checked(path: Path, model: Published, memory: int | None) -> store.Converted:
    result = store.converted(store.Source.of(path), memory)
    _compare(result.architecture, model)
    return result


def _compare(found: Architecture, model: Published) -> None:
    if found != model.architecture:
        same = (m.name for m in named_models() if getattr(m, "architecture", None) == found)
        side = found.layers()[max(found.layers())].side
        what = next(same, f"another {found.family}")
        raise BadCheckpoint(f"holds {what}, which draws {side} pixels a side, and not {model.name}")


def _download(model: Published, path: Path, memory: int | None) -> None:
    """What has arrived is kept if the connection fails, so that the next run can resume."""
    address, draft = model.address(), path.with_name(f".{path.name}.partial")
    tell(f"Downloading {model.name} ({model.megabytes} MB), once.")
    try:
        _transfer(address, draft)
        source = store.Source.of(draft)
        _compare(store.convert(source, memory)[0], model)
        if model.sha256 and source.sha256 != model.sha256:
            raise BadCheckpoint("does not have the published checksum")
    except (BadCheckpoint, _Interrupted) as fault:
        if isinstance(fault, BadCheckpoint):
            draft.unlink()
        reason = f"what arrived {fault}" if isinstance(fault, BadCheckpoint) else fault
        raise GanrecipeError(
            f"Could not download {model.name}: {reason}.\n"
            f"Try again, or get the file another way.\n  From: {address}\n  Save as: {path}\n"
            "MODEL=pocket (with make) or --model pocket needs no download."
        ) from None
    files.promote(draft, path)


def _transfer(address: str, draft: Path) -> None:
    """Tries again for as long as the tries bring more of the file, and a few times beyond that."""
    pauses, most = iter(PAUSES), files.Stamp.of(draft).size
    while True:
        try:
            return _request(address, draft)
        except _Interrupted as fault:
            if files.Stamp.of(draft).size > most:
                pauses, most = iter(PAUSES), files.Stamp.of(draft).size
            pause = next(pauses, None)
            if pause is None or fault.pause > _LONGEST_PAUSE:
                raise
            time.sleep(max(pause, fault.pause))


def _request(address: str, draft: Path) -> None:
    """Asks for the part of the file that `draft` lacks."""
    import requests
    from tqdm import tqdm

    have = files.Stamp.of(draft).size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    try:
        with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT) as response:
            status = response.status_code
            if status == 416:  # there is nothing beyond what we have
                return
            if status not in (200, 206):
                asked = response.headers.get("Retry-After", "")
                pause = int(asked) if asked.isdecimal() else 0
                reason = f"the server answered {status}"
                raise _Interrupted(reason, pause if status in _TEMPORARY else math.inf)
            have = have if status == 206 else 0  # some servers can only start again
            total = have + int(response.headers.get("Content-Length", 0))
            bar = tqdm(total=total, initial=have, unit="B", unit_scale=True)
            with bar, draft.open("ab" if have else "wb") as file:
                for chunk in response.iter_content(1 << 14):
                    bar.update(file.write(chunk))
    except requests.RequestException:
        raise _Interrupted("the connection failed or was cut off") from None
