"""Generators: finding them, reading their checkpoints, and turning their layers into stages."""
