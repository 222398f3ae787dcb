"""The model families, and the models that have names."""

from collections.abc import Iterator
from typing import TypeVar

from ganrecipe.models.family import Architecture, BuiltIn, Published
from ganrecipe.plugins import Registry
from ganrecipe.specs.cells import CellSpec

Declared = TypeVar("Declared", bound=type[Architecture])

FAMILIES: Registry[Architecture] = Registry("model family", "ganrecipe.families")


def register_family(family: Declared) -> Declared:
    """Make a family's checkpoints and named models available to recipes."""
    FAMILIES.add(family.family, family)
    return family


def named_models() -> Iterator[BuiltIn | Published]:
    return (model for family in FAMILIES.each() for model in family.named_models())


def named_model(name: str) -> BuiltIn | Published | None:
    return next((model for model in named_models() if model.name == name.lower()), None)


def default_model() -> str:
    return next(m.name for m in named_models() if isinstance(m, Published) and m.is_default)


def cell_specs() -> list[type[CellSpec]]:
    return list(dict.fromkeys(family.cell_spec for family in FAMILIES.all().values()))


def path_keys() -> set[str]:
    """The keys under which a cell of some family names a file."""
    return {key for spec in cell_specs() for key in spec.path_keys}


def text_keys() -> set[str]:
    return {key for spec in cell_specs() for key in spec.text_keys}


def path_mappings() -> set[str]:
    return {key for spec in cell_specs() for key in spec.path_mappings}
