"""Arithmetic on tiles: the device, memory for tiles, and convolutions."""
