"""The layouts of the first StyleGAN's weights, brought to one form."""

import math
from functools import cached_property
from typing import ClassVar, NamedTuple

from ganrecipe.deferred import torch
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint, Checkpoint, Shapes, Tensors
from ganrecipe.models.stylegan.layouts import (
    GAIN,
    StyleLayout,
    from_tensorflow,
    in_colour,
    prefixed,
)

_FUSED = 128  # the side from which doubling is a transposed convolution, whose filter is reversed


class StepNames(NamedTuple):
    """Of one of a block's two steps. The first of all has the constant in place of a weight."""

    weight: str
    bias: str
    noise_gain: str
    style_weight: str
    style_bias: str
    noise: str = ""


class AdaptiveLayout(StyleLayout):
    cutoff: ClassVar[int | None] = 8
    unused: ClassVar[tuple[str, ...]] = "lod", ".kernel"
    epsilon: ClassVar[float] = 1e-8
    level: ClassVar[str] = ""  # the key that says how many blocks were still to be grown

    def keys(self, step: int) -> StepNames:
        raise NotImplementedError

    def colour_keys(self, block: int) -> tuple[str, str]:
        """The weight and the bias that make a picture of this block's features."""
        raise NotImplementedError

    def dense_gains(self, rate: float) -> tuple[float, float]:
        return GAIN * rate, rate

    @cached_property
    def channels(self) -> list[int]:
        """Of every block in the file."""
        blocks = max(1, self.checkpoint.count(lambda block: self.keys(2 * block + 1).bias))
        return [self.checkpoint.size(self.keys(2 * block + 1).bias, 0) for block in range(blocks)]

    @cached_property
    def depth(self) -> int:
        """The blocks that were trained."""
        level = float(self.tensors.get(self.level, torch.zeros(())).sum())
        if level not in range(len(self.channels)):
            raise BadCheckpoint(f"was saved while it was fading in a new size (lod {level:.3g})")
        return len(self.channels) - int(level)

    def synthesis_settings(self) -> dict[str, object]:
        colours = max(3, self.colours(self.colour_keys(self.depth - 1)[1]))
        settings = {"channels": self.channels[: self.depth], "size": (4, 4), "colours": colours}
        return settings | {"styles": 2 * self.depth}

    def synthesis_shapes(self) -> Shapes:
        shapes: Shapes = {}
        for step in range(2 * len(self.channels)):
            keys, out, side = self.keys(step), self.channels[step // 2], 4 << step // 2
            shapes[keys.weight] = (
                (out, self.channels[(step - 1) // 2], 3, 3) if step else (out, 4, 4)
            )
            shapes |= dict.fromkeys(filter(None, [keys.bias, keys.noise_gain]), (out,))
            shapes |= {keys.style_weight: (2 * out, self.mapping[-1]), keys.style_bias: (2 * out,)}
            shapes |= {keys.noise: (side, side)} if keys.noise in self.tensors else {}
        for block, wide in enumerate(self.channels):
            weight, bias = self.colour_keys(block)
            if weight in self.tensors or block == self.depth - 1:
                shapes |= {weight: (self.colours(bias), wide, 1, 1), bias: (self.colours(bias),)}
        return shapes

    def synthesis_tensors(self) -> Tensors:
        weight, bias = (self.tensors[key] for key in self.colour_keys(self.depth - 1))
        folded = prefixed("colour", in_colour(weight / math.sqrt(weight.shape[1]), bias))
        folded["constant.map"] = self.tensors[self.keys(0).weight].permute(1, 2, 0)
        folded["constant.settings"] = torch.tensor([2 * self.depth, self.epsilon])
        for step in range(2 * self.depth):
            folded |= prefixed(str(step), self.fold_step(step))
        return folded

    def fold_step(self, step: int) -> Tensors:
        keys, side = self.keys(step), 4 << step // 2
        folded = self.style(keys.style_weight, keys.style_bias, step)
        folded["style.bias"].chunk(2)[0].add_(1)  # a gain is one plus its style
        gain = self.tensors[keys.noise_gain]
        folded |= {
            "conv.noise": self.noise(keys.noise, step, (side, side)),
            "conv.noise_gain": gain,
        }
        folded["conv.bias"] = self.tensors[keys.bias] if keys.bias else torch.zeros_like(gain)
        if step:
            weight = self.tensors[keys.weight]
            weight *= GAIN / math.sqrt(weight[0].numel())
            folded["conv.weight"] = weight.flip(2, 3) if self.is_fused(step) else weight
        return folded

    def is_fused(self, step: int) -> bool:
        fused = self.setting("fused_scale", "synthesis.fused_scale", usual="auto")
        return step % 2 == 0 and (4 << step // 2 >= _FUSED if fused == "auto" else bool(fused))


class FirstTensorFlow(AdaptiveLayout):
    sign, average, level = "synthesis.4x4/Const/StyleMod/weight", "dlatent_avg", "lod"
    dense = "mapping.Dense{}/weight", "mapping.Dense{}/bias"

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(from_tensorflow(checkpoint))

    def keys(self, step: int) -> StepNames:
        side, names = 4 << step // 2, ("Conv0_up", "Conv1") if step > 1 else ("Const", "Conv")
        ends = (
            "weight" if step else "const",
            "bias",
            "Noise/weight",
            "StyleMod/weight",
            "StyleMod/bias",
        )
        keys = [f"synthesis.{side}x{side}/{names[step % 2]}/{end}" for end in ends]
        return StepNames._make([*keys, f"synthesis.noise{step}"])

    def colour_keys(self, block: int) -> tuple[str, str]:
        start = f"synthesis.ToRGB_lod{len(self.channels) - 1 - block}"
        return f"{start}/weight", f"{start}/bias"


class Genforce(AdaptiveLayout):
    sign, average, level = "synthesis.layer0.const", "truncation.w_avg", "synthesis.lod"
    dense = "mapping.dense{}.weight", "mapping.dense{}.bias"

    def keys(self, step: int) -> StepNames:
        ends = "bias", "apply_noise.weight", "style.weight", "style.bias", "apply_noise.noise"
        first = "weight" if step else "const"
        return StepNames._make(f"synthesis.layer{step}.{end}" for end in (first, *ends))

    def colour_keys(self, block: int) -> tuple[str, str]:
        return f"synthesis.output{block}.weight", f"synthesis.output{block}.bias"


class NamedBlocks(AdaptiveLayout):
    """The port that has `g_mapping` and `g_synthesis`."""

    sign, average, epsilon = "g_synthesis.blocks.4x4.const", "truncation.avg_latent", 1e-5
    dense = "g_mapping.dense{}.weight", "g_mapping.dense{}.bias"

    def keys(self, step: int) -> StepNames:
        block, side = step // 2, 4 << step // 2
        conv = (("", "conv.") if block == 0 else ("conv0_up.", "conv1."))[step % 2]
        styled = "top_epi.noise.weight", "style_mod.lin.weight", "style_mod.lin.bias"
        ends = [f"{conv}weight" if step else "const", f"{conv}bias"]
        ends += [f"epi{step % 2 + 1}.{end}" for end in styled]
        return StepNames(*(f"g_synthesis.blocks.{side}x{side}.{end}" for end in ends))

    def colour_keys(self, block: int) -> tuple[str, str]:
        start = "g_synthesis.torgb" if block == len(self.channels) - 1 else ""
        return f"{start}.weight", f"{start}.bias"


class FirstRosinality(AdaptiveLayout):
    """Every one of its weights has a gain of √2, and a doubling's bias comes before its blur."""

    sign, average, epsilon, cutoff = "generator.progression.0.conv1.input", "latent_avg", 1e-5, None
    dense = "style.{}.linear.weight_orig", "style.{}.linear.bias"
    dense_numbers = range(1, 200, 2)
    unused = ".conv1.1.weight", ".conv1.2.weight", ".weight_flip"  # of the blurs

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        for key, tensor in self.tensors.items():
            if key.endswith(".conv1.0.weight") and tensor.ndim == 4:
                self.tensors[key] = tensor.transpose(0, 1)

    def keys(self, step: int) -> StepNames:
        start, number = f"generator.progression.{step // 2}.", step % 2 + 1
        conv = "conv2.conv.weight_orig", "conv2.conv.bias"
        if number == 1 and self.is_fused(step):
            conv = "conv1.0.weight", "conv1.0.bias"
        elif number == 1:
            conv = "conv1.1.conv.weight_orig", "conv1.1.conv.bias"
        style = f"adain{number}.style.linear."
        ends = *conv, f"noise{number}.weight_orig", f"{style}weight_orig", f"{style}bias"
        keys = StepNames(*(start + end for end in ends))
        return keys if step else keys._replace(weight=self.sign, bias="")

    def colour_keys(self, block: int) -> tuple[str, str]:
        return f"generator.to_rgb.{block}.conv.weight_orig", f"generator.to_rgb.{block}.conv.bias"

    def dense_gains(self, rate: float) -> tuple[float, float]:
        return GAIN, 1

    def is_fused(self, step: int) -> bool:
        return step % 2 == 0 and f"generator.progression.{step // 2}.conv1.0.weight" in self.tensors

    @cached_property
    def depth(self) -> int:
        """The file has every block up to 1024 pixels. Those never trained have no bias yet."""
        biases = (self.tensors.get(self.colour_keys(b)[1]) for b in range(len(self.channels)))
        trained = [block for block, bias in enumerate(biases) if bias is not None and bias.any()]
        return max(trained, default=len(self.channels) - 1) + 1

    def synthesis_tensors(self) -> Tensors:
        self.tensors[self.colour_keys(self.depth - 1)[0]] *= GAIN
        return super().synthesis_tensors()

    def fold_step(self, step: int) -> Tensors:
        folded = super().fold_step(step)
        folded["style.weight"] *= GAIN
        folded["style.bias"].chunk(2)[0].sub_(1)
        folded["conv.noise_gain"] *= GAIN / math.sqrt(len(folded["conv.bias"]))
        if step and step % 2 == 0:
            folded["conv.weight"] /= 4 if self.is_fused(step) else 1
            folded["conv.early_bias"] = folded["conv.bias"]
            folded["conv.bias"] = torch.zeros_like(folded["conv.bias"])
        return folded
