"""The original BigGAN, as its paper describes it."""

import torch
import torch.nn.functional as F

from tests.reference.deep import attention, class_vector, latent


def blended(state, x, vector):
    """`vector(cell)`, a row of channels, weighted by the cells' shares at each position of x."""
    shares = state.shares(*x.shape[2:])
    maps = [torch.ones(1, 1, 1, 1) * share for share in shares.values()]
    vectors = torch.cat([vector(state.cells[k]) for k in shares])
    return torch.einsum("nkhw,kc->nchw", torch.cat(torch.broadcast_tensors(*maps), 1), vectors)


def convolve(state, x, weight, bias=None):
    """With one position of padding."""
    if any(state.wraps):
        return F.conv2d(state.padded(x, 1, 1, "zero"), weight, bias)
    return F.conv2d(x, weight, bias, padding=1)


class Original:
    """`weights` have their spectral norms folded in. Statistics are for truncations 0.02 to 1."""

    def __init__(self, weights, biases, statistics, attends_at):
        self.weights, self.biases, self.statistics = weights, biases, statistics
        self.attends_at = attends_at
        self.depth = sum(name.endswith("shortcut") for name in weights)
        self.chunk = weights["stem"].shape[1]

    def chunks(self, cell):
        z = cell.get("latent")
        z = latent(cell, self.chunk * (self.depth + 1)) if z is None else torch.tensor([z])
        return z.split(self.chunk, dim=1)

    def start(self, state):
        z = torch.cat([self.chunks(cell)[0] for cell in state.cells])
        flat = F.linear(z, self.weights["stem"], self.biases["stem"])
        return flat.view(len(flat), 4, 4, -1).permute(0, 3, 1, 2).contiguous()

    def advance(self, state, layer):
        x = F.interpolate(self.norm(state, state.z, f"{layer}.norm1", layer), scale_factor=2)
        x = self.norm(state, self.conv(state, x, f"{layer}.conv1"), f"{layer}.norm2", layer)
        x = self.conv(state, x, f"{layer}.conv2")
        name = f"{layer}.shortcut"
        enlarged = F.interpolate(state.z, scale_factor=2)
        state.z = x + F.conv2d(enlarged, self.weights[name], self.biases[name])
        if layer == self.attends_at:
            weights = [self.weights[f"attention.{name}"] for name in ("theta", "phi", "g", "o")]
            convs = [lambda x, weight=weight: F.conv2d(x, weight) for weight in weights]
            state.z = attention(state, convs, self.weights["gamma"], 2 * state.side)
        return 2

    def finish(self, state):
        return self.conv(state, self.norm(state, state.z, "head.norm"), "head").tanh()

    def conv(self, state, x, name):
        return convolve(state, x, self.weights[name], self.biases[name])

    def norm(self, state, x, name, layer=None):
        """With its ReLU."""

        def terms(cell):
            mean, variance = self.moments(name, x, cell["truncation"])
            gain, bias = self.weights[f"{name}.gain"], self.weights[f"{name}.bias"]
            if layer is not None:
                embedded = class_vector(cell) @ self.weights["embedding"]
                condition = torch.cat([self.chunks(cell)[layer + 1], embedded], dim=1)
                gain, bias = 1 + condition @ gain.T, condition @ bias.T
            gain = gain.view(1, -1) / (variance + 1e-4).sqrt()
            return gain, bias - mean * gain

        gain = blended(state, x, lambda cell: terms(cell)[0])
        return torch.addcmul(blended(state, x, lambda cell: terms(cell)[1]), x, gain).relu_()

    def moments(self, name, x, truncation):
        rows = self.statistics[name]  # [2, 50, channels]
        row, fraction = divmod(max(truncation * 50 - 1, 0), 1)
        return (1 - fraction) * rows[:, int(row)] + fraction * rows[:, min(int(row) + 1, 49)]
