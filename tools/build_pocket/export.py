"""Writes the wired blocks as a BigGAN-deep checkpoint, with the official keys and shapes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from tools.build_pocket import cutting, layout, printing
from tools.build_pocket.circuit import Array, Block, convolution, norm
from tools.build_pocket.design import Design
from tools.build_pocket.printing import Sharpening

WIDTH = 32
ATTENTION = 8
EPS = 1e-4
STATS = 2  # the rows are equal, since truncation only scales the latent

State = dict[str, Array]


def spectral(name: str, weight: Array, bias: Array | None = None) -> State:
    """A layer whose u and v make sigma 1. A zero weight gets one negligible entry to allow that."""
    matrix = weight.astype(np.float32).astype(np.float64).reshape(len(weight), -1)
    if not matrix.any():
        matrix[-1, -1] = 2.0**-60
    row, column = np.unravel_index(np.abs(matrix).argmax(), matrix.shape)
    u, v = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[1])
    u[row], v[column] = 1, 1 / matrix[row, column]
    arrays = {"weight_orig": matrix.reshape(weight.shape), "weight_u": u, "weight_v": v}
    if bias is not None:
        arrays["bias"] = bias
    return {f"{name}.{key}": array for key, array in arrays.items()}


def statistics(name: str, means: Array) -> State:
    rows = np.tile(means, (STATS, 1))
    return {f"{name}.running_means": rows, f"{name}.running_vars": np.full_like(rows, 1 - EPS)}


def block_state(name: str, block: Block) -> State:
    middle = block.inputs // 4
    widths = [block.inputs, middle, middle, middle, block.outputs]
    sources = [{i: u.source for i, u in units.items() if u.source} for units in block.rounds[1:]]
    state: State = {}
    for i, (rows, side) in enumerate(zip([*sources, block.written], (1, 3, 3, 1), strict=True)):
        means, scale, offset = norm(block.rounds[i], widths[i])
        state |= statistics(f"{name}.bn_{i}", means)
        state |= spectral(f"{name}.bn_{i}.scale", scale) | spectral(f"{name}.bn_{i}.offset", offset)
        state |= spectral(f"{name}.conv_{i}", *convolution(rows, (widths[i + 1], widths[i], side)))
    return state


def attention_state(name: str, channels: int) -> State:
    """An attention layer that does nothing."""
    key, value = channels // 8, channels // 2
    shapes = {"theta": (key, channels), "phi": (key, channels), "g": (value, channels)}
    state = {f"{name}.gamma": np.zeros(1)}
    for part, shape in (shapes | {"o_conv": (channels, value)}).items():
        state |= spectral(f"{name}.snconv1x1_{part}", np.zeros((*shape, 1, 1)))
    return state


def head_state(last: Block, sharpening: Sharpening) -> State:
    rows = dict(enumerate(printing.head(sharpening)))
    gains, biases = printing.head_norm()
    state = statistics("bn", np.zeros(WIDTH))
    state |= {"bn.weight": gains / (last.level * last.boost), "bn.bias": biases}
    return state | spectral("conv_to_rgb", *convolution(rows, (WIDTH, WIDTH, 3)))


def generator_state(design: Design, sharpening: Sharpening) -> State:
    blocks = layout.blocks(design) + cutting.blocks(design) + printing.blocks(design, sharpening)
    state = spectral("gen_z", *layout.first_map(design))
    for i, block in enumerate(blocks):
        state |= block_state(f"layers.{i + (i >= ATTENTION)}", block)
    state |= attention_state(f"layers.{ATTENTION}", blocks[ATTENTION].inputs)
    state |= head_state(blocks[-1], sharpening)
    return {f"generator.{key}": array for key, array in state.items()}


def config(scenes: Iterable[int]) -> dict[str, Any]:
    widths = [16, 16, 16, 16, 8, 8, 8, 8, 4, 4, 2, 2, 1, 1, 1]
    return {
        "attention_layer_position": ATTENTION,
        "channel_width": WIDTH,
        "class_embed_dim": 128,
        "eps": EPS,
        "layers": [[i % 2 == 1, widths[i], widths[i + 1]] for i in range(14)],
        "n_stats": STATS,
        "num_classes": 1000,
        "output_dim": 512,
        "scenes": sorted(scenes),
        "z_dim": 128,
    }


def export(folder: Path, state: State, scenes: Iterable[int]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays: dict[str, Any] = {key: array.astype(np.float32) for key, array in state.items()}
    partial = folder / "partial.npz"
    np.savez_compressed(partial, **arrays)
    partial.replace(folder / "weights.npz")
    (folder / "config.json").write_text(json.dumps(config(scenes), indent=2) + "\n")
