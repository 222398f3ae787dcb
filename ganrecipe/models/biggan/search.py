"""Fitting a picture to a BigGAN finds a latent and a mix of classes."""

from collections.abc import Sequence
from typing import Any

from ganrecipe.deferred import Tensor, torch
from ganrecipe.kernels.backend import Backend
from ganrecipe.models.family import Weights
from ganrecipe.models.latents.files import as_document
from ganrecipe.models.latents.search import FreeCell, LatentSearch

_KEPT = 12  # classes in the mix


class ClassSearch(LatentSearch):
    """Its numbers are the latent, and then a logit for each class that it may use."""

    def __init__(self, weights: Weights, classes: Sequence[int], backend: Backend) -> None:
        tensors, self.classes = weights.read("encoder"), list(classes)
        self.latents, self.rows = tensors["shape"].int().tolist()
        self.embedding = backend.tensor(tensors["embedding"][self.classes])

    def guesses(self, count: int) -> Tensor:
        chance = torch.Generator().manual_seed(0)
        order = torch.randperm(len(self.classes), generator=chance)
        logits = 0.01 * torch.randn(count, len(order), generator=chance)
        logits[torch.arange(count), order[torch.arange(count) % len(order)]] = 1.5
        return torch.cat([0.3 * torch.randn(count, self.latents, generator=chance), logits], dim=1)

    def cell(self, numbers: Tensor) -> FreeCell:
        mix = _weights(numbers[self.latents :]) @ self.embedding
        return FreeCell(torch.cat([numbers[: self.latents], mix]).expand(self.rows, 1, -1))

    def oddness(self, numbers: Tensor) -> Tensor:
        return numbers[: self.latents].square().mean()

    def written(self, numbers: Tensor) -> dict[str, Any]:
        weights = zip(self.classes, _weights(numbers[self.latents :]).tolist(), strict=True)
        mix = {str(number): round(weight, 4) for number, weight in weights if weight > 1e-4}
        latent = as_document(numbers[None, : self.latents].cpu().numpy(), "z")
        return {"class": mix, "latent": latent, "truncation": 1}


def _weights(logits: Tensor) -> Tensor:
    """Those of the likeliest few add up to 1, and the rest are 0."""
    best, numbers = logits.topk(min(_KEPT, len(logits)))
    return torch.zeros_like(logits).scatter(0, numbers, (2 * best).softmax(0))
