"""torch, imported when first used: it takes a second, and checking a recipe does not need it."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["F", "Tensor", "torch"]


class _Deferred:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # introspection, which is no reason to import
            raise AttributeError(name)
        value = getattr(importlib.import_module(self._module), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import torch
    import torch.nn.functional as F
    from torch import Tensor
else:
    torch, F, Tensor = _Deferred("torch"), _Deferred("torch.nn.functional"), Any
