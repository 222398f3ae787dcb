"""A random StyleGAN2, written in any of its layouts and containers.

The numbers come from RandomState, whose stream is frozen, so the expected pictures stay true.
"""

import argparse
import pickle
import re
import sys
import types
from unittest import mock

import numpy as np
import torch
from safetensors.torch import save_file

from tests.reference.stylegan2 import BLUR, StyleGAN2

TRAP = "raise SystemExit('the source in the file was run')"


def make_stylegan2(path, size=1024, base=32768, layout="nvlabs.pkl", widest=512, clamp=None):
    """Write the checkpoint, and give the plain reference for it. Only NVlabs' keep a clamp."""
    weights = random_weights(size, base, widest)
    WRITERS[layout](path, weights, clamp)
    return StyleGAN2(weights, clamp)


def random_weights(size, base, widest):
    """With NVlabs' keys. z and w are as wide as the widest layer."""
    rng, weights = np.random.RandomState(0), {}

    def add(key, *shape, scale=1.0, mean=0.0):
        weights[key] = torch.tensor(mean + scale * rng.randn(*shape), dtype=torch.float32)

    def conv(name, *shape, scale=1.0):
        add(f"{name}.weight", *shape, scale=scale)
        add(f"{name}.bias", shape[0], scale=0.2 * scale)
        add(f"{name}.affine.weight", shape[1], widest, scale=0.7)
        add(f"{name}.affine.bias", shape[1], scale=0.2, mean=1)

    for index in range(8):
        add(f"mapping.fc{index}.weight", widest, widest, scale=100)
        add(f"mapping.fc{index}.bias", widest, scale=10)
    add("mapping.w_avg", widest, scale=0.5)
    wide = min(base // 4, widest)
    add("synthesis.b4.const", wide, 4, 4)
    for side in (2**power for power in range(2, size.bit_length())):
        block, out = f"synthesis.b{side}", min(base // side, widest)
        for name in [f"{block}.conv0"] * (side > 4) + [f"{block}.conv1"]:
            conv(name, out, wide, 3, 3)
            add(f"{name}.noise_const", side, side)
            add(f"{name}.noise_strength", scale=0.1, mean=0.2)
            weights[f"{name}.resample_filter"], wide = BLUR / 4, out
        conv(f"{block}.torgb", 3, out, 1, 1, scale=0.3)
        weights[f"{block}.resample_filter"] = BLUR / 4
    return weights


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
            out[f"{start}.bias"] = tensor.view(1, 3, 1, 1)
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


def _dump(path, make, name, protocol):
    """Pickle `make(thing)`, where `thing` is a class that seems to have this dotted name."""
    module, attribute = name.rsplit(".", 1)
    thing = type(attribute, (), {"__module__": module})
    fake = types.SimpleNamespace(**{attribute: thing})
    with mock.patch.dict(sys.modules, {module: fake, module.split(".")[0]: fake}):
        path.write_bytes(pickle.dumps(make(thing), protocol))


class _Module:
    """Pickles as NVlabs' persistent modules do."""

    def __init__(self, rebuild, weights, clamp):
        children = dict.fromkeys(key.split(".")[0] for key in weights if "." in key)
        for child in children:
            inside = (key for key in weights if key.startswith(f"{child}."))
            part = {key.split(".", 1)[1]: weights[key] for key in inside}
            children[child] = _Module(rebuild, part, clamp)
        own = {key: tensor for key, tensor in weights.items() if "." not in key}
        learned = {
            key: torch.nn.Parameter(own.pop(key)) for key in ("weight", "bias") if key in own
        }
        self.rebuild = rebuild
        self.state = {"_parameters": learned, "_buffers": own, "_modules": children}
        self.state |= {
            "act_gain": np.sqrt(2),
            "conv_clamp": clamp,
            "_non_persistent_buffers_set": set(),
        }

    def __reduce__(self):
        return self.rebuild, ({"type": "class", "module_src": TRAP, "state": self.state},)


def _nvlabs(path, weights, clamp):
    def make(rebuild):
        stale = _Module(rebuild, {"mapping.w_avg": torch.ones(2)}, None)
        return {"G": stale, "G_ema": _Module(rebuild, weights, clamp), "augment_pipe": None}

    _dump(path, make, "torch_utils.persistence._reconstruct_persistent_obj", 4)


def _tensorflow(path, weights, clamp, protocol=4):
    mapping = [(f"Dense{index}/{end}", tensor.numpy().T) for index, end, tensor in _dense(weights)]
    synthesis = [("4x4/Const/const", weights["synthesis.b4.const"][None].numpy())]
    for layer, name, number, end, tensor in _parts(weights):
        scope = {"conv0": "Conv0_up", "conv1": "Conv1" if layer else "Conv", "torgb": "ToRGB"}[name]
        key, array = f"{4 << layer}x{4 << layer}/{scope}/{end}", tensor.numpy()
        if end == "weight":
            array = (array[..., ::-1, ::-1] if name == "conv0" else array).transpose(2, 3, 1, 0)
        elif end.startswith("affine"):
            key, array = key.replace("affine.", "mod_"), array.T - end.endswith("bias")
        elif end == "noise_const":
            key, array = f"noise{number}", array[None, None]
        if end != "resample_filter":
            synthesis.append((key, array[()]))  # which makes a scalar of a single number

    def make(kind):
        def network(variables, settings=None, **components):
            made = kind()
            vars(made).update(version=4, build_module_src=TRAP, static_kwargs=settings or {})
            vars(made).update(components=components, variables=variables)
            return made

        own = [("lod", np.float32(0)), ("dlatent_avg", weights["mapping.w_avg"].numpy())]
        parts = {"mapping": network(mapping), "synthesis": network(synthesis)}
        return network([]), network([]), network(own, {"conv_clamp": clamp}, **parts)

    _dump(path, make, "dnnlib.tflib.network.Network", protocol)


WRITERS = {
    "nvlabs.pkl": _nvlabs,
    "nvlabs.pt": lambda path, weights, clamp: torch.save({"G_ema": weights}, path),
    "nvlabs.safetensors": _nvlabs_safetensors,
    "rosinality.pt": _rosinality,
    "rosinality.safetensors": _rosinality_safetensors,
    "tensorflow.pkl": _tensorflow,
    "tensorflow5.pkl": lambda *arguments: _tensorflow(*arguments, protocol=5),
}
