"""Libraries that only some features need."""

import importlib
from typing import Any

from ganrecipe.errors import GanrecipeError


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        raise GanrecipeError(
            f"This needs ganrecipe's '{extra}' extra. Install it with: pip install {module}\n"
            f"In ganrecipe's checkout: make extras"
        ) from None
