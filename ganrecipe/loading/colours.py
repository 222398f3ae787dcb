"""Reads the files that decide the output's colours: a palette's picture, and an ICC profile."""

from pathlib import Path

import numpy as np

from ganrecipe import limits
from ganrecipe.errors import Invalid, quoted
from ganrecipe.fitting.photographs import read_photograph
from ganrecipe.inputs import Inputs
from ganrecipe.maps.palette import Colour
from ganrecipe.recipe.output import Profile
from ganrecipe.specs.palette import PaletteSpec

_COLOURS = 8  # that are taken from a picture
_SAMPLES = 128  # along its longer side
_SPACES = {b"RGB ": "RGB", b"CMYK": "CMYK", b"GRAY": "grey"}  # at byte 16 of a profile


def load_palette(spec: PaletteSpec, inputs: Inputs) -> tuple[Colour, ...]:
    if spec.image is None:
        return tuple(spec.colours or ())
    path, sha256 = inputs.dependency("palette", spec.image, limits.MASK_BYTES)
    return inputs.once(("palette", sha256), lambda: _main_colours(path))


def _main_colours(path: Path) -> tuple[Colour, ...]:
    """The most varied group of pixels is halved, until there are enough groups or none varies."""
    image = read_photograph(path)
    step = max(1, min(max(image.width, image.height) // _SAMPLES, image.width, image.height))
    groups = [image.subsample(step, step).numpy().reshape(-1, 3).astype(float)]
    for _ in range(_COLOURS - 1):
        # By the root of its size, so that a small accent counts beside a wide sky.
        groups.sort(key=lambda group: group.var(axis=0).sum() * len(group) ** 0.5)
        values = groups[-1][:, groups[-1].var(axis=0).argmax()]
        if values.std() > 3:
            groups[-1:] = groups[-1][values < values.mean()], groups[-1][values >= values.mean()]
    if len(groups) == 1:
        raise Invalid("This picture has only one colour", "A palette needs two or more.")
    return tuple(tuple(np.rint(g.mean(axis=0)).astype(int).tolist()) for g in groups)


def load_profile(name: str, inputs: Inputs) -> Profile:
    path, sha256 = inputs.dependency("profile", name, limits.PROFILE_BYTES)
    space = inputs.once(("profile", sha256), lambda: _space(path))
    if space is None:
        remedy = "Name the .icc or .icm file that your printer gave you, for RGB, CMYK or grey."
        raise Invalid(f"{quoted(name)} is not a profile that pictures can be converted to", remedy)
    return Profile(path.absolute(), sha256, space)


def _space(path: Path) -> str | None:
    """A pixel is converted, so that a bad profile is found before a long render."""
    import pyvips

    pyvips.cache_set_max(0)
    pixel = pyvips.Image.black(1, 1, bands=3).copy(interpretation="srgb")
    try:
        Profile(path.absolute(), "", "").converted(pixel).write_to_memory()
    except pyvips.Error:
        return None
    return _SPACES.get(path.read_bytes()[16:20])
