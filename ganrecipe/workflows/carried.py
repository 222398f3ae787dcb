"""From a picture or a video back to the recipe that it carries."""

import os
from pathlib import Path

from ganrecipe import limits
from ganrecipe.errors import Invalids, printable
from ganrecipe.hacks.registry import find_hack
from ganrecipe.identity import Dependency, hash_file, plug_in_hash
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import PathLike, Work, chosen_model
from ganrecipe.models.download import local_copies
from ganrecipe.models.family import Published
from ganrecipe.models.model import find_model
from ganrecipe.models.registry import FAMILIES, named_model
from ganrecipe.output.portable import documents_moved_out
from ganrecipe.output.record import Record, read_record
from ganrecipe.output.recording import versions
from ganrecipe.output.trailer import CONTAINERS
from ganrecipe.progress import tell
from ganrecipe.recipe.document import Document, RecipeLike
from ganrecipe.recipe.overrides import Changes


def record_in(recipe: RecipeLike) -> Record | None:
    """The record of a picture or a video, or None if this is a recipe itself."""
    is_file = isinstance(recipe, str | os.PathLike) and Path(recipe).suffix.lower() in CONTAINERS
    return read_record(Path(str(recipe))) if is_file else None


def open_work(
    recipe: RecipeLike,
    model: PathLike | None = None,
    changes: Changes = (),
    inputs: Inputs | None = None,
    is_quiet: bool = False,
) -> Work:
    """A recipe, or the one that a file carries. It says what may keep that from matching."""
    record, inputs = record_in(recipe), inputs or Inputs()
    if record is None:
        return Work.open(recipe, model, changes, inputs)
    path = Path(str(recipe))
    folder, differences = find_files(record, path, model)
    for difference in [] if is_quiet else differences:
        tell(difference)
    values, documents = documents_moved_out(record.recipe)
    inputs.documents |= record.documents | documents
    inputs.paths.add(path)
    document = Document.carried(values, path, folder)
    for name, value in record.changes:
        document = document.changed({name: value})
    return Work.of(document, model, changes, inputs)


def find_files(record: Record, picture: Path, model: PathLike | None) -> tuple[Path, list[str]]:
    """The folder that has its masks and model, which is its own or the working one.

    The messages say what stands between the record and the same pixels.
    """
    found = {folder: _differences(record, folder, model) for folder in (picture.parent, Path())}
    folder = min(found, key=lambda at: (sum("is missing" in x for x in found[at]), len(found[at])))
    return folder, [printable(f"{picture}: {difference}") for difference in found[folder]]


def _differences(record: Record, folder: Path, model: PathLike | None) -> list[str]:
    inputs = Inputs(folder)
    found = [_difference(each, inputs, chosen_model(model, inputs)) for each in record.dependencies]
    if record.draft:
        found.append("it was a draft; --draft comes nearest.")
    if (made_by := record.versions.get("ganrecipe")) != (own := versions()["ganrecipe"]):
        found.append(f"it was drawn by ganrecipe {made_by}; this is {own}.")
    return [difference for difference in found if difference]


def _difference(wanted: Dependency, inputs: Inputs, model: str | None) -> str | None:
    kind, name, sha256 = wanted
    named = named_model(model or name) if wanted.is_model else None
    if isinstance(named, Published) and not local_copies(named):
        return f"{named.name} is not downloaded yet, so it is not compared."
    try:
        if _present_hash(wanted, inputs, model) != sha256:
            return f"it was drawn with another version of {wanted} (SHA-256 {sha256})."
    except Invalids:
        return {
            "config": None,
            "weights": f"the model {name} (SHA-256 {sha256}) is missing; --model can name it.",
            "plug-in": f"the plug-in {name} is missing; install it, or name it with --hacks.",
        }.get(kind, f"{wanted} is missing; copy it to {inputs.folder / name}.")
    return None


def _present_hash(wanted: Dependency, inputs: Inputs, model: str | None) -> str | None:
    if wanted.is_model:
        return find_model(model or wanted.name, inputs).weights.prepare().hashes.get(wanted.kind)
    if wanted.kind == "plug-in":
        return plug_in_hash(FAMILIES.get(wanted.name) or find_hack(wanted.name))
    return hash_file(inputs.file(wanted.name, limits.AUDIO_BYTES))
