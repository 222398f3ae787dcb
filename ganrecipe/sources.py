"""Finds the source files of a plug-in: its module, and the helpers that it imports."""

import ast
import importlib.util
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path


def package_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.py"), key=Path.as_posix)


def module_files(module: str) -> list[Path]:
    """The files of the module's package, and of all that those import, apart from libraries."""
    own = module.partition(".")[0]
    names, found = [own], []
    for name in names:  # the list grows as more imports turn up
        paths = _files_of(name)
        if paths and (name == own or not _is_library(name, paths[0], own)):
            found += paths
            names += sorted(set().union(*map(_imports, paths)) - {*names, "ganrecipe"})
    return found


def _files_of(name: str) -> list[Path]:
    if name in sys.stdlib_module_names:
        return []
    module = sys.modules.get(name)
    if module is not None:
        folders, file = vars(module).get("__path__"), vars(module).get("__file__")
    elif spec := importlib.util.find_spec(name):  # a function may import it later
        folders, file = spec.submodule_search_locations, spec.origin
    else:
        return []
    if folders:
        return [path for folder in folders for path in package_files(Path(folder))]
    return [Path(file)] if file and Path(file).is_file() else []


def _imports(path: Path) -> set[str]:
    """The top-level names that a file imports, wherever in it that happens."""
    names = []
    with suppress(SyntaxError, ValueError):  # a compiled module, or a file that nothing can import
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _is_library(name: str, path: Path, plug_in: str) -> bool:
    """Whether it was installed, and not as a part of the plug-in."""
    if not {"site-packages", "dist-packages"} & set(path.parts):
        return False
    return not set(_distributions().get(name, [])) & set(_distributions().get(plug_in, []))


@cache
def _distributions() -> dict[str, list[str]]:
    from importlib.metadata import packages_distributions

    return dict(packages_distributions())
