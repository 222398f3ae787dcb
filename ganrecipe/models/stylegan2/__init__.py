"""StyleGAN2, whose cells are seeds."""

from ganrecipe.models.stylegan2 import architecture  # noqa: F401 (which registers the family)
