"""Proves that a recipe still draws the picture that it drew."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ganrecipe import files
from ganrecipe.engine.drawing import Pixels
from ganrecipe.errors import UsageError
from ganrecipe.identity import hash_json
from ganrecipe.loading.work import Work
from ganrecipe.output import partial
from ganrecipe.output.target import Seal, Target
from ganrecipe.recipe.document import SUFFIXES
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows import golden
from ganrecipe.workflows.lock import FORMAT, Lock
from ganrecipe.workflows.saving import Saving


class Verdict(NamedTuple):
    passed: bool
    message: str


class Stored(NamedTuple):
    name: str
    lock: Lock
    pixels: Pixels


class Verifier:
    """For a recipe, and the golden image and lock file in the folder `golden` beside it."""

    def __init__(
        self, work: Work, recipe: Path, settings: Sequence[str], renderer: Renderer, saving: Saving
    ) -> None:
        """`settings` say, as name=value, what the command changes in the recipe."""
        self.work, self.renderer, self.saving = work, renderer, saving
        self.folder = recipe.parent / "golden"
        self.lock = Lock.of(work, recipe.name)
        self.plain_name = self._plain_name(recipe)
        self.name = self.plain_name + _suffix(settings)

    def verify(self) -> Verdict:
        """A failure leaves a picture of before, after and their difference."""
        stored = self._stored(self.name) or self._stored(self.plain_name)
        if stored is None:
            return Verdict(
                False, f"{self._image(self.name)} or its lock file is missing or damaged"
            )
        now = golden.sample(self.work, self.renderer)
        changes, gap = stored.lock.changes(self.lock, self.work), self._gap(stored, now)
        if gap is None and not changes:
            return Verdict(True, "ok" + self._weakness(stored.lock))
        if gap is None and stored.lock.plan == self.lock.plan:
            return Verdict(True, f"ok, though {' and '.join(changes)} changed")
        cause = " and ".join(changes) or self._unknown_cause(stored.lock)
        if gap is None:
            return Verdict(False, f"{cause} changed, and the golden image is only a sample of it")
        comparison = Path("out", "verify", f"{self.name}.png")
        try:
            self._save(golden.compared(stored.pixels, now), comparison, "comparison")
        except UsageError as refusal:
            return Verdict(
                False, f"{cause} changed: {gap}. The comparison was not saved: {refusal}"
            )
        return Verdict(False, f"{cause} changed: {gap}. See {comparison}")

    def update(self) -> Verdict:
        """Files that still match are left alone, so that git sees no change."""
        stored, plain = self._stored(self.name), self._stored(self.plain_name)
        if stored is None and plain and not plain.lock.changes(self.lock, self.work):
            stored = plain  # which was recorded with these very settings
        name, now = stored.name if stored else self.name, golden.sample(self.work, self.renderer)
        if stored is None or self._gap(stored, now):
            is_unsealed = stored is not None and stored.lock.format == 1
            self._save(now, self._image(name), "golden image", is_unsealed)
        elif stored.lock.format == FORMAT and not stored.lock.changes(self.lock, self.work):
            return Verdict(True, "unchanged")
        files.write_text(self.folder / f"{name}.json", self.lock.model_dump_json(indent=2) + "\n")
        return Verdict(True, "recorded")

    def _plain_name(self, recipe: Path) -> str:
        """The recipe's name without its ending, unless a recipe with another ending has that."""
        lock = Lock.read(self.folder / f"{recipe.stem}.json")
        owner = lock.name if lock and lock.name else recipe.name
        if lock and not lock.name and lock.changes(self.lock, self.work):
            owner = next(iter(set(_namesakes(recipe)) - {recipe.name}), recipe.name)
        is_taken = owner != recipe.name and owner in _namesakes(recipe)
        has_own = (self.folder / f"{recipe.name}.json").exists()
        return recipe.name if is_taken or has_own else recipe.stem

    def _image(self, name: str) -> Path:
        return self.folder / f"{name}.png"

    def _stored(self, name: str) -> Stored | None:
        from PIL import Image

        lock = Lock.read(self.folder / f"{name}.json")
        try:
            with Image.open(self._image(name), formats=["PNG"]) as image:
                return Stored(name, lock, np.asarray(image.convert("RGB"))) if lock else None
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return None

    def _gap(self, stored: Stored, now: Pixels) -> str | None:
        if stored.lock.size != self.lock.size:
            return "its size was {}×{}".format(*stored.lock.size)
        return golden.gap(stored.pixels, now)

    def _plug_ins(self) -> list[str]:
        return [str(each) for each in self.lock.dependencies if each.kind == "plug-in"]

    def _weakness(self, lock: Lock) -> str:
        if lock.format == FORMAT or not (self.work.frames > 3 or self._plug_ins()):
            return ""
        return ", but its old lock file covers three frames at most, and no plug-in. Use --update"

    def _unknown_cause(self, lock: Lock) -> str:
        was, now = (", ".join(map(" ".join, each.versions.items())) for each in (lock, self.lock))
        suspects = self._plug_ins() if lock.format == 1 else []
        return " or ".join([*suspects, f"the renderer (it was {was}, and is {now})"])

    def _save(self, pixels: Pixels, path: Path, kind: str, force: bool = False) -> None:
        from PIL import Image

        target = Target(path, Seal(kind), force or self.saving.force)
        self.saving.spare_inputs(path, self.work)
        target.check()
        with partial.workspace(path) as folder:
            Image.fromarray(pixels).save(folder / "encoding", "PNG", optimize=True)
            target.replace_with(folder / "encoding")


def _namesakes(recipe: Path) -> list[str]:
    found = (path for path in recipe.parent.iterdir() if path.stem == recipe.stem)
    return [path.name for path in found if path.suffix.lower() in SUFFIXES]


def _suffix(settings: Sequence[str]) -> str:
    """Readable, and fit for any file system. The hash keeps apart settings that look alike here."""
    if not settings:
        return ""
    readable = re.sub(r"[^\w=.-]+", "_", "-".join(re.sub(r"=.*[/\\]", "=", s) for s in settings))
    return f"-{readable[:40]}-{hash_json(list(settings))[:8]}"
