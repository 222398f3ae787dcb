"""Decides what goes into a file's record."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from ganrecipe.engine.options import Options
from ganrecipe.identity import Dependency
from ganrecipe.loading.work import Work
from ganrecipe.output import portable
from ganrecipe.output.record import PackedRecord, Record
from ganrecipe.plan.plan import Plan

_NOT_CARRIED = "mask", "weights", "config", "plug-in"


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in ("ganrecipe", "torch")}


@dataclass(frozen=True)
class Recorder:
    """Makes the records of one work. Without `metadata`, they are empty."""

    work: Work
    options: Options
    metadata: bool = True
    with_source: bool = False

    def of_picture(self, plan: Plan) -> PackedRecord:
        if not self.metadata:
            return PackedRecord()
        dependencies = plan.loaded.dependencies()
        recipe = portable.frame_recipe(self.work, plan, portable.public_names(dependencies))
        if region := self._region(plan):
            recipe["output"] = (recipe.get("output") or {}) | {"region": region}
        return self._record(plan, dependencies, recipe=recipe).packed()

    def of_many(self, first: Plan, dependencies: Iterable[Dependency], **more: Any) -> PackedRecord:
        """The record of a video or a contact sheet. `more` has the fields that say which it is."""
        if not self.metadata:
            return PackedRecord()
        dependencies, work = list(dependencies), self.work
        if work.model or not work.document.tree.child("model"):
            work = work.changed({"model": first.model.reference})
        if region := self._region(first):
            work = work.changed({"output.region": region})
        names, axes = portable.public_names(dependencies), more.get("axes", [])
        varied = "".join(f"${{{{ {setting} }}}}" for axis in axes for setting in axis)
        recipe, changes = portable.whole_recipe(work, names, varied)
        if axes or changes or "${{" in repr(recipe):
            more["documents"] = {names.get(n, n): x for n, x in work.inputs.documents.items()}
        more |= {
            "recipe": recipe,
            "changes": changes,
            "axes": portable.without_folders(axes, names),
        }
        return self._record(first, dependencies, **more).packed(is_still=bool(axes))

    def _record(self, plan: Plan, dependencies: list[Dependency], **fields: Any) -> Record:
        names = portable.public_names(dependencies)
        needed = (d._replace(name=names.get(d.name, d.name)) for d in dependencies)
        texts = self.work.document.texts.values() if self.with_source else []
        fields["recipe"], documents = portable.documents_moved_out(fields["recipe"])
        fields["documents"] = fields.get("documents", {}) | documents  # each only once
        return Record(
            dependencies=list(dict.fromkeys(d for d in needed if d.kind in _NOT_CARRIED)),
            draft=self.options.draft and not plan.model.architecture.needs_precision,
            versions=versions(),
            sources=[portable.public_source(text, names) for text in texts],
            **fields,
        )

    def _region(self, plan: Plan) -> list[int] | None:
        """The part that the options ask for, as the recipe's `output.region` would say it."""
        if self.options.region is None:
            return None
        x, y, width, height = map(int, self.options.region)
        left, top, *_ = plan.output.region or (0, 0)
        return [left + x, top + y, width, height]
