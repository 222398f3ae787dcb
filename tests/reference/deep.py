"""BigGAN-deep, run by pytorch-pretrained-biggan's own modules."""

from contextlib import ExitStack, contextmanager
from functools import cache

import torch
import torch.nn.functional as F
from pytorch_pretrained_biggan import truncated_noise_sample
from pytorch_pretrained_biggan.model import BigGANBatchNorm, GenBlock

from tests.reference.state import smoothstep

_sample = cache(truncated_noise_sample)


def class_vector(cell, count=1000):
    mix = cell["class"] if isinstance(cell["class"], dict) else {cell["class"]: 1}
    return sum(
        weight * F.one_hot(torch.tensor([index]), count).float() for index, weight in mix.items()
    )


def latent(cell, length=128):
    return torch.tensor(_sample(1, length, cell["truncation"], cell["seed"]))


class Deep:
    def __init__(self, model):
        self.model, self.net = model, model.generator
        self.depth = len(self.net.layers)

    def condition(self, cell):
        return torch.cat(
            [
                latent(cell, self.model.config.z_dim),
                self.model.embeddings(class_vector(cell, self.model.config.num_classes)),
            ],
            dim=1,
        )

    def start(self, state):
        flat = self.net.gen_z(torch.cat([self.condition(cell) for cell in state.cells]))
        return flat.view(len(flat), 4, 4, -1).permute(0, 3, 1, 2)

    def advance(self, state, layer):
        """Runs a layer, and returns the factor by which the map grew."""
        module = self.net.layers[layer]
        if not isinstance(module, GenBlock):
            convs = [getattr(module, f"snconv1x1_{n}") for n in ("theta", "phi", "g", "o_conv")]
            state.z = attention(state, convs, module.gamma, state.side, module)
            return 1
        with self.blending(state, module), wrapping(state, module):
            state.z = module(state.z, None, None)
        return 1 + module.up_sample

    def finish(self, state):
        with self.blending(state, self.net.bn), wrapping(state, self.net.conv_to_rgb):
            return self.net.conv_to_rgb(self.net.bn(state.z, None).relu())[:, :3].tanh()

    @contextmanager
    def blending(self, state, module):
        """Each norm runs once for each cell, and the results are weighted by the cells' shares."""

        def blended(norm):
            def forward(x, *_):
                return sum(
                    share
                    * BigGANBatchNorm.forward(
                        norm, x, state.cells[k]["truncation"], self.condition(state.cells[k])
                    )
                    for k, share in state.shares(*x.shape[2:]).items()
                )

            return forward

        norms = [part for part in module.modules() if isinstance(part, BigGANBatchNorm)]
        for norm in norms:
            norm.forward = blended(norm)
        try:
            yield
        finally:
            for norm in norms:
                del norm.forward


@contextmanager
def wrapping(state, module):
    """Where the canvas wraps, its 3×3 convolutions are padded from the other side."""
    convs = [part for part in module.modules() if getattr(part, "padding", 0) == (1, 1)]
    with ExitStack() as stack:
        for conv in convs if any(state.wraps) else []:
            before = conv.register_forward_pre_hook(lambda _, x: state.padded(x[0], 1, 1, "zero"))
            after = conv.register_forward_hook(lambda _, x, y: y[..., 1:-1, 1:-1])
            stack.enter_context(before), stack.enter_context(after)
        yield


def attention(state, convs, gamma, side, own=None):
    x, setting = state.z, state.recipe.get("attention")
    height, width = x.shape[2:]
    if setting is None:
        setting = "global" if height * width <= 16 * side**2 else {"window": 1}
    if setting == "global" and own and height % 2 == width % 2 == 0 and height * width <= 2**13:
        return own(
            x.contiguous()
        )  # which cannot do odd sizes or windows, and holds the whole matrix
    theta, phi, g, output = convs
    queries = theta(x)
    keys, values = (F.max_pool2d(conv(x), 2, ceil_mode=True) for conv in (phi, g))
    window = 10**6 if setting == "global" else max(4, round(setting["window"] * side / 2))
    total, weights = x.new_zeros(len(x), values.shape[1], height, width), 0
    for rows, down in _windows(height, window, state.wraps[0]):
        for columns, across in _windows(width, window, state.wraps[1]):
            weight = down[:, None] * across
            asks = weight > 0
            k, v = (t[:, :, rows][..., columns].flatten(2) for t in (keys, values))
            parts = queries[:, :, asks].split(512, dim=2)
            answer = torch.cat([v @ (q.mT @ k).softmax(-1).mT for q in parts], dim=2)
            total[:, :, asks] += answer * weight[asks]
            weights = weights + weight
    return x + gamma * output(total / weights)


def _windows(size, width, wraps):
    """Each window's keys, and its weight at each query. They overlap by a quarter."""
    keys, overlap = (size + 1) // 2, width // 4
    if keys <= width:
        yield torch.arange(keys), torch.ones(size)
        return
    at = (torch.arange(size) + 0.5) / 2
    count = -(-keys // (width - overlap))
    starts = range(0, keys - overlap, width - overlap)
    for start in [index * keys // count for index in range(count)] if wraps else starts:
        inside = (at - start) % keys if wraps else at - start
        weight = smoothstep(inside / overlap) * smoothstep((width - inside) / overlap)
        yield (
            torch.arange(start, start + width if wraps else min(start + width, keys)) % keys,
            weight,
        )
