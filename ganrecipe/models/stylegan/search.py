"""Fitting a picture to a StyleGAN finds a w."""

from typing import Any

from ganrecipe.deferred import Tensor, torch
from ganrecipe.kernels.backend import Backend
from ganrecipe.models.family import Weights
from ganrecipe.models.latents.files import as_document
from ganrecipe.models.latents.search import FreeCell, LatentSearch
from ganrecipe.models.stylegan.mapping import samples


class StyleSearch(LatentSearch):
    """Its numbers are w, in standard deviations from the mean."""

    def __init__(self, weights: Weights, rows: int, backend: Backend) -> None:
        found = samples(weights.read("mapping"))
        deviation, mean = found.std(0) + 1e-8, found.mean(0)
        self.samples, self.rows = (found - mean) / deviation, rows
        self.mean, self.deviation = backend.tensor(mean), backend.tensor(deviation)

    def guesses(self, count: int) -> Tensor:
        return 0.5 * self.samples[:count]

    def cell(self, numbers: Tensor) -> FreeCell:
        return FreeCell(torch.addcmul(self.mean, numbers, self.deviation).expand(self.rows, 1, -1))

    def oddness(self, numbers: Tensor) -> Tensor:
        return numbers.square().mean()

    def written(self, numbers: Tensor) -> dict[str, Any]:
        return {"latent": as_document(self.cell(numbers).condition[0].cpu().numpy(), "w")}
