"""StyleGAN3, whose maps are samples of a continuous field."""

from ganrecipe.models.stylegan.v3 import architecture  # noqa: F401 (which registers the family)
