"""Brings tensors from the form that stages read back to pytorch-pretrained-biggan's keys."""

from ganrecipe.deferred import F, Tensor, torch
from ganrecipe.models.biggan.deep.architecture import BigGANDeep
from ganrecipe.models.biggan.layers import head_weight
from ganrecipe.models.checkpoints.checkpoint import Tensors


def unfold(folded: Tensors, architecture: BigGANDeep) -> Tensors:
    """The reverse of `layout.fold`. Weights are rounded to 16 bits, which halves the file."""
    tensors = _normalised("gen_z", folded["stem.weight"], folded["stem.bias"])
    for number, block in enumerate(architecture.modules()):
        tensors |= _block(folded, number, architecture.eps) if block else _attention(folded, number)
    tensors |= _statistics("bn", folded["head.norms.statistics"], architecture.eps)
    tensors["bn.weight"], tensors["bn.bias"] = folded["head.norms.affine"]
    unused = architecture.channel_width - 3  # filters that the package computes and drops
    weight = F.pad(head_weight(folded["head.taps.weight"]), (0, 0) * 3 + (0, unused))
    tensors |= _normalised("conv_to_rgb", weight, F.pad(folded["head.colours.bias"], (0, unused)))
    official = {f"generator.{key}": tensor for key, tensor in tensors.items()}
    official["embeddings.weight"] = folded["encoder.embedding"].T
    return {key: t.clone(memory_format=torch.contiguous_format) for key, t in official.items()}


def _block(folded: Tensors, number: int, eps: float) -> Tensors:
    tensors: Tensors = {}
    widths = folded[f"{number}.norms.widths"].int().tolist()
    statistics = folded[f"{number}.norms.statistics"].split(widths, dim=2)
    for index, (gain, bias) in enumerate(folded[f"{number}.norms.conditional"].split(widths, 1)):
        norm, conv = f"layers.{number}.bn_{index}", f"{number}.conv{index}"
        tensors |= _statistics(norm, statistics[index], eps)
        tensors |= _normalised(f"{norm}.scale", gain) | _normalised(f"{norm}.offset", bias)
        key = f"layers.{number}.conv_{index}"
        tensors |= _normalised(key, folded[f"{conv}.weight"], folded[f"{conv}.bias"])
    return tensors


def _attention(folded: Tensors, number: int) -> Tensors:
    query, keys, output = (folded[f"{number}.{n}.weight"] for n in ("query", "keys", "output"))
    gamma = output.abs().max()
    output = output / gamma if gamma else torch.ones_like(output)
    convs = {"theta": query, "phi": keys[: len(query)], "g": keys[len(query) :], "o_conv": output}
    tensors = {f"layers.{number}.gamma": gamma.view(1)}
    for name, weight in convs.items():
        tensors |= _normalised(f"layers.{number}.snconv1x1_{name}", weight)
    return tensors


def _statistics(key: str, statistics: Tensor, eps: float) -> Tensors:
    means, variances = statistics.unbind(1)
    return {f"{key}.running_means": means, f"{key}.running_vars": variances - eps}


def _normalised(key: str, weight: Tensor, bias: Tensor | None = None) -> Tensors:
    """The weight, with a `u` and a `v` that make its spectral norm come out as 1."""
    weight = weight.half()
    rows = weight.flatten(1).float()
    longest = rows.norm(dim=1).argmax()
    u, v = F.one_hot(longest, len(rows)).float(), rows[longest] / rows[longest].square().sum()
    tensors = {f"{key}.weight_orig": weight, f"{key}.weight_u": u, f"{key}.weight_v": v}
    return tensors if bias is None else tensors | {f"{key}.bias": bias}
