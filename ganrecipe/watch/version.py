"""One state of a recipe's files, with all that it takes to draw any frame or part of it."""

import time
import uuid

from ganrecipe.errors import GanrecipeError, RecipeError
from ganrecipe.identity import digest
from ganrecipe.loading.work import Work
from ganrecipe.plan.plan import Plan
from ganrecipe.watch.facts import about_plan
from ganrecipe.watch.murals import Bounds, is_mural
from ganrecipe.watch.stamps import Stamps


class Version:
    def __init__(self, work: Work, text: str, file_saves: int) -> None:
        """`file_saves` counts saves of masks and the like, which a later frame may read."""
        plan, self.animation = work.plan(), work.document.animation
        self.id, self.text, self.started = uuid.uuid4().hex, text, time.time()
        self.frames, self.is_mural = work.frames, is_mural(plan)
        self.values = work.document.tree.plain()
        self.dependencies = [each for each in plan.loaded.dependencies() if each.kind != "recipe"]
        self.facts = about_plan(plan, work.document.texts)
        # It is the same after a save that changed only comments or spacing.
        self.meaning = digest(plan.identity, self.values, self.animation and file_saves)
        self._pixels = self.meaning if self.animation else plan.identity
        self.sound = sound = work.document.sound
        audio = [each for each in self.dependencies if each.kind == "audio"]
        self.sound_name = sound and digest(audio, sound.start, sound.frames / sound.rate)
        self.number: int | None = None  # unless it is a draft
        self.is_pinned = False
        self.cover, self.thumbnail = "", b""  # the name of its first preview, and that reduced
        # This keeps its masks decoded, whatever becomes of their files. Other frames' are not.
        self.first: Plan | None = plan
        self._work: Work | None = work
        self._first_paths, self._later_files = set(work.inputs.paths), Stamps([])
        self._code = {name: sha256 for kind, name, sha256 in self.dependencies if kind == "plug-in"}

    def name(self, frame: int | None, tile: Bounds | None = None) -> str:
        """For a preview, or without a frame for the reel. Equal names mean equal pixels."""
        return digest(self._pixels, frame, tile)[:32]

    def plan(self, frame: int) -> Plan:
        if self._work is None or self.first is None:
            raise GanrecipeError("Its masks or its model have been let go of, to save memory.")
        if frame and self._later_files.are_stale():
            raise GanrecipeError("A file that only some of its frames read has changed since.")
        try:
            plan = self._work.plan(frame) if frame else self.first
        except RecipeError as error:
            problems = (
                p._replace(message=f"{p.message}, in frame {frame}") for p in error.problems
            )
            raise RecipeError(*problems) from None
        code = (each for each in plan.loaded.inputs if each.kind == "plug-in")
        if any(self._code.setdefault(name, sha256) != sha256 for _, name, sha256 in code):
            raise GanrecipeError("The code of its hacks has changed since.")
        self._later_files.add(self._work.inputs.paths - self._first_paths)
        return plan

    def release(self) -> None:
        """What has been drawn of it can still be shown, but nothing more can be drawn."""
        self.first = self._work = self.sound = None
