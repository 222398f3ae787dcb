"""Bend GANs from short recipes."""

from ganrecipe.api import render, save
from ganrecipe.errors import GanrecipeError, RecipeError
from ganrecipe.hacks.filter import Filter
from ganrecipe.hacks.move import Move
from ganrecipe.hacks.registry import register
from ganrecipe.models.registry import register_family
from ganrecipe.specs.settings import Number

__all__ = [
    "Filter",
    "GanrecipeError",
    "Move",
    "Number",
    "RecipeError",
    "register",
    "register_family",
    "render",
    "save",
]
