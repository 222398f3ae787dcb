"""Amounts of memory, as users write them and are told about them."""

import math
import re

from ganrecipe.errors import UsageError, quoted

# Resident bytes of Python, torch, libvips, a small model's compiled kernels and a schedule.
PROCESS = 460 * 10**6

_UNITS = {"m": 10**6, "mb": 10**6, "mib": 2**20, "g": 10**9, "gb": 10**9, "gib": 2**30}


def parse_memory(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) *([a-z]+)", text.strip().lower())
    if not match or match[2] not in _UNITS:
        raise UsageError(f"{quoted(text)} is not an amount of memory. Write 800MB or 1.5GB.")
    return int(float(match[1]) * _UNITS[match[2]])


def show_bytes(count: float) -> str:
    """Rounded up, so that an amount shown as enough is enough."""
    if count < 990 * 10**6:
        return f"{math.ceil(count / 10**7) * 10}MB"
    return f"{math.ceil(count / 10**8) / 10}GB"


def require_memory(needed: int, bound: int | None, purpose: str) -> None:
    """Refuse to go on if the user's bound on the process is less than is needed."""
    if bound is not None and needed > bound:
        raise UsageError(
            f"That is too little memory {purpose}."
            f" The least that will do is --memory {show_bytes(needed)}."
        )
