"""StyleGAN2, which modulates its convolutions."""

from ganrecipe.models.stylegan.v2 import architecture  # noqa: F401 (which registers the family)
