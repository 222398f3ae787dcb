"""The original BigGAN, on which Artbreeder's images were bred."""

from ganrecipe.models.biggan.original import architecture  # noqa: F401
