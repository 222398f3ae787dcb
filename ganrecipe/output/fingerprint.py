"""Names for work, which change with anything that could change the result."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from ganrecipe import files
from ganrecipe.engine.drawing import Options
from ganrecipe.hacks.registry import plugged_in
from ganrecipe.plan.plan import Plan


def fingerprint(plan: Plan, options: Options, *more: object) -> str:
    """Of a plan's pixels. It gets the model's weights, but needs no torch once they are here."""
    pixels = (
        plan.key,
        plan.model.weights.file.sha256,
        plan.output.bits,
        options.region,
        options.draft,
    )
    return digest(pixels, renderer(), [_code(hack) for hack in plugged_in()], more)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def renderer() -> str:
    """Of ganrecipe's own code, which in a checkout changes more often than its version."""
    paths = sorted(Path(files.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return digest([path.read_text(encoding="utf-8") for path in paths])


def _code(hack: type) -> object:
    file = getattr(sys.modules.get(hack.__module__), "__file__", None)
    return files.sha256(Path(file)) if file else id(hack)  # a notebook's cell has no file
