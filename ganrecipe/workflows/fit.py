"""Fits one picture by hand, and draws it beside what the model makes of it."""

from pathlib import Path

from ganrecipe import limits
from ganrecipe.errors import Invalid, UsageError
from ganrecipe.fitting.optimise import fit_photograph
from ganrecipe.fitting.photographs import cropped, read_photograph
from ganrecipe.inputs import Inputs
from ganrecipe.loading.pictures import fit_name, save_fit
from ganrecipe.loading.work import Work, chosen_model
from ganrecipe.models.latents.spec import LatentCellSpec
from ganrecipe.models.model import find_model
from ganrecipe.output.target import refusal
from ganrecipe.progress import tell
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.sheets import SheetFile

_LIKENESSES = 1, 0.5, 0


def fit_picture(
    picture: Path, reference: str, shape: str, path: Path | None, renderer: Renderer, force: bool
) -> None:
    """Without a `path`, the fit goes where a recipe in the working folder will find it."""
    inputs = Inputs()
    model = find_model(chosen_model(reference, inputs) or reference, inputs)
    if not issubclass(model.architecture.cell_spec, LatentCellSpec):
        raise UsageError(f"Pictures cannot be fitted to {model.name}.")
    if path and path.suffix.lower() != ".json":
        raise UsageError(f"A fit is saved as JSON. Write -o {path.stem or 'fit'}.json.")
    try:
        image = read_photograph(inputs.file(str(picture), limits.MASK_BYTES))
    except Invalid as fault:
        raise UsageError(f"{picture}: {fault}") from None
    beside = (path.parent if path else Path("out")) / f"{(path or picture).stem}-fit.png"
    if beside.exists() and beside.samefile(picture):
        raise UsageError(f"The sheet would replace {picture}. Name another file with -o.")
    if path and path.exists() and not force:
        raise refusal(path, "exists already")
    path = path or Path(fit_name(str(picture), shape, model, inputs))
    sheet = SheetFile(beside, renderer, force)
    if force or not path.exists():
        fit = fit_photograph(image, shape, model, renderer.options.device)
        save_fit(fit.document(model, shape), path)
    tell(str(path))
    cells = ({"picture": str(path), "likeness": likeness} for likeness in _LIKENESSES)
    plans = [Work.open({"grid": [[cell]]}, reference).plan() for cell in cells]
    original = cropped(image, plans[0].box.x.length, plans[0].box.y.length)
    labels = [[picture.name], *([f"likeness: {likeness}"] for likeness in _LIKENESSES)]
    sheet.write([original, *plans], labels, len(labels))
