"""The keys of pytorch-pretrained-biggan's checkpoints, brought to the form that stages read."""

from typing import Any

from ganrecipe.deferred import Tensor, torch
from ganrecipe.models.biggan import layers
from ganrecipe.models.biggan.attention import attention_tensors
from ganrecipe.models.biggan.encoder import encoder_tensors
from ganrecipe.models.biggan.norms import NormWeights, norm_tensors
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Checkpoint, Shapes, Tensors

# Whether a block doubles the size, and its channels in and out in units of channel_width.
BlockShape = tuple[bool, int, int]


def official_shapes(config: dict[str, Any]) -> Shapes:
    from pytorch_pretrained_biggan import BigGAN, BigGANConfig

    with torch.device("meta"):
        model = BigGAN(BigGANConfig.from_dict(config | {"class_embed_dim": config["z_dim"]}))
    return {key: tuple(tensor.shape) for key, tensor in model.state_dict().items()}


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
