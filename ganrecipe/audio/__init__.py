"""Decodes a sound file, and measures the curves that expressions read from it."""
