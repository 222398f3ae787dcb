"""The keys of pytorch-pretrained-biggan's checkpoints, brought to the form that stages read."""

import math
from typing import Any

from ganrecipe.deferred import Tensor
from ganrecipe.models.biggan import layers
from ganrecipe.models.biggan.attention import attention_tensors
from ganrecipe.models.biggan.encoder import encoder_tensors
from ganrecipe.models.biggan.norms import NormWeights, norm_tensors
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Checkpoint, Shapes, Tensors

# Whether a block doubles the size, and its channels in and out in units of channel_width.
BlockShape = tuple[bool, int, int]


def official_shapes(config: dict[str, Any], modules: list[BlockShape | None]) -> Shapes:
    """Asking the package would take longer than converting a small model does."""
    unit, inputs, rows = config["channel_width"], 2 * config["z_dim"], config["n_stats"]
    wide = 16 * unit
    shapes = _normalised("gen_z", 16 * wide, inputs) | _normalised("conv_to_rgb", unit, unit, 3, 3)
    shapes |= _statistics("bn", rows, unit) | {"bn.weight": (unit,), "bn.bias": (unit,)}
    for number, block in enumerate(modules):
        if block is None:
            own = _attention_shapes(wide)
        else:
            own, wide = _block_shapes(wide, block[2] * unit, inputs, rows), block[2] * unit
        shapes |= {f"layers.{number}.{key}": shape for key, shape in own.items()}
    embeddings = {"embeddings.weight": (config["z_dim"], config["num_classes"])}
    return embeddings | {f"generator.{key}": shape for key, shape in shapes.items()}


def _block_shapes(wide: int, out: int, inputs: int, rows: int) -> Shapes:
    shapes: Shapes = {}
    widths = wide, wide // 4, wide // 4, wide // 4, out
    for index, side in enumerate((1, 3, 3, 1)):
        shapes |= _statistics(f"bn_{index}", rows, widths[index])
        for part in ("scale", "offset"):
            shapes |= _normalised(f"bn_{index}.{part}", widths[index], inputs, has_bias=False)
        shapes |= _normalised(f"conv_{index}", widths[index + 1], widths[index], side, side)
    return shapes


def _attention_shapes(wide: int) -> Shapes:
    shapes = _normalised("snconv1x1_o_conv", wide, wide // 2, 1, 1, has_bias=False)
    for name, out in ("theta", wide // 8), ("phi", wide // 8), ("g", wide // 2):
        shapes |= _normalised(f"snconv1x1_{name}", out, wide, 1, 1, has_bias=False)
    return shapes | {"gamma": (1,)}


def _statistics(key: str, rows: int, channels: int) -> Shapes:
    return {f"{key}.running_{name}": (rows, channels) for name in ("means", "vars")}


def _normalised(key: str, *shape: int, has_bias: bool = True) -> Shapes:
    """A weight with the two vectors of its spectral norm."""
    ends = {"weight_orig": shape, "weight_u": shape[:1], "weight_v": (math.prod(shape[1:]),)}
    return {
        f"{key}.{end}": x for end, x in (ends | {"bias": shape[:1]} if has_bias else ends).items()
    }


def config_from_shapes(checkpoint: Checkpoint) -> dict[str, object]:
    """For a file without its config.json. In every published model, each second block doubles."""
    unit = max(1, checkpoint.size("generator.conv_to_rgb.weight_orig", 1))
    blocks: list[BlockShape] = []
    attention = -1
    numbers = {
        key.split(".")[2] for key in checkpoint.tensors if key.startswith("generator.layers.")
    }
    for number in range(len(numbers)):
        layer = f"generator.layers.{number}"
        if f"{layer}.snconv1x1_g.weight_orig" in checkpoint.tensors:
            attention = number
        else:
            wide = checkpoint.size(f"{layer}.conv_0.weight_orig", 1)
            out = checkpoint.size(f"{layer}.conv_3.weight_orig", 0)
            blocks.append((len(blocks) % 2 == 1, wide // unit, out // unit))
    if len(blocks) % 2 or any(wide != out for _, wide, out in blocks[::2]):
        raise BadCheckpoint("needs its config.json beside it, to say which blocks double the size")
    return {
        "layers": blocks,
        "channel_width": unit,
        "attention_layer_position": attention,
        "z_dim": checkpoint.size("embeddings.weight", 0),
        "n_stats": checkpoint.size("generator.bn.running_means", 0),
    }


def fold(official: Tensors, modules: list[BlockShape | None], eps: float) -> Tensors:
    tensors = {key.removeprefix("generator."): tensor for key, tensor in official.items()}

    def weight(key: str) -> Tensor:
        return layers.normalised(*(tensors[f"{key}.weight_{end}"] for end in ("orig", "u", "v")))

    def linear(name: str, key: str) -> Tensors:
        return {f"{name}.weight": weight(key), f"{name}.bias": tensors[f"{key}.bias"]}

    def norm(key: str, gain: Tensor, bias: Tensor) -> NormWeights:
        variances = tensors[f"{key}.running_vars"] + eps
        return NormWeights(tensors[f"{key}.running_means"], variances, gain, bias)

    embedding = tensors["embeddings.weight"].T
    folded = encoder_tensors(embedding, embedding.shape[1], sum(map(bool, modules)))
    folded |= linear("stem", "gen_z")
    for number, block in enumerate(modules):
        layer = f"layers.{number}"
        if block is None:
            convs = [weight(f"{layer}.snconv1x1_{end}") for end in ("theta", "phi", "g", "o_conv")]
            folded |= attention_tensors(str(number), convs, tensors[f"{layer}.gamma"])
            continue
        keys = [f"{layer}.bn_{index}" for index in range(4)]
        norms = [norm(key, weight(f"{key}.scale"), weight(f"{key}.offset")) for key in keys]
        folded |= norm_tensors(number, sum(map(bool, modules[: number + 1])), norms)
        for index in range(4):
            folded |= linear(f"{number}.conv{index}", f"{layer}.conv_{index}")
    folded |= norm_tensors("head", 0, [norm("bn", tensors["bn.weight"], tensors["bn.bias"])])
    # Only three of its filters are used, but the spectral norm is that of them all.
    return folded | layers.head_tensors(weight("conv_to_rgb")[:3], tensors["conv_to_rgb.bias"][:3])
