"""A lock file: what a golden image was drawn from."""

import json
import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ganrecipe.errors import GanrecipeError
from ganrecipe.identity import Dependency, digest, hash_bytes, hash_json
from ganrecipe.loading.work import Work
from ganrecipe.output import portable
from ganrecipe.output.recording import versions
from ganrecipe.recipe.document import is_absolute
from ganrecipe.workflows.golden import sampled_frames

FORMAT = 2


class Lock(BaseModel):
    format: int = FORMAT
    name: str = ""  # of the recipe's file
    recipe: str  # a hash of the values of every frame, which is the same in every release
    plan: str = ""  # a hash of their stages, which shows that an edit changes no pixel
    dependencies: list[Dependency]
    size: tuple[int, int]
    versions: dict[str, str]

    @staticmethod
    def of(work: Work, name: str) -> "Lock":
        recipes, keys, found = [], [], dict[Dependency, None]()
        for _, plan in work.plans():
            dependencies = plan.loaded.dependencies()
            names = portable.public_names(dependencies)
            # Without the model's name, because the same weights may go by another.
            recipes.append(hash_json(portable.frame_recipe(work, plan, names) | {"model": None}))
            keys.append(plan.key)
            found |= {d._replace(name=names.get(d.name, d.name)): None for d in dependencies}
        animation = work.document.animation
        if work.document.sound:  # whose curves may differ in a last digit on another processor
            recipe, changes = portable.whole_recipe(work, names)
            recipes = [hash_json([recipe | {"model": None}, changes])]
        timing = animation and (animation.rate, animation.loop)
        return Lock(
            name=name,
            recipe=hash_json([recipes, timing]),
            plan=digest(keys, timing),
            dependencies=[each for each in found if each.kind != "recipe"],
            size=(plan.box.x.length, plan.box.y.length),
            versions=versions(),
        )

    @staticmethod
    def read(path: Path) -> "Lock | None":
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT:
                raise GanrecipeError(f"{path} is from a later ganrecipe. Upgrade to read it.")
            if fields["format"] == 1:
                fields["dependencies"] = [Dependency("weights", "", fields["weights"])]
            return Lock.model_validate(fields)
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def changes(self, now: "Lock", work: Work) -> list[str]:
        """What is different in `now`, which is the lock of `work`, in words."""
        is_old = self.format == 1
        same = self.recipe in _hashes_of_format_1(work) if is_old else self.recipe == now.recipe
        known = {(kind, sha256) for kind, _, sha256 in self.dependencies}
        compared = [each for each in now.dependencies if each.kind == "weights" or not is_old]
        changed = [str(each) for each in compared if (each.kind, each.sha256) not in known]
        if not (changed or is_old) and _by_name(self) != _by_name(now):
            changed = ["its files"]  # one has gone, or two have changed places
        return changed if same else ["the recipe", *changed]


def _by_name(lock: Lock) -> set[tuple[str, str]]:
    return {(each.kind if each.is_model else each.name, each.sha256) for each in lock.dependencies}


def _hashes_of_format_1(work: Work) -> list[str]:
    """It covered three frames, with their masks. An absolute base's paths were made relative."""
    return [_hash_of_format_1(work, is_relative) for is_relative in (False, True)]


def _hash_of_format_1(work: Work, is_relative: bool) -> str:
    frames: list[tuple[dict[str, Any], dict[str, str]]] = []
    for plan in map(work.plan, sampled_frames(work)):
        masks = {d.name: d.sha256 for d in plan.loaded.inputs if d.kind == "mask"}
        folder = work.document.folder.resolve()
        names = {
            name: Path(os.path.relpath(name, folder)).as_posix() if is_relative else Path(name).name
            for name in masks
            if is_absolute(name)
        }
        values = portable.frame_recipe(work, plan, names) | {"model": None}
        frames.append((values, {names.get(name, name): sha256 for name, sha256 in masks.items()}))
    film = work.document.animation
    keys = "duration", "frames", "rate", "loop", "format"  # all that there were
    animation = film and {key: getattr(film, key) for key in keys}
    return hash_bytes(repr((frames, animation)).encode())[:24]
