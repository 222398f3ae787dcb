"""Runs the Python files that `--hacks` names. Only a command does that, and never a recipe."""

import sys
from pathlib import Path
from types import ModuleType

from ganrecipe import sources
from ganrecipe.errors import UsageError
from ganrecipe.plugins import REGISTRIES, place_of

loaded: dict[Path, set[Path]] = {}  # each file, with all of the user's files that it is made of


def load(path: Path) -> None:
    """Run a file, and forget what an earlier version of it, or of its helpers, defined."""
    path = path.absolute()
    if path.suffix.lower() != ".py" or not path.is_file():
        raise UsageError(f"There is no Python file {path}. --hacks takes one such as my_hacks.py.")
    # Under its own name, a file called random.py would take the place of Python's.
    module = ModuleType(f"_hacks_{path.stem.replace('.', '_')}")
    _forget(_modules(loaded.get(path, set())))
    module.__file__, sys.modules[module.__name__] = str(path), module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        _run(module, path)
    finally:
        loaded[path] = set(sources.module_files(module.__name__))
    own = _modules(loaded[path])
    if not any(kind.__module__ in own for each in REGISTRIES for kind in each.loaded.values()):
        raise UsageError(f"{path} defines no hack. Write @ganrecipe.register above each class.")


def _modules(files: set[Path]) -> set[str]:
    """The names under which these files have been imported."""
    paths = set(map(str, files))
    spaces = {name: getattr(module, "__dict__", {}) for name, module in sys.modules.copy().items()}
    return {name for name, space in spaces.items() if space.get("__file__") in paths}


def _forget(modules: set[str]) -> None:
    for registry in REGISTRIES:
        registry.loaded = {n: k for n, k in registry.loaded.items() if k.__module__ not in modules}
    for name in modules:
        del sys.modules[name]


def _run(module: ModuleType, path: Path) -> None:
    # Python would take a helper's bytecode as current if it was edited twice in one second.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        where = place_of(error, module.__name__)
        raise UsageError(
            f"Your hacks did not load{where}: {type(error).__name__}: {error}\nCorrect that line."
        ) from None
    finally:
        sys.dont_write_bytecode = writes_none
