"""A random StyleGAN3, with the sizes that NVlabs' code gives one."""

import numpy as np
import torch

from tests.helpers.standins_pickles import RandomWeights, nvlabs_pickle
from tests.reference.stylegan3 import MARGIN, StyleGAN3


def make_stylegan3(path, size=1024, base=32768, widest=512, is_radial=False, depth=14):
    """The -r form has 1×1 convolutions, and round filters in all but its last two layers."""
    progress = np.minimum(np.arange(depth) / (depth - 2), 1)
    cutoffs, stops = 2 * (size / 4) ** progress, 2**2.1 * (size / 2**2.8) ** progress
    rates = (2 ** np.ceil(np.log2(np.minimum(2 * stops, size)))).astype(int)
    channels = np.rint(np.minimum(base / 2 / cutoffs, widest)).astype(int).tolist()
    weights, kernel, width = RandomWeights(), 1 if is_radial else 3, min(widest, 512)
    weights.add_mapping(width, 2)
    weights.add("synthesis.input.weight", channels[0], channels[0])
    weights.add("synthesis.input.freqs", channels[0], 2, scale=1.2)
    weights.add("synthesis.input.phases", channels[0], scale=0.3)
    weights.add("synthesis.input.affine.weight", 4, width, scale=0.3)
    weights.add("synthesis.input.affine.bias", 4, scale=0.1, mean=np.array([1, 0, 0, 0]))
    weights["synthesis.input.transform"] = torch.eye(3)
    for index, (rate, out) in enumerate(zip(rates, channels, strict=True)):
        before = max(index - 1, 0)
        name = f"synthesis.L{index}_{size if index == depth - 1 else rate + 2 * MARGIN}_{out}"
        weights.add_modulated(name, out, channels[before], kernel, kernel)
        weights.add(f"{name}.magnitude_ema", scale=0.05, mean=0.8)
        weights[f"{name}.up_filter"] = _filter(weights.rng, 2 * rate // rates[before], 1)
        weights[f"{name}.down_filter"] = _filter(
            weights.rng, 2, 1 + (is_radial and index < depth - 2)
        )
    name = f"synthesis.L{depth}_{size}_3"
    weights.add_modulated(name, 3, channels[-1], 1, 1)
    weights.add(f"{name}.magnitude_ema", scale=0.05, mean=0.8)
    nvlabs_pickle(path, weights, 256)
    return StyleGAN3(dict(weights))


def _filter(rng, factor, dims):
    """A low-pass filter, made a little lopsided so that reversing it would show."""
    taps = np.sinc((np.arange(6 * factor) - 3 * factor + 0.5) / factor) * np.kaiser(6 * factor, 3)
    taps = np.outer(taps, taps) if dims == 2 else taps
    taps = taps * (1 + 0.1 * rng.randn(*taps.shape))
    return torch.tensor(taps / taps.sum(), dtype=torch.float32)
