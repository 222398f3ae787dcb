"""The model that training starts from: another one, or a random one."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ganrecipe.errors import Invalid, UsageError
from ganrecipe.inputs import Inputs
from ganrecipe.models.biggan.deep import layout
from ganrecipe.models.biggan.deep.architecture import BigGANDeep
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.model import find_model

_SMALLEST = 32  # pixels a side, below which the critics have nothing left to judge


class Snapshot(NamedTuple):
    """A model at one moment."""

    architecture: BigGANDeep
    tensors: Tensors  # in the form that stages read

    @property
    def side(self) -> int:
        layers = self.architecture.layers()
        return layers[max(layers)].side

    @property
    def embedding(self) -> Tensor:
        return self.tensors["encoder.embedding"]

    def with_classes(self, names: Sequence[str], embedding: Tensor) -> "Snapshot":
        """The same model, with these classes in place of its own."""
        classes = {name: row for row, name in enumerate(names)}
        changes = {"classes": classes, "num_classes": len(names), "styles": None, "n_stats": 2}
        architecture = self.architecture.model_copy(update=changes)
        return Snapshot(architecture, self.tensors | {"encoder.embedding": embedding})


def from_model(reference: str) -> tuple[str, Snapshot]:
    """Its name, and the model."""
    try:
        model = find_model(reference, Inputs())
    except Invalid as fault:
        raise UsageError(str(fault)) from None
    architecture, remedy = model.architecture, "Leave out --from, or name another model."
    if not isinstance(architecture, BigGANDeep):
        kind = architecture.family
        raise UsageError(f"Only a BigGAN-deep can be trained, and {model.name} is {kind}. {remedy}")
    if architecture.needs_precision:
        raise UsageError(f"{model.name} was computed, and training would only break it. {remedy}")
    tensors: Tensors = {}
    for prefix in dict.fromkeys(n.partition(".")[0] for n in model.weights.prepare().checksums):
        tensors |= {f"{prefix}.{name}": t for name, t in model.weights.read(prefix).items()}
    snapshot = Snapshot(architecture, tensors)
    if snapshot.side < _SMALLEST:
        raise UsageError(f"{model.name} draws fewer than {_SMALLEST} pixels a side. {remedy}")
    return model.name, snapshot


def from_scratch(architecture: BigGANDeep) -> Snapshot:
    """Shortcuts repeat a map's first channels up to the last layer, where they show as squares.

    So each map writes only to the channels that are dropped within two doublings.
    """
    shapes = layout.official_shapes(architecture.model_dump(), architecture.modules())
    official = {key: _initial(key, shape) for key, shape in shapes.items()}
    for key in [key for key in official if key.endswith("weight_orig")]:
        u, v = official[key[:-4] + "u"], official[key[:-4] + "v"]
        v /= u @ official[key].flatten(1) @ v  # a spectral norm of 1 leaves the weight alone
    tensors = layout.fold(official, architecture.modules(), architecture.eps)
    layers = architecture.layers()
    for number, (channels, side, _) in layers.items():
        kept = max((each.channels for each in layers.values() if each.side > 4 * side), default=0)
        if number < 0:
            tensors["stem.weight"].view(16, channels, -1)[:, :kept] = 0
        elif f"{number}.conv3.weight" in tensors:
            tensors[f"{number}.conv3.weight"][:kept] = 0
    return Snapshot(architecture, tensors)


def with_random_classes(snapshot: Snapshot) -> Snapshot:
    """Mixes of a random model's classes are all much alike, which is a slow way to begin."""
    embedding = _initial("embeddings.weight", snapshot.embedding.shape)
    return snapshot._replace(tensors=snapshot.tensors | {"encoder.embedding": embedding})


def _initial(key: str, shape: tuple[int, ...]) -> Tensor:
    if key.endswith(("bias", "running_means")):
        return torch.zeros(shape)
    if key.endswith("gamma"):
        return torch.full(shape, 0.01)
    if key.endswith("embeddings.weight"):
        return 0.5 * torch.randn(shape)
    if not key.endswith("weight_orig"):
        return torch.ones(shape)
    if len(shape) == 2:
        return (0.05 if "gen_z" in key else 0.015) * torch.randn(shape)
    gain = 0.4 if "snconv" in key or "rgb" in key else 1
    return nn.init.orthogonal_(torch.empty(shape), gain)
