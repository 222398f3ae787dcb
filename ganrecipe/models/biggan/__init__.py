"""The two families of BigGAN, in `deep` and `original`, and here what they have in common."""

from ganrecipe.models.biggan import deep, original  # noqa: F401 (which register the families)
