"""Recipes for the live preview, and ways to save and look at them."""

from pathlib import Path

import numpy as np

RECIPE = "grid: [[alp, valley]]\nhacks:\n  1: [pack]\n  5:\n    - multiply: 1.5\n"
FILM = "animation: {frames: 24, loop: true}\n" + RECIPE.replace("1.5", "${{ 1 + t }}")
MURAL = RECIPE + "output: {size: 12000x6000, fit: resize}\n"


def save(text, name="art.yaml"):
    """By renaming, which shows even where the file system's clock is coarse."""
    Path("draft").write_text(text)
    Path("draft").replace(name)


def pixels(picture):
    whole = np.zeros((picture.height, picture.width, 3), int)
    for left, top, tile in picture.tiles:
        whole[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return whole
