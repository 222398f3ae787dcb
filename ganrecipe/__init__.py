"""Bend GANs from short recipes."""

from ganrecipe.api import render, save
from ganrecipe.errors import GanrecipeError, RecipeError

__all__ = ["GanrecipeError", "RecipeError", "render", "save"]
