"""The hacks. Each is one class: parameters, help, geometry and tensor function together."""

from ganrecipe.hacks import conditioning, packing, scaling, values
from ganrecipe.hacks.registry import all_hacks, register

__all__ = ["all_hacks", "conditioning", "packing", "register", "scaling", "values"]
