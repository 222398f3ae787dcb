"""Breeds recipes, and saves the children with a contact sheet of them."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ganrecipe import files
from ganrecipe.errors import RecipeError, UsageError
from ganrecipe.geometry import Box
from ganrecipe.identity import hash_json
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import Work
from ganrecipe.maps.randomness import derive_seed
from ganrecipe.output.portable import documents_moved_out, frame_recipe
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import tell
from ganrecipe.recipe.document import Document
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.extract import as_yaml, save_texts
from ganrecipe.workflows.sheets import SheetFile
from ganrecipe.workflows.variation import Breeder, Values

_TRIES = 200  # for each child
_SIZE = 384  # pixels along a child's longer side, on the sheet


class Breeding(NamedTuple):
    children: int
    mutation: float
    seed: int
    keep: str | None  # grid or hacks


def breed(
    parents: list[Work], how: Breeding, folder: Path, name: str, renderer: Renderer, force: bool
) -> None:
    plans = [parent.plan() for parent in parents]
    if len({plan.model.fingerprint for plan in plans}) > 1:
        raise UsageError("These parents have different models. Name one for all with --model.")
    sheet = SheetFile(folder / f"{name}-children.png", renderer, force)
    masks = [_masks(*pair) for pair in zip(parents, plans, strict=True)]
    written = list(map(_written, parents, plans, masks))
    recipes, documents = documents_moved_out({"parents": written})
    for parent, copies in zip(parents, masks, strict=True):
        for mask, copy in copies.items():
            if not (folder / copy).exists():
                with files.replacing(folder / copy) as draft:
                    shutil.copyfile(parent.inputs.locate(mask), draft)
    brood = _Brood(folder, Inputs(folder, documents=dict(documents)), recipes["parents"])
    # From the parents too, or each round would push further in the same directions.
    seed = derive_seed(how.seed, hash_json([[x["grid"], x.get("hacks")] for x in brood.parents]))
    children = list(brood.children(Breeder(plans[0].model.architecture, how.mutation, seed), how))
    names = [f"{name}-{number:02}.yaml" for number in range(1, len(children) + 1)]
    texts = {folder / n: as_yaml(child) for n, child in zip(names, children, strict=True)}
    if any(path.resolve() in parent.document.texts for path in texts for parent in parents):
        raise UsageError("A child would replace its parent. Name another folder with -o.")
    save_texts({folder / n: json.dumps(x) + "\n" for n, x in documents.items()} | texts, force)
    tell(f"{folder / names[0]} to {names[-1]}")
    labels = [[f"{number:02}"] for number in range(1, len(children) + 1)]
    sheet.write(list(map(brood.preview, children)), labels)


def _masks(work: Work, plan: Plan) -> dict[str, str]:
    """The name of each mask's copy. A path back to it would show buyers the artist's folders."""
    masks = (each for each in plan.loaded.inputs if each.kind == "mask")
    return {
        name: f"masks/{sha256[:16]}{work.inputs.locate(name).suffix}" for _, name, sha256 in masks
    }


def _written(work: Work, plan: Plan, masks: dict[str, str]) -> Values:
    """The parent's first frame, with every cell's seed spelt out."""
    values, architecture = frame_recipe(work, plan, masks), plan.model.architecture
    cells = iter(plan.cells)

    def spelt_out(written: object) -> object:
        cell = written if isinstance(written, dict) else architecture.cell_spec.expand(written)
        seed = architecture.describe(next(cells)).seed
        assert isinstance(cell, dict)
        return cell if seed is None or "through" in cell else cell | {"seed": seed}

    values["grid"] = [list(map(spelt_out, row)) for row in values["grid"]]
    return {"model": plan.model.location} | {
        k: x for k, x in values.items() if k not in ("version", "model")
    }


def form_of(plan: Plan) -> tuple[Box, bool]:
    """Its size, and whether its cells are joined."""
    return plan.box, all(step.stage.shape.maps == 1 for step in plan.steps if step.name == "colour")


class _Brood(NamedTuple):
    folder: Path
    inputs: Inputs
    parents: list[Values]

    def children(self, breeder: Breeder, how: Breeding) -> Iterator[Values]:
        """Each is valid, of a parent's form, and unlike the parents and the other children."""
        plans = list(map(self._plan, self.parents))
        seen, forms = {plan.key for plan in plans}, set(map(form_of, plans))
        for _ in range(how.children):
            for _ in range(_TRIES):
                child = breeder.child(self.parents, how.keep)
                with suppress(RecipeError):
                    if (plan := self._plan(child)).key not in seen and form_of(plan) in forms:
                        break
            else:
                raise UsageError(
                    "There is too little here to vary for that many different children.\n"
                    "Leave out --keep, give the parent more hacks, or raise --mutation."
                )
            seen.add(plan.key)
            yield child

    def preview(self, child: Values) -> Plan:
        """A print is not drawn at its own size just to be reduced."""
        plan = self._plan(child)
        size = plan.output.pixels
        if size and max(size) > _SIZE and plan.output.fit in ("grow", "stretch"):
            small = [max(1, round(side * _SIZE / max(size))) for side in size]
            with suppress(RecipeError):
                plan = self._plan(child | {"output": {"size": small, "fit": "resize"}})
        return plan.reduced(_SIZE)

    def _plan(self, values: Values) -> Plan:
        return Work(Document.carried(values, self.folder, self.folder), self.inputs).plan()
