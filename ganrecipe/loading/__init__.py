"""Reads a recipe and all that it names: its bases, its model, and its masks and genomes."""
