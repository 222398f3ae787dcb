"""The containers that NVlabs' StyleGANs come in, and random weights to put in them."""

import pickle
import sys
import types
from unittest import mock

import numpy as np
import torch

TRAP = "raise SystemExit('the source in the file was run')"


class RandomWeights(dict):
    """The numbers come from RandomState, whose stream is frozen, so expected pictures stay true."""

    def __init__(self):
        self.rng = np.random.RandomState(0)

    def add(self, key, *shape, scale=1.0, mean=0.0):
        self[key] = torch.tensor(mean + scale * self.rng.randn(*shape), dtype=torch.float32)

    def add_mapping(self, width, depth, classes=0):
        for index in range(depth):
            wide = 2 * width if classes and not index else width
            self.add(f"mapping.fc{index}.weight", width, wide, scale=100)
            self.add(f"mapping.fc{index}.bias", width, scale=10)
        self.add("mapping.w_avg", width, scale=0.5)
        if classes:
            self.add("mapping.embed.weight", width, classes)
            self.add("mapping.embed.bias", width, scale=0.2)

    def add_modulated(self, name, *shape, scale=1.0):
        self.add(f"{name}.weight", *shape, scale=scale)
        self.add(f"{name}.bias", shape[0], scale=0.2 * scale)
        self.add(f"{name}.affine.weight", shape[1], len(self["mapping.w_avg"]), scale=0.7)
        self.add(f"{name}.affine.bias", shape[1], scale=0.2, mean=1)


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


def nvlabs_pickle(path, weights, clamp):
    def make(rebuild):
        stale = _Module(rebuild, {"mapping.w_avg": torch.ones(2)}, None)
        return {"G": stale, "G_ema": _Module(rebuild, weights, clamp), "augment_pipe": None}

    _dump(path, make, "torch_utils.persistence._reconstruct_persistent_obj", 4)


def tensorflow_pickle(path, mapping, synthesis, average, clamp=None, protocol=4, lod=0):
    def make(kind):
        def network(variables, settings=None, **components):
            made = kind()
            vars(made).update(version=4, build_module_src=TRAP, static_kwargs=settings or {})
            vars(made).update(components=components, variables=variables)
            return made

        own = [("lod", np.float32(lod)), ("dlatent_avg", average.numpy())]
        parts = {"mapping": network(mapping), "synthesis": network(synthesis)}
        return network([]), network([]), network(own, {"conv_clamp": clamp}, **parts)

    _dump(path, make, "dnnlib.tflib.network.Network", protocol)
