"""What is added to a cell's latent: a saved latent, or a step along a direction."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ganrecipe.deferred import Tensor, torch
from ganrecipe.errors import Invalid, Invalids, quoted
from ganrecipe.geometry import Floats
from ganrecipe.inputs import Inputs
from ganrecipe.models.latents.files import Saved, read_saved
from ganrecipe.models.latents.spec import PRINCIPAL, LatentCellSpec, MoveSpec


class Offset(NamedTuple):
    vector: Saved | int  # a number means one of the model's principal directions
    amount: float
    rows: tuple[int, ...] | None = None  # if not all of them


Offsets = tuple[Offset, ...]


class LatentSpace(NamedTuple):
    """The shape of a model's latents."""

    rows: int  # one for each layer that reads it
    width: int
    directions: int  # principal ones

    def check(self, saved: Saved, noun: str, model: str) -> None:
        remedy = "It was made for another model, or for another size of this one."
        if saved.width != self.width:
            has = f"rows of {saved.width} numbers, and {model} reads {self.width}"
            raise Invalid(f"This {noun} has {has}", remedy)
        if saved.rows not in (1, self.rows):
            remedy += " If its rows are separate latents, pick one with `index`." * (
                noun == "latent"
            )
            raise Invalid(
                f"This {noun} has {saved.rows} layers, and {model} has {self.rows}", remedy
            )

    def moves(self, spec: LatentCellSpec, inputs: Inputs, model: str) -> Offsets:
        offsets = []
        for name, move in (spec.move or {}).items():
            try:
                rows = self._rows(move.layers or spec.layers)
                offsets.append(Offset(self._direction(name, move, inputs, model), move.by, rows))
            except Invalid as fault:
                raise Invalid(fault.message, fault.remedy, ("move", name), True) from None
        return tuple(offset for offset in offsets if offset.amount)

    def _direction(self, name: str, move: MoveSpec, inputs: Inputs, model: str) -> Saved | int:
        principal = move.direction is None and PRINCIPAL.fullmatch(name)
        if principal and int(principal[1]) < self.directions:
            return int(principal[1])
        if principal or (move.direction is None and "." not in name):
            remedy = f"Name a file, or one of the model's own: pc0 to pc{self.directions - 1}."
            raise Invalid(f"There is no direction {quoted(name)}", remedy)
        saved = read_saved("direction", move.direction or name, None, inputs)
        self.check(saved, "direction", model)
        return saved

    def _rows(self, layers: Sequence[range] | None) -> tuple[int, ...] | None:
        if layers and (last := max(each[-1] for each in layers)) >= self.rows:
            raise Invalid(f"The latent has no layer {last}", f"They run from 0 to {self.rows - 1}.")
        return tuple(sorted(set().union(*set(layers)))) if layers else None


def saved_latent(spec: LatentCellSpec, inputs: Inputs) -> Saved | None:
    try:
        return (
            None if spec.latent is None else read_saved("latent", spec.latent, spec.index, inputs)
        )
    except Invalids as error:
        raise Invalids(error.under("latent")) from None


def mixed(start: Offsets, stop: Offsets, fraction: float) -> Offsets:
    weighted = ((start, 1 - fraction), (stop, fraction))
    return tuple(o._replace(amount=o.amount * share) for each, share in weighted for o in each)


def summed(offsets: Iterable[Offset], rows: int, vector: Callable[[Saved | int], Floats]) -> Floats:
    """[rows, width], or a number if there are none."""
    total: Floats = np.zeros((), np.float32)
    for offset in offsets:
        is_moved = np.ones(rows, bool) if offset.rows is None else np.isin(range(rows), offset.rows)
        total = total + np.float32(offset.amount) * is_moved[:, None] * vector(offset.vector)
    return total


def principal_axes(covariance: Tensor) -> tuple[Floats, Floats]:
    """Unit rows, the longest axis first, and their standard deviations. It takes float64.

    Each row's largest number is made positive, or its sign would vary from machine to machine.
    """
    variances, axes = torch.linalg.eigh(covariance)
    axes = axes.T.flip(0)
    axes = axes * axes.take_along_dim(axes.abs().argmax(1, keepdim=True), dim=1).sign()
    return axes.float().numpy(), variances.flip(0).clamp(min=0).sqrt().float().numpy()
