"""Decides what goes into a file's record."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from ganrecipe.engine.drawing import region_of
from ganrecipe.engine.options import Options
from ganrecipe.geometry import Box
from ganrecipe.identity import Dependency
from ganrecipe.loading.work import Work
from ganrecipe.output import portable, xmp
from ganrecipe.output.record import PackedRecord, Record
from ganrecipe.plan.plan import Plan

_NOT_CARRIED = "mask", "palette", "profile", "audio", "weights", "config", "plug-in"


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in ("ganrecipe", "torch")}


@dataclass(frozen=True)
class Recorder:
    """Makes the records of one work. Without `metadata`, they hold only the credits."""

    work: Work
    options: Options
    metadata: bool = True
    with_source: bool = False

    def of_picture(self, plan: Plan, box: Box) -> PackedRecord:
        """Of the part of the picture that one file holds."""
        if not self.metadata or self.options.overview:
            return PackedRecord(xmp.packet(plan.output.credits))
        dependencies = plan.loaded.dependencies()
        recipe = portable.frame_recipe(self.work, plan, portable.public_names(dependencies))
        if box != plan.box or self.options.region:
            output = {k: x for k, x in (recipe.get("output") or {}).items() if k != "panels"}
            recipe["output"] = output | _region(plan, box)
        return self._record(plan, dependencies, recipe=recipe).packed(plan.output.credits)

    def of_many(self, first: Plan, dependencies: Iterable[Dependency], **more: Any) -> PackedRecord:
        """The record of a video or a contact sheet. `more` has the fields that say which it is."""
        if not self.metadata:
            return PackedRecord()
        dependencies, work = list(dependencies), self.work
        if work.model or not work.document.tree.child("model"):
            work = work.changed({"model": first.model.reference})
        if self.options.region:
            part = _region(first, region_of(first, self.options.region))
            work = work.changed({f"output.{key}": value for key, value in part.items()})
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
        return self._record(first, dependencies, **more).packed({}, is_still=bool(axes))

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


def _region(plan: Plan, box: Box) -> dict[str, Any]:
    """The keys of `output` by which a recipe would draw only this part."""
    left, top = map(plan.output.in_pixels, (plan.output.region or (None, None))[:2])
    region = [left + box.x.start, top + box.y.start, box.x.length, box.y.length]
    size = plan.output.size
    # It may have had its resolution only from a length that is now left out.
    is_implied = plan.output.resolution and not plan.output.dpi and not (size and size.in_inches)
    return {"region": region} | ({"dpi": plan.output.resolution} if is_implied else {})
