"""The immutable pieces that a plan is made of."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, dataclass_transform


@dataclass_transform(frozen_default=True, eq_default=False)
class Node:
    """Every subclass is a frozen dataclass. Two nodes with the same `key` do the same work."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)

    def parts(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]  # type: ignore[arg-type]

    @cached_property
    def key(self) -> str:
        return self.digest()

    def digest(self) -> str:
        return hashlib.sha256(repr((type(self), self.parts())).encode()).hexdigest()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.key}>"
