"""A random model of the first StyleGAN, written in any of its layouts."""

import torch

from tests.helpers.standins_pickles import RandomWeights, tensorflow_pickle
from tests.reference.stylegan1 import BLUR, StyleGAN

ENDS = "weight", "bias", "gain", "style.weight", "style.bias", "noise"


def make_stylegan1(path, size=1024, base=16384, layout="tensorflow", widest=512, **more):
    weights, wide = RandomWeights(), min(base // 4, widest)
    weights.add_mapping(widest, 8)
    for step in range(2 * (size.bit_length() - 2)):
        side = 4 << step // 2
        out = min(base // side, widest)
        weights.add(f"{step}.weight", *((out, wide, 3, 3) if step else (out, 4, 4)))
        weights.add(f"{step}.bias", out, scale=0.2)
        weights.add(f"{step}.gain", out, scale=0.2)
        weights.add(f"{step}.style.weight", 2 * out, widest, scale=0.3)
        weights.add(f"{step}.style.bias", 2 * out, scale=0.2)
        weights.add(f"{step}.noise", side, side)
        wide = out
    weights.add("rgb.weight", 3, wide, 1, 1, scale=0.3)
    weights.add("rgb.bias", 3, scale=0.1)
    WRITERS[layout](path, weights, **more)
    return StyleGAN(dict(weights))


def steps(weights):
    """Each step's number, side, and tensors in the order of ENDS."""
    for step in range(sum(key.endswith(".noise") for key in weights)):
        first, *others, noise = (weights[f"{step}.{end}"] for end in ENDS)
        yield step, 4 << step // 2, [first if step else first[None], *others, noise[None, None]]


def renamed(weights, old, new):
    return {key.replace(old, new): x for key, x in weights.items() if key.startswith(old)}


def _tensorflow(path, weights, lod=0):
    def turned(key, x):
        is_matrix = key.endswith("weight") and x.ndim > 1
        return key, (x.permute(*range(2, x.ndim), 1, 0) if is_matrix else x).numpy()

    mapping = {k.replace(".", "/"): x for k, x in renamed(weights, "mapping.fc", "Dense").items()}
    synthesis = {"lod": torch.tensor(float(lod))}
    for step, side, (*tensors, noise) in steps(weights):
        name = (["Const", "Conv"] if step < 2 else ["Conv0_up", "Conv1"])[step % 2]
        ends = (
            "weight" if step else "const",
            "bias",
            "Noise/weight",
            "StyleMod/weight",
            "StyleMod/bias",
        )
        synthesis |= {f"{side}x{side}/{name}/{e}": x for e, x in zip(ends, tensors, strict=True)}
        synthesis[f"noise{step}"] = noise
    synthesis |= renamed(weights, "rgb.", "ToRGB_lod0/")
    variables = ([turned(*item) for item in part.items()] for part in (mapping, synthesis))
    tensorflow_pickle(path, *variables, weights["mapping.w_avg"], protocol=3, lod=lod)


def _genforce(path, weights):
    out = renamed(weights, "mapping.fc", "mapping.dense")
    out |= {"truncation.w_avg": weights["mapping.w_avg"], "synthesis.lod": torch.zeros(())}
    for step, _, tensors in steps(weights):
        ends = "bias", "apply_noise.weight", "style.weight", "style.bias", "apply_noise.noise"
        ends, wide = ("weight" if step else "const", *ends), len(tensors[1])
        out |= {f"synthesis.layer{step}.{e}": x for e, x in zip(ends, tensors, strict=True)}
        if step and step % 2 == 0:
            out[f"synthesis.layer{step}.blur.kernel"] = BLUR.repeat(wide, 1, 1, 1)
        out[f"synthesis.output{step // 2}.weight"] = torch.ones(3, wide, 1, 1)
        out[f"synthesis.output{step // 2}.bias"] = torch.ones(3)
    out |= renamed(weights, "rgb.", f"synthesis.output{step // 2}.")
    torch.save({"generator": {key: 0 * x for key, x in out.items()}, "generator_smooth": out}, path)


def _named_blocks(path, weights):
    out = renamed(weights, "mapping.fc", "g_mapping.dense") | renamed(
        weights, "rgb.", "g_synthesis.torgb."
    )
    for step, side, (*tensors, _) in steps(weights):
        start, conv = f"g_synthesis.blocks.{side}x{side}.", ["conv0_up.", "conv1."][step % 2]
        ends = (
            [["const", "bias"], ["conv.weight", "conv.bias"]][step]
            if step < 2
            else [f"{conv}weight", f"{conv}bias"]
        )
        styled = "top_epi.noise.weight", "style_mod.lin.weight", "style_mod.lin.bias"
        ends += [f"epi{step % 2 + 1}.{end}" for end in styled]
        out |= {start + end: x for end, x in zip(ends, tensors, strict=True)}
        if step and step % 2 == 0:
            out[f"{start}conv0_up.intermediate.kernel"] = BLUR[None, None]
    torch.save(out, path)


def _rosinality(path, weights, trained=None):
    """The same numbers under its names, where they mean another model."""
    out = {}
    for index in range(8):
        out[f"style.{2 * index + 1}.linear.weight_orig"] = (
            weights[f"mapping.fc{index}.weight"] / 100
        )
        out[f"style.{2 * index + 1}.linear.bias"] = weights[f"mapping.fc{index}.bias"] / 100
    for step, side, (weight, bias, gain, style, shift, _) in steps(weights):
        n, wide = step % 2 + 1, len(bias)
        own = {
            f"noise{n}.weight_orig": gain.view(1, -1, 1, 1),
            f"adain{n}.style.linear.weight_orig": style,
        }
        own[f"adain{n}.style.linear.bias"] = shift + (torch.arange(2 * wide) < wide)
        if n == 2:
            own |= {"conv2.conv.weight_orig": weight, "conv2.conv.bias": bias}
        elif side >= 128:
            own |= {"conv1.0.weight": weight.transpose(0, 1), "conv1.0.bias": bias}
        elif step:
            own |= {"conv1.1.conv.weight_orig": weight, "conv1.1.conv.bias": bias}
        else:
            own["conv1.input"] = weight
        if step and n == 1:
            blur = f"conv1.{1 if side >= 128 else 2}.weight"
            own |= dict.fromkeys([blur, f"{blur}_flip"], BLUR.repeat(wide, 1, 1, 1))
        out |= {f"generator.progression.{step // 2}.{end}": x for end, x in own.items()}
        colours = f"generator.to_rgb.{step // 2}.conv."
        out[f"{colours}weight_orig"] = weights["rgb.weight"].repeat(1, 64, 1, 1)[:, :wide].clone()
        out[f"{colours}bias"] = weights["rgb.bias"] * (side <= (trained or side))
    torch.save({"generator": {}, "g_running": out, "g_optimizer": {"state": {}}}, path)


WRITERS = {
    "tensorflow": _tensorflow,
    "genforce": _genforce,
    "named-blocks": _named_blocks,
    "rosinality": _rosinality,
}
