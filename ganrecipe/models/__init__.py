"""Generators: finding them, reading their checkpoints, and turning their layers into stages.

Each family has a folder here, and registers itself when that folder is imported.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    if _module.ispkg:
        importlib.import_module(f"{__name__}.{_module.name}")
