"""Training a BigGAN-deep on a folder of pictures. Only `ganrecipe train` imports this."""
