"""From a document to its plans, or to everything that is wrong with it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ganrecipe import limits
from ganrecipe.errors import Invalid, Invalids, Problem, RecipeError, UsageError
from ganrecipe.geometry import Box
from ganrecipe.identity import Dependency, hash_bytes
from ganrecipe.inputs import Inputs
from ganrecipe.loading.cells import split_cells
from ganrecipe.loading.load import RecipeLoader
from ganrecipe.models.model import find_model
from ganrecipe.models.registry import named_model
from ganrecipe.plan.compile import compile_recipe
from ganrecipe.plan.plan import LoadedRecipe, Plan
from ganrecipe.recipe.check import check
from ganrecipe.recipe.document import Document, RecipeLike
from ganrecipe.recipe.overrides import Changes
from ganrecipe.recipe.series import first_of
from ganrecipe.recipe.templates import Unevaluated
from ganrecipe.recipe.tree import Item

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Work:
    """A piece of art: a document, its files, and any model that is to replace its own."""

    document: Document
    inputs: Inputs
    model: str | None = None  # a name, or an absolute path

    @staticmethod
    def open(
        recipe: RecipeLike,
        model: PathLike | None = None,
        changes: Changes = (),
        inputs: Inputs | None = None,
    ) -> "Work":
        """`inputs` says how to read files, and learns which were looked for even if this fails."""
        inputs = inputs or Inputs()
        return Work.of(Document.open(recipe, inputs.paths), model, changes, inputs)

    @staticmethod
    def of(document: Document, model: PathLike | None, changes: Changes, inputs: Inputs) -> "Work":
        """If `model` is a path, it starts from the working folder."""
        chosen = chosen_model(model, inputs)
        inputs.folder = document.folder
        document = replace(document, inputs=inputs)
        return Work(document.changed(first_of(document)).changed(changes), inputs, chosen)

    def changed(self, changes: Changes) -> "Work":
        return replace(self, document=self.document.changed(changes))

    @property
    def frames(self) -> int:
        return self.document.animation.length if self.document.animation else 1

    def plan(self, frame: int = 0) -> Plan:
        """Loads a frame and compiles it. It raises a `RecipeError` with the problems of both."""
        if not 0 <= frame < self.frames:
            raise UsageError(f"There is no frame {frame}. They run from 0 to {self.frames - 1}.")
        tree, problems = self.document.at(frame)
        loaded, faults = self._load(tree)
        if loaded:
            try:
                plan = compile_recipe(loaded, is_whole=not faults)
                if not faults and not problems:
                    return plan
            except Invalids as error:
                faults += error.faults
        fresh = (f for f in faults if not isinstance(tree.find(f.at).value, Unevaluated))
        raise RecipeError(*problems, *map(tree.locate, fresh))

    def _load(self, tree: Item) -> tuple[LoadedRecipe | None, list[Invalid]]:
        recipe, faults = check(tree.plain())
        if recipe is None:
            return None, faults
        loader = RecipeLoader(recipe, self.inputs, self.model)
        for path, text in self.document.texts.items():
            self.inputs.note(Dependency("recipe", path.name, hash_bytes(text.encode())))
        if sound := self.document.sound:
            self.inputs.dependency("audio", sound.name, limits.AUDIO_BYTES)
        loaded = loader.load(tree.plain())
        faults += split_cells(tree, loaded.model.architecture.cell_spec)
        return loaded, faults + loader.faults

    def plans(self, frames: Iterable[int] | None = None) -> Iterator[tuple[int, Plan]]:
        """The plans of these frames, or of all. They must all be of one size."""
        first = None
        for frame in range(self.frames) if frames is None else frames:
            try:
                plan = self.plan(frame)
            except RecipeError as error:
                when = f", in frame {frame}" if first else ""
                raise RecipeError(
                    *(p._replace(message=p.message + when) for p in error.problems)
                ) from None
            first = first or plan
            if plan.box != first.box:
                message = f"Frame {frame} differs in size from those before it"
                remedy = "Give the recipe an output size, or move with zoom and not upscale."
                raise RecipeError(self._about_animation(message, remedy))
            yield frame, plan

    def check_video(self, plan: Plan, box: Box, kind: str) -> None:
        for key in "panels", *["profile"] * (kind != "png"):
            if getattr(plan.output, key):
                fault = Invalid(f"A video cannot have '{key}'", "Remove it.", ("output", key), True)
                raise RecipeError(self.document.tree.locate(fault))
        if kind != "png" and max(box.size) > limits.VIDEO_SIDE:
            message = f"A video is at most {limits.VIDEO_SIDE} pixels a side"
            raise RecipeError(
                self._about_animation(message, "Make it smaller, or use format: png.")
            )

    def _about_animation(self, message: str, remedy: str) -> Problem:
        return self.document.tree.locate(Invalid(message, remedy, ("animation",)))


def chosen_model(model: PathLike | None, inputs: Inputs) -> str | None:
    """A model given from outside, in a form that means the same from any folder."""
    if model is None:
        return None
    reference = os.fspath(model)
    try:
        find_model(reference, Inputs(memory=inputs.memory, paths=inputs.paths))
    except Invalid as fault:
        raise UsageError(str(fault)) from None
    named = named_model(reference)
    # A link is not followed, because the config.json that belongs to it lies beside the link.
    return named.name if named else str(Path(reference.replace("\\", "/")).expanduser().absolute())
