"""BigGAN-deep, to which the default model and the built-in ones belong."""

from ganrecipe.models.biggan.deep import architecture  # noqa: F401
