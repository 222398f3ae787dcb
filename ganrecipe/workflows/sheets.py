"""Draws labelled pictures onto a contact sheet, and saves it."""

import math
from collections.abc import Sequence
from pathlib import Path

from ganrecipe.engine.drawing import Pixels
from ganrecipe.geometry import Box
from ganrecipe.output import partial
from ganrecipe.output.contact_sheet import ContactSheet
from ganrecipe.output.encode import encode, encoder_memory
from ganrecipe.output.record import PackedRecord
from ganrecipe.output.still import settings_for
from ganrecipe.output.target import Seal, Target
from ganrecipe.plan.plan import Plan
from ganrecipe.progress import progress_bar, tell
from ganrecipe.recipe.output import Output, format_of
from ganrecipe.render.renderer import Renderer, into_array


class SheetFile:
    """Making one refuses a file that may not be replaced."""

    def __init__(self, path: Path, renderer: Renderer, force: bool) -> None:
        format_of(path)
        self.path, self.renderer = path, renderer
        self.target = Target(path, Seal("contact sheet"), force)
        self.target.check()

    def write(
        self,
        pictures: Sequence[Plan | Pixels],
        labels: list[list[str]],
        columns: int | None = None,
        record: PackedRecord = PackedRecord(),  # noqa: B008
    ) -> None:
        """Pictures may be drawn already. Without `columns`, the sheet has about as many as rows."""
        columns = columns or math.ceil(math.sqrt(len(pictures)))
        sheet = ContactSheet(list(map(_box, pictures)), labels, columns)
        output = settings_for(self.path, sheet.box, Output(quality=90))
        plans = {number: plan for number, plan in enumerate(pictures) if isinstance(plan, Plan)}
        memory = {"held": 3 * sheet.box.area, "afterwards": encoder_memory(output, sheet.box)}
        self.renderer.share(list(plans.values()))
        drawings = {n: self.renderer.prepare(plan, None, **memory) for n, plan in plans.items()}
        with partial.workspace(self.path) as folder:
            partial.check_space(folder, 3 * sheet.box.area)
            pixels = sheet.blank()
            for number, drawn in enumerate(pictures):
                if not isinstance(drawn, Plan):
                    sheet.place(pixels, number)[: len(drawn), : drawn.shape[1]] = drawn
            jobs = (into_array(each, sheet.place(pixels, n)) for n, each in drawings.items())
            with progress_bar(self.path.name, sum(p.box.area for p in plans.values())) as progress:
                self.renderer.run(jobs, progress)
            encode(pixels, sheet.box, output, record.xmp, folder / "encoding")
            self.target.replace_with(folder / "encoding", record.attachment)
        tell(f"{self.path}  {sheet.box.x.length}×{sheet.box.y.length}")


def _box(picture: Plan | Pixels) -> Box:
    if isinstance(picture, Plan):
        return picture.box
    return Box.at(0, 0, picture.shape[1], len(picture))
