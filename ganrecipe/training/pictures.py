"""Reads a folder of pictures, and divides them into classes, and into trained on and held out."""

import os
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ganrecipe import limits
from ganrecipe.errors import Invalid, UsageError, printable
from ganrecipe.fitting.photographs import cropped, read_photograph
from ganrecipe.identity import hash_bytes, hash_json
from ganrecipe.inputs import Inputs
from ganrecipe.progress import progress_bar, tell
from ganrecipe.specs.cells import RANDOM

FEWEST, MOST, CLASSES = 10, 20_000, 1000
_HELD_SHARE, _HELD_MOST = 8, 500  # one picture in so many is held out, up to a number
_READERS = 8  # threads at most, since each holds a whole photograph
_CLUTTER = ".", "__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini"  # that systems leave in folders


class Pictures(NamedTuple):
    pixels: Tensor  # [N, side, side, 3], in bytes; those that are held out come first
    labels: Tensor  # [N], the row of each one's class
    classes: list[str]
    held: int
    skipped: int
    fingerprint: str  # the same for the same pictures in the same classes, whatever their names

    @property
    def class_weights(self) -> Tensor:
        """[N, classes]."""
        return F.one_hot(self.labels, len(self.classes)).float()

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.classes, self.labels.bincount().tolist(), strict=True))

    def __str__(self) -> str:
        classes = f"{len(self.classes)} classes" if len(self.classes) > 1 else "one class"
        return f"There are {len(self.labels):,} pictures in {classes}, and {self.held} are held out"


class _Picture(NamedTuple):
    sha256: str
    label: str
    pixels: Tensor


def list_files(folder: Path, model: Path) -> list[Path]:
    """Every file in `folder` and below it, except for those of `model` and hidden ones."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. Name the one that has your pictures.")
    found: list[Path] = []
    seen = {model.resolve()}  # links may lead in a circle
    for top, folders, names in os.walk(folder, onerror=_report, followlinks=True):
        if (real := Path(top).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_CLUTTER))
        found += [Path(top, name) for name in sorted(names) if not name.startswith(_CLUTTER)]
        if len(found) > MOST:
            raise UsageError(f"{folder} has over {MOST:,} files. Train on a part of them.")
    _check(folder, len(found), {_class_of(path, folder) for path in found})
    return found


def read_pictures(folder: Path, paths: list[Path], side: int) -> Pictures:
    """Each is cropped to a square about its centre. What cannot be used is reported."""
    found: dict[str, Path] = {}
    pictures, skipped = [], []
    pool = ThreadPoolExecutor(min(_READERS, torch.get_num_threads()))
    with pool, progress_bar("Reading", len(paths)) as progress:
        for path, read in zip(paths, pool.map(partial(_read, folder, side), paths), strict=True):
            if isinstance(read, str):
                skipped.append(f"{path}: {read}")
            elif found.setdefault(read.sha256, path) != path:
                skipped.append(f"{path}: This is the same picture as {found[read.sha256]}")
            else:
                pictures.append(read)
            progress(1)
    for line in skipped:
        tell(printable(f"Skipped {line}."))
    _check(folder, len(pictures), set())
    return _divided(sorted(pictures), len(skipped))


def _read(folder: Path, side: int, path: Path) -> _Picture | str:
    """The picture, or what is wrong with it."""
    try:
        image = read_photograph(Inputs().file(str(path), limits.MASK_BYTES))
    except Invalid as fault:
        return fault.message
    pixels = cropped(image, side, side)
    return _Picture(hash_bytes(pixels.tobytes()), _class_of(path, folder), torch.tensor(pixels))


def _divided(pictures: list[_Picture], skipped: int) -> Pictures:
    """They come in the order of their hashes, which is as good as shuffled."""
    held: list[_Picture] = []
    trained: list[_Picture] = []
    left = Counter(picture.label for picture in pictures)
    wanted = min(max(2, len(pictures) // _HELD_SHARE), _HELD_MOST)
    for picture in pictures:
        is_held = len(held) < wanted and left[picture.label] > 1
        (held if is_held else trained).append(picture)
        left[picture.label] -= is_held
    if len(held) < 2:
        raise UsageError(
            "Each subfolder is a class, and needs several pictures. Use fewer folders."
        )
    rows = {name: row for row, name in enumerate(sorted(left))}
    pixels = torch.stack([picture.pixels for picture in held + trained])
    labels = torch.tensor([rows[picture.label] for picture in held + trained])
    fingerprint = hash_json([picture[:2] for picture in pictures])
    return Pictures(pixels, labels, list(rows), len(held), skipped, fingerprint)


def _class_of(path: Path, folder: Path) -> str:
    """Its subfolder's name, or the folder's own. macOS spells accents apart from their letters."""
    name = [*path.relative_to(folder).parts[:-1], folder.resolve().name][0]
    return printable(unicodedata.normalize("NFC", name)).strip() or "pictures"


def _check(folder: Path, count: int, classes: set[str]) -> None:
    if count < FEWEST:
        raise UsageError(
            f"Training needs at least {FEWEST} pictures, and {folder} has no more than {count}."
            " 50 to 500 are best."
        )
    if len(classes) > CLASSES:
        raise UsageError(f"{folder} has over {CLASSES} subfolders, and each one would be a class.")
    if RANDOM in classes:
        raise UsageError(f"In a recipe, '{RANDOM}' means any class. Rename the folder {RANDOM}.")


def _report(error: OSError) -> None:
    tell(printable(f"Skipped {error.filename}: {error.strerror}."))
