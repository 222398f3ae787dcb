"""The layers at which a picture is fitted, and the size that it has at each."""

from typing import NamedTuple

from ganrecipe.models.family import Architecture

_RANKS = {16: 32, 32: 24, 64: 12, 128: 4}  # codes at a position, by the side of the map
WIDEST = 3  # times the model's own proportions, either way


class Slot(NamedTuple):
    """The place of one residual."""

    layer: int
    height: int
    width: int
    channels: int
    rank: int


def slots(architecture: Architecture, proportions: float | None) -> list[Slot]:
    """For a picture of this width over height, or else for one of the model's own shape."""
    layers = architecture.layers()
    side = layers[max(layers)].side
    last = {n: layer for n, layer in layers.items() if n >= 0 and 2 * layer.side <= side}
    numbers = {
        max(within): rank
        for limit, rank in sorted(_RANKS.items())
        if (within := [n for n, layer in last.items() if layer.side <= limit])
    }
    first = layers[min(numbers)]
    height, width = first.height or first.side, first.side
    if proportions:
        stretch = min(max(proportions * height / width, 1 / WIDEST), WIDEST)
        height, width = max(height, round(height / stretch)), max(width, round(width * stretch))
    return [
        Slot(n, height * scale, width * scale, layers[n].channels, min(rank, layers[n].channels))
        for n, rank in numbers.items()
        for scale in [layers[n].side // first.side]
    ]


def pixels(architecture: Architecture, slot: Slot) -> tuple[int, int]:
    """The width and height of the picture that has this slot."""
    layers = architecture.layers()
    scale = layers[max(layers)].side // layers[slot.layer].side
    return scale * slot.width, scale * slot.height
