"""Fits a picture by gradient descent, through the same stages and engine that render."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.engine.execute import whole_map
from ganrecipe.errors import GanrecipeError
from ganrecipe.fitting.fits import Fit
from ganrecipe.fitting.perceptual import Perceptual
from ganrecipe.fitting.photographs import cropped
from ganrecipe.fitting.sizes import Slot, pixels, slots
from ganrecipe.geometry import Grid
from ganrecipe.inputs import Inputs
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.conditions import Cell
from ganrecipe.maps.residuals import Residual
from ganrecipe.models.family import CellContext
from ganrecipe.models.model import Model
from ganrecipe.plan.chain import Chain
from ganrecipe.plan.plan import LoadedRecipe, Step
from ganrecipe.progress import Progress, progress_bar
from ganrecipe.recipe.fields import Recipe

_GUESSES, _LATENT_STEPS, _RESIDUAL_STEPS = 12, 36, 40
_WORK = _GUESSES / 3 + _LATENT_STEPS + _RESIDUAL_STEPS  # in steps, for a progress bar
_PERCEPTUAL, _ODDNESS = 0.05, 0.003  # their weights, against the squared error of the layout
_LAYOUT = 32  # pixels a side, at which a latent is held to the picture's colours


class _FreeResidual(Residual):
    """A residual that is being fitted, in units of its layer's own features."""

    tensors: tuple[Tensor, Tensor]  # the codes, and the basis
    scale: float

    @staticmethod
    def empty(slot: Slot, deviation: float, backend: Backend) -> "_FreeResidual":
        """It starts at zero. `deviation` is that of the features."""
        chance = torch.Generator().manual_seed(slot.layer)
        codes = torch.zeros(slot.height * slot.width, slot.rank)
        basis = 0.3 * torch.randn(slot.rank, slot.channels, generator=chance)
        tensors = backend.tensor(codes), backend.tensor(basis)
        return _FreeResidual(*slot[:4], b"", b"", tensors, deviation / math.sqrt(slot.rank))

    def table(self, backend: Backend) -> Tensor:
        return self.tensors[0] @ (self.scale * self.tensors[1])

    def rounded(self) -> Residual:
        codes, basis = (tensor.detach().cpu() for tensor in self.tensors)
        steps = codes.abs().amax(0) / 127 + 1e-12
        codes, basis = (codes / steps).round().to(torch.int8), self.scale * steps[:, None] * basis
        size = self.layer, self.height, self.width, self.channels
        return Residual(*size, codes.numpy().tobytes(), basis.numpy().astype("<f4").tobytes())


def fit_photograph(image: Any, shape: str, model: Model, device: str | None) -> Fit:
    """`image` is from `read_photograph`, and `shape` is crop or keep."""
    places = slots(model.architecture, image.width / image.height if shape == "keep" else None)
    levels = torch.from_numpy(cropped(image, *pixels(model.architecture, places[0])))
    fitter = Fitter(model, places, device)
    try:
        with progress_bar("Fitting", _WORK) as progress:
            return fitter.fit((levels.permute(2, 0, 1)[None] + 0.5) / 128 - 1, progress)
    except MemoryError:
        raise GanrecipeError(
            f"There is too little memory here to fit a picture to {model.name}.\n"
            "Close other programs, or run `ganrecipe fit` on a larger machine and copy its file."
        ) from None


class Fitter:
    def __init__(self, model: Model, slots: Sequence[Slot], device: str | None) -> None:
        self.model, self.slots = model, slots
        self.backend = Backend.choose(device).with_gradients()
        self.perceptual = Perceptual(self.backend)

    def fit(self, picture: Tensor, progress: Progress) -> Fit:
        """`picture` is [1, 3, height, width], from -1 to 1, at the size that the slots give."""
        target, architecture = self.backend.tensor(picture), self.model.architecture
        with torch.enable_grad():
            written = self._latent(target, progress)
            context = CellContext(0, 1, self.model.name, False, Inputs())
            cell = architecture.cell(architecture.cell_spec.read(written), context)
            return Fit(written, self._residuals(cell, target, progress))

    def _latent(self, target: Tensor, progress: Progress) -> dict[str, Any]:
        search = self.model.architecture.search(self.model.weights, self.backend)
        stretch = [_FreeResidual.empty(self.slots[0], 0, self.backend)]  # which gives the shape
        distance = self.perceptual.distance_from(target)
        layout = F.adaptive_avg_pool2d(target, _LAYOUT)

        def loss(numbers: Tensor) -> Tensor:
            drawn = self._picture(search.cell(numbers), stretch)
            misplaced = F.mse_loss(F.adaptive_avg_pool2d(drawn, _LAYOUT), layout)
            return misplaced + _PERCEPTUAL * distance(drawn) + _ODDNESS * search.oddness(numbers)

        def score(guess: Tensor) -> float:
            progress(1 / 3)
            return loss(guess).item()

        numbers = min(self.backend.tensor(search.guesses(_GUESSES)), key=score).clone()
        _descend([numbers], lambda: loss(numbers), 0.3, _LATENT_STEPS, progress)
        return search.written(numbers.detach())

    def _residuals(self, cell: Cell, target: Tensor, progress: Progress) -> tuple[Residual, ...]:
        maps = {step.layer: step.stage for step in self._steps(cell, [])}
        deviations = [whole_map(maps[slot.layer], self.backend).std().item() for slot in self.slots]
        pairs = zip(self.slots, deviations, strict=True)
        free = [_FreeResidual.empty(slot, deviation, self.backend) for slot, deviation in pairs]

        def loss() -> Tensor:
            return F.mse_loss(self._picture(cell, free), target)

        unknowns = [tensor for residual in free for tensor in residual.tensors]
        _descend(unknowns, loss, 0.2, _RESIDUAL_STEPS, progress)
        return tuple(residual.rounded() for residual in free)

    def _steps(self, cell: Cell, residuals: Sequence[Residual]) -> list[Step]:
        recipe, amounts = Recipe.read({"grid": [[0]]}), (tuple((r, 1.0) for r in residuals),)
        loaded = LoadedRecipe(recipe, {}, self.model, Grid(1, 1), (cell,), {}, (), (), (), amounts)
        return Chain(loaded).build()

    def _picture(self, cell: Cell, residuals: Sequence[Residual]) -> Tensor:
        """[1, 3, height, width], over white if the model has alpha."""
        drawn = whole_map(self._steps(cell, residuals)[-1].stage, self.backend).permute(0, 3, 1, 2)
        return drawn if drawn.shape[1] == 3 else 1 - (1 - drawn[:, :3]) * (drawn[:, 3:] + 1) / 2


def _descend(
    unknowns: list[Tensor], loss: Callable[[], Tensor], rate: float, steps: int, progress: Progress
) -> None:
    """Adam, at a rate that rises over the first tenth of the steps and falls over the last half."""
    leaves = [each.requires_grad_() for each in unknowns]
    optimiser = torch.optim.Adam(leaves, rate, betas=(0.8, 0.95), eps=1e-12)
    for step in range(steps):
        share = min(10 * (step + 1) / steps, 1, 2 * (1 - step / steps))
        optimiser.param_groups[0]["lr"] = rate * share
        optimiser.zero_grad()
        value = loss()
        if not value.isfinite():
            raise GanrecipeError("Fitting this picture made the model overflow. Try another.")
        torch.autograd.backward(value)
        optimiser.step()
        progress(1)
