"""From a document to its plans, or to everything that is wrong with it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ganrecipe import files, limits
from ganrecipe.errors import Invalid, Invalids, Problem, RecipeError, UsageError
from ganrecipe.geometry import Box
from ganrecipe.models import catalog
from ganrecipe.models.biggan.artbreeder import fetch_genome
from ganrecipe.models.biggan.genomes import genome_file
from ganrecipe.models.model import NAMES, find_model
from ganrecipe.plan.cells import model_name
from ganrecipe.plan.compile import compile_recipe
from ganrecipe.plan.plan import Origin, Plan
from ganrecipe.recipe.check import check
from ganrecipe.recipe.document import Document, RecipeLike
from ganrecipe.recipe.overrides import Changes
from ganrecipe.recipe.templates import Unevaluated
from ganrecipe.recipe.tree import Item
from ganrecipe.specs.assets import Assets

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Work:
    """A piece of art: a document, its files, and any model that is to replace its own."""

    document: Document
    assets: Assets
    model: str | None = None  # a name, or an absolute path

    @staticmethod
    def open(recipe: RecipeLike, model: PathLike | None = None, changes: Changes = ()) -> "Work":
        """If `model` is a path, it starts from the working folder."""
        document = Document.open(recipe).changed(changes)
        return Work(document, Assets(document.folder), chosen_model(model))

    def changed(self, changes: Changes) -> "Work":
        return replace(self, document=self.document.changed(changes))

    @property
    def frames(self) -> int:
        return self.document.animation.length if self.document.animation else 1

    def inputs(self) -> set[Path]:
        """The recipes, masks and genomes that its plans so far have looked for."""
        return {*self.document.texts, *self.assets.paths, *filter(None, [self.document.path])}

    def plan(self, frame: int = 0, fetch: bool = True) -> Plan:
        """Without `fetch`, genomes that are not saved yet are stood in for: not fit to draw."""
        if not 0 <= frame < self.frames:
            raise UsageError(f"There is no frame {frame}. They run from 0 to {self.frames - 1}.")
        tree, problems = self.document.at(frame)
        self.assets.unfetched.clear()
        plan = self._compile(tree, problems)
        if not (fetch and self.assets.unfetched):
            return plan
        for key in sorted(self.assets.unfetched):
            fetch_genome(key, self.assets.folder / genome_file(key))
        return self.plan(frame, fetch=False)

    def film(self, frames: Iterable[int], fetch: bool = True) -> Iterator[tuple[int, Plan]]:
        """The plans of these frames, which must all be of one size."""
        first = None
        for frame in frames:
            try:
                plan = self.plan(frame, fetch)
            except RecipeError as error:
                when = f", in frame {frame}" if first else ""
                raise RecipeError(
                    *(p._replace(message=p.message + when) for p in error.problems)
                ) from None
            first = first or plan
            if plan.box != first.box:
                message = f"Frame {frame} differs in size from those before it"
                remedy = "Give the recipe an output size, or move with zoom and not upscale."
                raise RecipeError(
                    self.document.tree.locate(Invalid(message, remedy, ("animation",)))
                )
            yield frame, plan

    def check_video(self, box: Box, kind: str) -> None:
        if kind != "png" and max(box.size) > limits.VIDEO_SIDE:
            message = f"A video is at most {limits.VIDEO_SIDE} pixels a side"
            fault = Invalid(message, "Make it smaller, or use format: png.", ("animation",))
            raise RecipeError(self.document.tree.locate(fault))

    def _compile(self, tree: Item, problems: list[Problem]) -> Plan:
        recipe, faults = check(tree.plain())
        if recipe:
            name = self.model or model_name(recipe, self.assets)
            try:
                model = find_model(name, self.assets.folder)
            except Invalids as error:
                faults += error.under("model")
                model = find_model(catalog.POCKET, Path())  # to check the rest on
            try:
                origin = Origin(tree.plain(), self.document.texts, self.assets, name)
                plan = compile_recipe(recipe, model, origin, is_whole=not faults)
                if not faults and not problems:
                    return plan
            except Invalids as error:
                faults += error.faults
        fresh = (f for f in faults if not isinstance(tree.find(f.at).value, Unevaluated))
        raise RecipeError(*problems, *map(tree.locate, fresh))


def chosen_model(model: PathLike | None) -> str | None:
    """A model given from outside, in a form that means the same from any folder."""
    if model is None:
        return None
    name = os.fspath(model)
    try:
        find_model(name, Path())
    except Invalid as fault:
        raise UsageError(str(fault)) from None
    return name.lower() if name.lower() in NAMES else str(files.resolve(name, Path()))
