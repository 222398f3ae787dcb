"""The three families of StyleGAN, in `v1`, `v2` and `v3`, and here what they have in common."""

from ganrecipe.models.stylegan import v1, v2, v3  # noqa: F401 (which register the families)
