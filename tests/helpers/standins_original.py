"""A random original BigGAN, written in any of its three layouts.

The numbers come from RandomState, whose stream is frozen, so the expected pictures stay true.
"""

import functools
import itertools
import math

import numpy as np
import torch
import torch.nn.functional as F

from tests import reference
from tests.reference.original import Original

# For each size: the channels in units of the width, z's chunk, and the block that attends.
SHAPES = {
    128: ([16, 16, 8, 4, 2, 1], 20, 3),
    256: ([16, 16, 8, 8, 4, 2, 1], 20, 4),
    512: ([16, 16, 8, 8, 4, 2, 1, 1], 16, 3),
}


def make_original(path, size=512, width=96, layout="ivclab"):
    """Write the checkpoint, in the format of 2019, and give the plain reference for it."""
    net = _calibrated(size, width)
    tensors = {"ivclab": _ivclab, "brock": _brock, "ganalyze": _ganalyze}[layout](net)
    torch.save(tensors, path, _use_new_zipfile_serialization=False)
    return Original(net.weights, net.biases, net.statistics, net.attends_at)


@functools.lru_cache(1)  # for the same model in the next layout
@torch.no_grad()
def _calibrated(size, width):
    net = _Random(*SHAPES[size], width, np.random.RandomState(0))
    reference.draw(net, {"grid": [[979, 417, 32]], "truncation": 1})  # which sets the statistics
    return net


class _Random(Original):
    def __init__(self, widths, chunk, attends_at, width, rng):
        self.rng, self.weights, self.biases, self.spectra = rng, {}, {}, {}
        channels = [width * unit for unit in widths]
        self.layer("stem", 16 * channels[0], chunk)
        for index, (wide, out) in enumerate(itertools.pairwise(channels)):
            for name in ("gain", "bias"):
                self.layer(f"{index}.norm1.{name}", wide, chunk + 128, bias=False)
                self.layer(f"{index}.norm2.{name}", out, chunk + 128, bias=False)
            for name, *shape in (("conv1", wide, 3, 3), ("conv2", out, 3, 3)):
                self.layer(f"{index}.{name}", out, *shape, faint=True)
            self.layer(f"{index}.shortcut", out, wide, 1, 1, faint=True)
        wide = channels[attends_at + 1]
        for name, out in (("theta", wide // 8), ("phi", wide // 8), ("g", wide // 2)):
            self.layer(f"attention.{name}", out, wide, 1, 1, bias=False)
        self.layer("attention.o", wide, wide // 2, 1, 1, bias=False)
        self.layer("head", 3, width, 3, 3)
        self.weights["embedding"] = 0.2 * self.normal(1000, 128)
        self.weights["gamma"] = torch.tensor([2.0])
        self.weights["head.norm.gain"] = 0.7 + 0.2 * self.normal(width)
        self.weights["head.norm.bias"] = 0.2 * self.normal(width)
        super().__init__(self.weights, self.biases, {}, attends_at)

    def normal(self, *shape):
        return torch.from_numpy(self.rng.randn(*shape)).float()

    def layer(self, name, *shape, bias=True, faint=False):
        """u is far from converged, and faint channels have variances that epsilon matters to."""
        weight = self.normal(*shape) / math.sqrt(math.prod(shape[1:]))
        if faint:
            weight[::4] *= 0.02
        start = F.normalize(self.normal(shape[0]), dim=0)
        v = F.normalize(start @ weight.flatten(1), dim=0)
        u = F.normalize(weight.flatten(1) @ v, dim=0)
        self.spectra[name] = weight, start, u, v
        self.weights[name] = weight / (u @ weight.flatten(1) @ v)
        if bias:
            self.biases[name] = 0.1 * self.normal(shape[0])

    def moments(self, name, x, truncation):
        """Near the real activations', and different in every row."""
        if name not in self.statistics:
            variance, mean = torch.var_mean(x, dim=(0, 2, 3))
            means = mean + 0.1 * variance.sqrt() * self.normal(50, len(mean))
            variances = variance * (0.2 + 0.1 * self.normal(50, len(mean))).exp()
            self.statistics[name] = torch.stack([means, variances])
        return super().moments(name, x, truncation)


def _renamed(name, block, words):
    first, *rest = name.split(".")
    first = block(int(first)) if first.isdigit() else words.get(first, first)
    return words.get(name) or ".".join([first, *(words.get(word, word) for word in rest)])


def _ivclab(net):
    words = {"stem": "g_z.g_linear", "head": "conv_2d", "head.norm": "scaledcrossreplicabn"}
    words |= {"conv1": "conv0", "conv2": "conv1", "shortcut": "conv_sc", "o": "o_conv"}
    words |= {"norm1": "hyperbn", "norm2": "hyperbn_1", "gain": "gamma", "bias": "beta"}

    def key(name):
        return _renamed(name, lambda index: f"gblock_{index}" if index else "gblock", words)

    out = {"linear.weight": net.weights["embedding"], "attention.gamma": net.weights["gamma"]}
    for name, (weight, _, u, v) in net.spectra.items():
        v = v.view(weight.shape[1:]).movedim(0, -1).flatten()
        out |= _under(key(name), weight_orig=weight, weight_u=u, weight_v=v)
    for name, (means, variances) in net.statistics.items():
        norm = key(name) + ("" if name == "head.norm" else ".crossreplicabn")
        out |= _under(norm, standing_means=means.clone(), standing_vars=variances.clone())
        out |= _running(norm, torch.zeros_like(means[0]), torch.ones_like(means[0]))
    out |= {f"{key(name)}.bias": bias for name, bias in net.biases.items()}
    return out | _head(net, key("head.norm"), "weight")


def _ganalyze(net):
    words = {"stem": "G_linear", "head": "colorize", "head.norm": "ScaledCrossReplicaBN"}
    words |= {"conv1": "conv0", "conv2": "conv1", "shortcut": "conv_sc", "o": "o_conv"}
    words |= {"norm1": "HyperBN", "norm2": "HyperBN_1", "gain": "gamma_embed", "bias": "beta_embed"}

    def key(name):
        return _renamed(name, "GBlock.{}".format, words)

    out = {"linear.weight": net.weights["embedding"].T, "attention.gamma": net.weights["gamma"]}
    for name, (weight, start, u, _) in net.spectra.items():
        out |= _under(f"{key(name)}.module", weight_bar=weight, weight_u=start, weight_v=-u)
    for name, rows in net.statistics.items():
        out |= _running(key(name) + ("" if name == "head.norm" else ".bn"), *rows[:, -1])
    out |= {f"{key(name)}.module.bias": bias for name, bias in net.biases.items()}
    return out | _head(net, key("head.norm"), "weight")


def _brock(net):
    words = {"stem": "linear", "head": "output_layer.2", "head.norm": "output_layer.0"}
    words |= {"shortcut": "conv_sc", "norm1": "bn1", "norm2": "bn2"}
    words["attention"] = f"blocks.{net.attends_at}.1"

    def key(name):
        return _renamed(name, "blocks.{}.0".format, words)

    out = {"shared.weight": net.weights["embedding"], key("attention.gamma"): net.weights["gamma"]}
    for name, (weight, start, _, _) in net.spectra.items():
        weight = weight.roll(128, 1) if ".norm" in name else weight  # the class comes first
        out |= _under(key(name), weight=weight, u0=start[None])
    for name, rows in net.statistics.items():
        out |= _under(key(name), stored_mean=rows[0, -1], stored_var=rows[1, -1])
    out |= {f"{key(name)}.bias": bias for name, bias in net.biases.items()}
    order = torch.arange(len(out["linear.bias"])).view(16, -1).T.flatten()  # channels first
    out |= {name: out[name][order] for name in ("linear.weight", "linear.bias")}
    out["linear.u0"] = out["linear.u0"][:, order]
    return out | _head(net, key("head.norm"), "gain")


def _under(prefix, **tensors):
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def _running(norm, mean, variance):
    count = torch.tensor(0)
    return _under(norm, running_mean=mean, running_var=variance, num_batches_tracked=count)


def _head(net, norm, gain):
    ends = {gain: net.weights["head.norm.gain"], "bias": net.weights["head.norm.bias"]}
    return _under(norm, **ends)
