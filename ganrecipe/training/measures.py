"""How good a model's samples are, judged by DINOv2's descriptions of them."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ganrecipe.training.networks import Networks
from ganrecipe.training.settings import lower_precision

_THUMBNAIL = 8  # pixels a side
_CHUNK = 16  # pictures that are described at once
_COMPARED = 2000  # pictures at most whose pairs are counted


class Described(NamedTuple):
    """Some pictures, with a row for each, on the processor."""

    layouts: Tensor  # [N, 3, 8, 8]
    features: Tensor  # [N, features]


@torch.no_grad()
def describe(networks: Networks, count: int, pictures: Callable[[slice], Tensor]) -> Described:
    """`pictures` gives some of the `count` pictures at a time."""
    layouts, features = [], []
    for start in range(0, count, _CHUNK):
        some = pictures(slice(start, start + _CHUNK))
        layouts.append(F.adaptive_avg_pool2d(some, _THUMBNAIL).cpu())
        with lower_precision(some.device):
            features.append(networks.describe(some).cpu())
    return Described(torch.cat(layouts), torch.cat(features))


class Measures(NamedTuple):
    distance: float  # to the held-out pictures; about 0 for pictures like them
    variety: float  # 1 if samples differ as much as the real pictures do, and 0 if all are alike
    novelty: float  # 1 if they are as new as the held-out pictures are, and 0 if they are copies

    @staticmethod
    def of(samples: Tensor, real: Tensor, held_out: int) -> "Measures":
        """From features, with a row for each picture. The first real ones were held out."""
        held, trained = real[:held_out], real[held_out:]
        variety = _spread(samples) / _spread(trained[:_COMPARED])
        novelty = _nearest(samples, trained) / _nearest(held, trained)
        return Measures(kernel_distance(samples, held), variety.item(), novelty.item())

    def __str__(self) -> str:
        return (
            f"distance {self.distance:.2f}, variety {self.variety:.2f}, novelty {self.novelty:.2f}"
        )


def likeness(some: Tensor, others: Tensor) -> Tensor:
    """KID's kernel, for each pair of one of these and one of those."""
    return (some @ others.T / some.shape[1] + 1) ** 3


def kernel_distance(some: Tensor, others: Tensor) -> float:
    """KID (Bińkowski and others, 2018), which unlike FID is not biased by a small sample."""
    some, others = some.double(), others.double()

    def within(a: Tensor) -> Tensor:
        return likeness(a, a).fill_diagonal_(0).sum() / (len(a) * (len(a) - 1))

    return (within(some) + within(others) - 2 * likeness(some, others).mean()).item()


def _spread(features: Tensor) -> Tensor:
    return F.pdist(features).mean()


def _nearest(features: Tensor, trained: Tensor) -> Tensor:
    """The usual distance from one of these pictures to the most similar one that was trained on."""
    return torch.cdist(features, trained).amin(1).median()
