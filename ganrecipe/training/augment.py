"""Random changes to what the critics see, so that they cannot learn a few pictures by heart."""

import torch
from torch import Tensor

DRAWS = 7  # random numbers for each picture
_SHIFT, _HOLE = 3 / 32, 7 / 32  # the furthest shift and the width of the hole, in pictures


def augmented(pictures: Tensor, draws: Tensor) -> Tensor:
    """Colour, a shift and a hole, as in DiffAugment. `draws` is [DRAWS, N], from 0 to 1."""
    brightness, saturation, contrast = draws[:3, :, None, None, None] - 0.5
    pictures = pictures + 0.4 * brightness
    pictures = pictures.mean(1, keepdim=True).lerp(pictures, 1 + 0.8 * saturation)
    pictures = pictures.mean((1, 2, 3), keepdim=True).lerp(pictures, 1 + 0.5 * contrast)

    side = pictures.shape[-1]
    at = torch.arange(side, device=pictures.device)
    read = at + ((2 * draws[3:5, :, None] - 1) * _SHIFT * side).round().long()  # [2, N, side]
    rows, columns = read.clamp(0, side - 1)
    pictures = pictures.gather(2, rows[:, None, :, None].expand_as(pictures))
    pictures = pictures.gather(3, columns[:, None, None].expand_as(pictures))

    inside = _crossed((read >= 0) & (read < side))
    hole = _crossed((at - side * draws[5:, :, None]).abs() < _HOLE * side / 2)
    return (pictures * (inside & ~hole)).contiguous(memory_format=torch.channels_last)


def _crossed(flags: Tensor) -> Tensor:
    """From flags for the rows and for the columns, [2, N, side], those that have both."""
    return flags[0, :, None, :, None] & flags[1, :, None, None]
