"""Lays out pictures in rows, each with a label under it."""

import math
import textwrap
from functools import partial

import numpy as np

from ganrecipe.engine.drawing import Pixels
from ganrecipe.geometry import Box, Span

_GAP, _LINE = 14, 18  # pixels between pictures, and for a line of a label
_NARROWEST = 160  # pixels that a label gets, under however narrow a picture
_PAPER, _INK = (246, 244, 240), (34, 34, 34)


class ContactSheet:
    def __init__(self, pictures: list[Box], labels: list[list[str]], columns: int) -> None:
        self.pictures, self.columns = pictures, columns
        width = max(_NARROWEST, *(picture.x.length for picture in pictures))
        wrap = partial(textwrap.wrap, width=width // 7, break_on_hyphens=False)
        self.lines = [[line for part in label for line in wrap(part)] for label in labels]
        height = max(picture.y.length for picture in pictures) + _LINE * max(map(len, self.lines))
        self.across, self.down = width + _GAP, height + _GAP
        rows = math.ceil(len(pictures) / columns)
        y, x = Span(0, _GAP + rows * self.down), Span(0, _GAP + columns * self.across)
        self.box = Box(Span(0, 1), y, x)

    def blank(self) -> Pixels:
        """The sheet with its labels, but without its pictures."""
        from PIL import Image, ImageDraw

        pixels = np.full((*self.box.size[1:], 3), _PAPER, np.uint8)
        for index, (picture, lines) in enumerate(zip(self.pictures, self.lines, strict=True)):
            under = self.place(pixels, index)[picture.y.length :]
            label = Image.fromarray(under)
            for number, line in enumerate(lines):
                ImageDraw.Draw(label).text((0, 3 + number * _LINE), line, _INK, font_size=14)
            under[:] = np.asarray(label)
        return pixels

    def place(self, pixels: Pixels, index: int) -> Pixels:
        """The part of the sheet that belongs to one picture and its label."""
        row, column = divmod(index, self.columns)
        return pixels[_GAP + row * self.down :, _GAP + column * self.across :][
            : self.down, : self.across
        ]
