"""Gives each picture a latent of its own, and each class a place to start from.

With random latents, a short training gives a class one look, and puts sky under the ground. So
most of a latent describes a real picture, and the generator is held to that picture's layout.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from ganrecipe.training.measures import Described

_LAYOUT, _CONTENT = 1 / 2, 3 / 8  # shares of the latent; the rest is always random
_PICTURES_EACH = 4  # for each number of a code; longer codes would tell the pictures apart
_FAITH = 0.95  # how much of a number is the code's; noise makes up the rest of its variance


def nearest_mixes(real: Described, labels: Tensor, drawn: Described, sources: Tensor) -> Tensor:
    """For each new class, the mix of the old model's classes that drew what looks most like it.

    `labels` and `sources` have a weight for each class, for the real and the drawn pictures.
    """
    nearest = torch.cdist(real.features, drawn.features).topk(3, largest=False).indices
    return F.normalize(labels.T @ sources[nearest].mean(1), p=1)


def latent_codes(
    real: Described, labels: Tensor, drawn: Described, latents: Tensor
) -> tuple[Tensor, Tensor]:
    """Codes, [2, N, length], for the pictures and their mirror images, and a matrix for noise.

    A code plus `randn @ matrix` is a latent, and all the latents together are about standard
    normal. They are turned to agree with the old model, which drew `drawn` from `latents`.
    """
    length = latents.shape[1]
    room = min(length, len(labels) / _PICTURES_EACH / (_LAYOUT + _CONTENT))
    layouts = torch.cat([real.layouts, real.layouts.flip(3)]).flatten(1)
    layout, layout_axes = _whitened(layouts, labels.repeat(2, 1), int(room * _LAYOUT))
    content, content_axes = _whitened(real.features, labels, int(room * _CONTENT))
    codes = torch.cat([layout, content.repeat(2, 1)], dim=1).unflatten(0, (2, -1))

    old = torch.cat([drawn.layouts.flatten(1) @ layout_axes, drawn.features @ content_axes], dim=1)
    effects = torch.linalg.pinv(latents - latents.mean(0)) @ old  # of each number of the latent
    u, _, vh = torch.linalg.svd(effects, full_matrices=False)
    turn = (u @ vh).T  # the rotation that is nearest to them
    noise = torch.eye(length) - (1 - (1 - _FAITH**2) ** 0.5) * turn.T @ turn
    return _FAITH * codes @ turn, noise


def _whitened(rows: Tensor, labels: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The leading components of how the rows differ from their classes' means, and their axes."""
    rows = rows - labels @ (F.normalize(labels.T, p=1) @ rows)
    variances, axes = torch.linalg.eigh(rows.T.cov())
    leading = slice(max(0, len(axes) - count), None)
    axes = axes[:, leading] / variances[leading].clamp(min=1e-6).sqrt()
    return (rows @ axes).clamp(-3, 3), axes
