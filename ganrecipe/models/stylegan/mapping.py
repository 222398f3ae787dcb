"""The mapping network, which turns a cell into a w for each layer."""

from functools import cached_property, lru_cache

import numpy as np

from ganrecipe import limits
from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.geometry import Floats
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.conditions import CellGroup
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.family import Weights
from ganrecipe.models.latents.files import Saved
from ganrecipe.models.latents.offsets import principal_axes, summed
from ganrecipe.models.latents.search import FreeCell
from ganrecipe.models.stylegan.cells import SeedCell, normal_latent

SLOPE = 0.2  # of every activation
NEITHER, EACH, TOGETHER = range(3)  # how z and the embedding of the classes are normalised

_SAMPLES = 4096  # from which the mean w and its principal axes are found. Pictures depend on this.


def mapped(z: Tensor, classes: Tensor | None, layers: Tensors) -> Tensor:
    """w for each z, by the tensors `0.weight`, `0.bias`, `1.weight` and so on."""
    parts = [z] if classes is None else [z, classes @ layers["labels"] + layers["labels_bias"]]
    x = torch.cat([_normalised(p) if layers["normalises"] == EACH else p for p in parts], dim=-1)
    x = _normalised(x) if layers["normalises"] == TOGETHER else x
    for index in range(sum(name.endswith(".weight") for name in layers)):
        x = F.leaky_relu(F.linear(x, layers[f"{index}.weight"], layers[f"{index}.bias"]), SLOPE)
    return x


def _normalised(x: Tensor) -> Tensor:
    return x * (x.square().mean(-1, keepdim=True) + 1e-8).rsqrt()


def _z_length(layers: Tensors) -> int:
    return layers["0.weight"].shape[1] - len(layers.get("labels_bias", ()))


def samples(layers: Tensors) -> Tensor:
    """The w of fixed latents, and of each class in turn, in the precision of `layers`."""
    like = layers["0.weight"]
    z = torch.from_numpy(normal_latent(0, _SAMPLES * _z_length(layers))).view(_SAMPLES, -1).to(like)
    if "labels" not in layers:
        return mapped(z, None, layers)
    count = min(len(layers["labels"]), _SAMPLES)
    layers = layers | {"labels": layers["labels"][:count]}
    return mapped(z, torch.eye(count).to(like)[torch.arange(_SAMPLES) % count], layers)


class MappingNetwork:
    def __init__(self, weights: Weights, prefix: str, backend: Backend) -> None:
        self.layers, self.backend = weights.read(prefix), backend
        self.average = self.layers.pop("average")
        self.truncates = self.layers.pop("truncates")[:, None, None] > 0  # for each row of w
        self.z = lru_cache(limits.CELLS)(self._z)  # a cell is in many groups

    def __call__(self, group: CellGroup) -> Tensor:
        """[rows, cells, width]"""
        if isinstance(group.cells[0], FreeCell):
            return group.cells[0].condition
        cells, rows = group.cells, len(self.truncates)
        z = torch.from_numpy(np.array(list(map(self.z, cells)), np.float32))
        truncation, share = (
            torch.tensor([[[c.truncation], [c.share]] for c in cells]).float().unbind(1)
        )
        plain = mapped(z, self._classes(cells), self.layers)
        w = self.average.lerp(plain, truncation)[None]
        if not self.truncates.all():
            is_saved = (share != 1) & (truncation == 0)  # and so has no z to leave untruncated
            w = w.where(self.truncates | is_saved, plain)
        w = w * share
        if any(cell.offsets for cell in cells):
            offsets = (summed(cell.offsets, rows, self._vector) for cell in cells)
            w = w + torch.from_numpy(
                np.stack([np.broadcast_to(o, (rows, w.shape[2])) for o in offsets], 1)
            )
        return self.backend.tensor(w, torch.float32).expand(rows, -1, -1)

    def _z(self, cell: SeedCell) -> tuple[float, ...] | Floats:
        return cell.z(_z_length(self.layers))

    def _classes(self, cells: tuple[SeedCell, ...]) -> Tensor | None:
        if "labels" not in self.layers:
            return None
        weights = np.zeros((len(cells), len(self.layers["labels"])), np.float32)
        for row, cell in zip(weights, cells, strict=True):
            for number, weight in cell.classes:
                row[number] = weight
        return torch.from_numpy(weights)

    def _vector(self, vector: Saved | int) -> Floats:
        return self._directions[vector] if isinstance(vector, int) else vector.array

    @cached_property
    def _directions(self) -> Floats:
        """One standard deviation along each principal axis. In float64, all machines agree."""
        w = samples({name: tensor.double() for name, tensor in self.layers.items()})
        axes, deviations = principal_axes(w.T.cov())
        return axes * deviations[:, None]
