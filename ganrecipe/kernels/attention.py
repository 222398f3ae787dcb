"""softmax(queries · keys) · values, without ever holding the whole matrix of scores."""

import math

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.kernels import pool
from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.convolution import Conv

_RUN = 512  # keys that the processor scores at once, so that the scores stay in its cache


def attended(queries: Tensor, seen: Tensor, backend: Backend) -> Tensor:
    """From `queries` [maps, h, w, Q] and `seen` [maps, H, W, Q + V], it makes [maps, h, w, V]."""
    depth, size = queries.shape[-1], queries.shape[:3]
    queries, seen = queries.flatten(1, 2), seen.flatten(1, 2)
    keys, values = seen[..., :depth], seen[..., depth:]
    if not backend.is_gpu:
        answers = pool.empty((*queries.shape[:2], values.shape[-1]), like=queries)
        for each in zip(queries, keys, values, answers, strict=True):
            _in_runs(*each, backend.elements)
        return answers.view(*size, -1)
    # Only on NVIDIA's cards is torch sure to do this without the matrix.
    batch = (
        size[1] * size[2] if queries.is_cuda else max(1, backend.elements // keys[..., 0].numel())
    )
    parts = [
        F.scaled_dot_product_attention(part[:, None], keys[:, None], values[:, None], scale=1)
        for part in queries.split(batch, dim=1)
    ]
    return torch.cat(parts, dim=2).view(*size, -1)


def _in_runs(queries: Tensor, keys: Tensor, values: Tensor, out: Tensor, elements: int) -> None:
    """Each run of keys adds to a sum, which is scaled down whenever a higher score turns up."""
    runs = [
        (Conv(k * math.log2(math.e)), Conv(v.T))  # powers of 2 are quicker to find
        for k, v in zip(keys.split(_RUN), values.split(_RUN), strict=True)
    ]
    count = math.ceil(len(queries) / max(256, elements // _RUN))
    for batch, answer in zip(queries.chunk(count), out.chunk(count), strict=True):
        highest, total = batch.new_tensor(-math.inf), batch.new_zeros((), dtype=torch.float32)
        sums = answer.zero_()[None, None]
        for score, average in runs:
            scores = score(batch[None, None])
            before, highest = highest, torch.maximum(highest, scores.amax(-1, keepdim=True))
            fading, scores = (before - highest).exp2_(), scores.sub_(highest).exp2_()
            total = scores.sum(-1, keepdim=True, dtype=torch.float32).addcmul_(total, fading)
            sums = average.add_to(sums.mul_(fading), scores)
        torch.div(sums[0, 0], total[0, 0], out=answer)
