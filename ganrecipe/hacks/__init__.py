"""The hacks. Each is one class: parameters, help, geometry and tensor function together."""

from ganrecipe.hacks import (  # noqa: F401 (importing a module registers its hacks)
    conditioning,
    framing,
    geometry,
    mixing,
    neighbourhood,
    packing,
    scaling,
    values,
)
