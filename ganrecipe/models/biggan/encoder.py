"""Turns cells into their conditions: the latent, and then the embedding of the classes."""

from functools import cached_property, lru_cache

import numpy as np

from ganrecipe import limits
from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Floats
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.conditions import CellGroup
from ganrecipe.models.biggan.cells import ClassCell
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights
from ganrecipe.models.latents.files import Saved
from ganrecipe.models.latents.offsets import principal_axes, summed
from ganrecipe.models.latents.search import FreeCell

_DEVIATION = 0.8796  # of a latent's numbers at truncation 1


class Encoder:
    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        tensors, self.weights, self.backend = weights.read(prefix), weights, backend
        self.embedding = tensors["embedding"].numpy()
        self.latents, self.rows = tensors["shape"].int().tolist()
        self.condition = lru_cache(limits.CELLS)(self._condition)  # a cell is in many groups

    def __call__(self, group: CellGroup) -> Tensor:
        """[rows, cells, width]. The first map reads the first row, and each block the next."""
        if isinstance(group.cells[0], FreeCell):
            return group.cells[0].condition
        conditions = np.stack(np.broadcast_arrays(*map(self.condition, group.cells)), axis=1)
        return self.backend.tensor(conditions, torch.float32).expand(self.rows, -1, -1)

    def _condition(self, cell: ClassCell) -> Floats:
        amounts = np.array([amount for _, amount in cell.classes], np.float32)
        classes = np.einsum("c,cw->w", amounts, self.embedding[[n for n, _ in cell.classes]])
        condition = np.concatenate([cell.z(self.latents), classes], dtype=np.float32)
        return condition[None] + summed(cell.offsets, self.rows, self._vector)

    def _vector(self, vector: Saved | int) -> Floats:
        if isinstance(vector, int):
            return self._directions[vector]
        latents, classes = np.hsplit(vector.array, [self.latents])
        return np.hstack([latents, classes @ self.embedding[: vector.classes]])

    @cached_property
    def _directions(self) -> Floats:
        """The steps of the latent that lead along the principal axes of the first map.

        That map is linear in the latent, so they follow from its weights without any sampling.
        """
        weight = self.weights.read("stem")["weight"][:, : self.latents].double()
        axes = _DEVIATION * principal_axes(weight.T @ weight)[0]
        return np.pad(axes, [(0, 0), (0, self.latents + self.embedding.shape[1] - len(axes))])


def encoder_tensors(embedding: Tensor, latents: int, blocks: int) -> Tensors:
    """From the embedding, [classes, width], the length of a latent, and the number of blocks."""
    return {"encoder.embedding": embedding, "encoder.shape": torch.tensor([latents, blocks + 1.0])}
