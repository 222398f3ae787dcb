"""The recipe that is being watched, and the files that it depends on, whether it loads or not."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ganrecipe import files, limits
from ganrecipe.errors import GanrecipeError, Invalids
from ganrecipe.models.model import NAMES
from ganrecipe.plan.load import Work
from ganrecipe.plan.plan import Plan
from ganrecipe.recipe import yaml_text


@dataclass
class Reading:
    """One attempt to plan a frame, as far as it got."""

    outcome: Plan | GanrecipeError | OSError
    frame: int
    frames: int | None  # None if the recipe was too broken to tell
    paths: set[Path]


@dataclass(frozen=True)
class Subject:
    recipe: Path
    model: str | None = None
    changes: tuple[str, ...] = ()

    def read(self, frame: int) -> Reading:
        """A frame past the end, as when the film has been shortened, becomes the last one."""
        work, frames = None, None
        outcome: Plan | GanrecipeError | OSError
        try:
            work = Work.open(self.recipe, self.model, self.changes)
            frames = work.frames
            frame = min(frame, frames - 1)
            outcome = work.plan(frame)
        except (GanrecipeError, OSError) as error:
            outcome = error
        paths = {self.recipe, *_bases(self.recipe), *_model_files(self.model, Path())}
        if work:
            paths |= work.inputs()
            with suppress(GanrecipeError):
                own = None if self.model else work.document.at(frame)[0].child("model")
                paths.update(_model_files(own and own.value, work.document.folder))
        return Reading(outcome, frame, frames, paths)


def _bases(recipe: Path) -> list[Path]:
    """The recipes that it extends, up to and with the first that is missing or broken."""
    chain = [recipe]
    with suppress(GanrecipeError, Invalids):
        while len(chain) <= limits.BASES and chain[-1].is_file():
            tree, _ = yaml_text.parse(yaml_text.read_text(chain[-1]), "")
            link = tree.child("extends")
            if link is None or not isinstance(link.value, str):
                break
            chain.append(files.resolve(link.value, chain[-1].parent))
    return chain[1:]


def _model_files(name: object, folder: Path) -> list[Path]:
    """Where a model that is given by path is, or will be."""
    if not isinstance(name, str) or name.lower() in NAMES:
        return []
    try:
        path = files.resolve(name, folder)
    except Invalids:
        return []
    return [path / "pytorch_model.bin", path / "config.json"] if path.is_dir() else [path]
