"""Redraws pixels in a few colours, by a smooth function of each pixel alone."""

from functools import cached_property

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.geometry import Box, Floats
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps.stage import Stage

Colour = tuple[int, int, int]  # sRGB, from 0 to 255

# From red, green and blue to BT.601's luma and its two differences of colour.
_LUMA_CHROMA = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])
# These are on the scale of the pixels, which runs from -1 to 1.
_LIGHTEST = 0.75  # the luma for which the lightest colour stands; the darkest is opposite
_LEAST_SPREAD = 0.2  # of luma, over which one colour gives way to the next
_HUE_PULL = 10


class Recoloured(Stage):
    """Each pixel is a mix of the colours, weighted by how near they are in luma and in hue.

    The colours stand for even steps of luma in their own order. So all of them get used, and a
    pale palette keeps the picture's shapes.
    """

    source: Stage
    colours: tuple[Colour, ...]
    strength: float

    @cached_property
    def _table(self) -> tuple[float, ...]:
        """For each colour: itself, and then the factors and the constant of its log weight."""
        colours: Floats = np.array(sorted(set(self.colours))) / 127.5 - 1
        centres = colours @ _LUMA_CHROMA.T
        steps = np.linspace(-_LIGHTEST, _LIGHTEST, len(colours))
        centres[np.argsort(centres[:, 0], kind="stable"), 0] = steps
        spread = max(_LEAST_SPREAD, 0.6 * np.ptp(steps[:2]))
        pulls = centres * [spread**-2, _HUE_PULL, _HUE_PULL]
        constants = -((centres[:, 0] / spread) ** 2) / 2
        return tuple(np.column_stack([colours, pulls @ _LUMA_CHROMA, constants]).flatten().tolist())

    def compute(self, box: Box, tiles: list[Tensor], backend: Backend) -> Tensor:
        table = backend.constant(self._table, torch.float32).view(-1, 7)
        tile = tiles[0].float()
        rgb = tile[..., :3].flatten(0, 2).T  # [3, pixels], along which softmax is fast
        weights = torch.addmm(table[:, 6:], table[:, 3:6], rgb).softmax(0)
        tile[..., :3].lerp_((weights.T @ table[:, :3]).view(*box.size, 3), self.strength)
        return tile
