"""A random StyleGAN2, written in any of its layouts and containers."""

import argparse
import re

import torch
from safetensors.torch import save_file

from tests.helpers.standins_pickles import RandomWeights, nvlabs_pickle, tensorflow_pickle
from tests.reference.stylegan2 import BLUR, StyleGAN2


def make_stylegan2(
    path, size=1024, base=32768, layout="nvlabs.pkl", widest=512, clamp=None, **more
):
    """Write the checkpoint, and give the plain reference for it. Only NVlabs' keep a clamp."""
    weights = random_weights(size, base, widest, **more)
    WRITERS[layout](path, weights, clamp)
    return StyleGAN2(weights, clamp)


def random_weights(size, base, widest, classes=0, first=(4, 4), colours=3):
    """With NVlabs' keys. z and w are as wide as the widest layer. `first` is the first size."""
    weights, wide = RandomWeights(), min(base // 4, widest)
    weights.add_mapping(widest, 8, classes)
    weights.add("synthesis.b4.const", wide, *first)
    for side in (2**power for power in range(2, size.bit_length())):
        block, out = f"synthesis.b{side}", min(base // side, widest)
        for name in [f"{block}.conv0"] * (side > 4) + [f"{block}.conv1"]:
            weights.add_modulated(name, out, wide, 3, 3)
            weights.add(f"{name}.noise_const", *(length * side // 4 for length in first))
            weights.add(f"{name}.noise_strength", scale=0.1, mean=0.2)
            weights[f"{name}.resample_filter"], wide = BLUR / 4, out
        weights.add_modulated(f"{block}.torgb", colours, out, 1, 1, scale=0.3)
        weights[f"{block}.resample_filter"] = BLUR / 4
    return dict(weights)


def _parts(weights):
    """For each tensor of a convolution: its layer, name, number, key's end, and the tensor."""
    for key, tensor in weights.items():
        if match := re.fullmatch(r"synthesis\.b(\d+)\.(conv.|torgb)\.(.*)", key):
            layer = int(match[1]).bit_length() - 3
            yield layer, match[2], 2 * layer - (match[2] == "conv0"), match[3], tensor


def _dense(weights):
    for key, tensor in weights.items():
        if match := re.fullmatch(r"mapping\.fc(\d+)\.(.*)", key):
            yield int(match[1]), match[2], tensor


def rosinality_keys(weights):
    out = {f"style.{index + 1}.{end}": tensor for index, end, tensor in _dense(weights)}
    out["input.input"] = weights["synthesis.b4.const"][None]
    for layer, name, number, end, tensor in _parts(weights):
        start = f"convs.{number - 1}" if layer else "conv1"
        if name == "torgb":
            start = f"to_rgbs.{layer - 1}" if layer else "to_rgb1"
            out |= {f"{start}.upsample.kernel": BLUR.clone()} if layer else {}
        if name == "conv0":
            out[f"{start}.conv.blur.kernel"] = BLUR.clone()
        if end == "weight":
            out[f"{start}.conv.weight"] = tensor[None]
        elif end == "bias" and name == "torgb":
            out[f"{start}.bias"] = tensor.view(1, -1, 1, 1)
        elif end == "bias":
            out[f"{start}.activate.bias"] = tensor
        elif end.startswith("affine"):
            out[f"{start}.conv.{end.replace('affine', 'modulation')}"] = tensor
        elif end == "noise_strength":
            out[f"{start}.noise.weight"] = tensor[None]
        elif end == "noise_const":
            out[f"noises.noise_{number}"] = tensor[None, None]
    return out


def _rosinality(path, weights, clamp):
    """As its training script saves them, but with the mean w that its converter adds."""
    kept = rosinality_keys(weights)
    others = {"g": {key: 0 * tensor for key, tensor in kept.items()}, "d": {"w": torch.ones(3)}}
    others |= {"g_optim": {"state": {0: {"step": 1}}}, "args": argparse.Namespace(size=8)}
    torch.save(others | {"g_ema": kept, "latent_avg": weights["mapping.w_avg"]}, path)


def _rosinality_safetensors(path, weights, clamp):
    tensors = {f"g_ema.{key}": tensor for key, tensor in rosinality_keys(weights).items()}
    save_file(tensors | {"latent_avg": weights["mapping.w_avg"]}, path)


def _nvlabs_safetensors(path, weights, clamp):
    save_file(weights, path, {"conv_clamp": str(clamp)} if clamp else None)


def _tensorflow(path, weights, clamp, protocol=4):
    mapping = [(f"Dense{index}/{end}", tensor.numpy().T) for index, end, tensor in _dense(weights)]
    if "mapping.embed.weight" in weights:
        ends = "weight", "bias"
        mapping += [
            (f"LabelEmbed/{end}", weights[f"mapping.embed.{end}"].numpy().T) for end in ends
        ]
    _, height, width = weights["synthesis.b4.const"].shape
    synthesis = [(f"{height}x{width}/Const/const", weights["synthesis.b4.const"][None].numpy())]
    for layer, name, number, end, tensor in _parts(weights):
        scope = {"conv0": "Conv0_up", "conv1": "Conv1" if layer else "Conv", "torgb": "ToRGB"}[name]
        key, array = f"{height << layer}x{width << layer}/{scope}/{end}", tensor.numpy()
        if end == "weight":
            array = (array[..., ::-1, ::-1] if name == "conv0" else array).transpose(2, 3, 1, 0)
        elif end.startswith("affine"):
            key, array = key.replace("affine.", "mod_"), array.T - end.endswith("bias")
        elif end == "noise_const":
            key, array = f"noise{number}", array[None, None]
        if end != "resample_filter":
            synthesis.append((key, array[()]))  # which makes a scalar of a single number
    tensorflow_pickle(path, mapping, synthesis, weights["mapping.w_avg"], clamp, protocol)


WRITERS = {
    "nvlabs.pkl": nvlabs_pickle,
    "nvlabs.pt": lambda path, weights, clamp: torch.save({"G_ema": weights}, path),
    "nvlabs.safetensors": _nvlabs_safetensors,
    "rosinality.pt": _rosinality,
    "rosinality.safetensors": _rosinality_safetensors,
    "tensorflow.pkl": _tensorflow,
    "tensorflow5.pkl": lambda *arguments: _tensorflow(*arguments, protocol=5),
}
