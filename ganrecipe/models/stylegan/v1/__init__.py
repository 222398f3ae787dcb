"""The first StyleGAN, which normalises each channel over the whole picture."""

from ganrecipe.models.stylegan.v1 import architecture  # noqa: F401 (which registers the family)
