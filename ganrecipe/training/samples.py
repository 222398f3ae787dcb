"""The sheet that shows how training goes. The renderer draws it, so it shows what recipes get."""

from collections.abc import Sequence
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from ganrecipe import files
from ganrecipe.engine.execute import whole_map
from ganrecipe.geometry import Box, Grid
from ganrecipe.hacks.packing import Pack
from ganrecipe.kernels.backend import Backend
from ganrecipe.models.biggan.cells import ClassCell
from ganrecipe.models.checkpoints.checkpoint import Tensors
from ganrecipe.models.model import Model
from ganrecipe.models.store import StoredWeights
from ganrecipe.output.contact_sheet import ContactSheet
from ganrecipe.plan.chain import Chain
from ganrecipe.plan.plan import LoadedRecipe, Placed
from ganrecipe.recipe.fields import Recipe
from ganrecipe.training.start import Snapshot

_SEPARATE, _PACKED = 6, 4  # cells in the two parts of a row
_TRUNCATION, _PACK_LAYER = 0.7, 2


class _HeldWeights(StoredWeights):
    """A model that is in memory, and so leaves nothing in the cache."""

    tensors: Tensors

    def _read(self, prefix: str) -> Tensors:
        own = [name for name in self.tensors if name.startswith(prefix)]
        return {name.removeprefix(prefix): self.tensors[name] for name in own}


def draw_row(snapshot: Snapshot, backend: Backend) -> Tensor:
    """Separate cells and then packed ones, [height, width, 3] in bytes. Classes take turns."""
    architecture, subjects = snapshot.architecture, snapshot.architecture.subjects
    model = Model("", "", architecture, _HeldWeights(snapshot.tensors))
    pack = {min(_PACK_LAYER, max(architecture.layers())): [Placed(Pack(), ())]}

    def draw(seeds: range, hacks: dict[int, list[Placed]]) -> Tensor:
        cells = tuple(ClassCell(((subjects[n % len(subjects)], 1),), n, _TRUNCATION) for n in seeds)
        recipe, grid = Recipe.read({"grid": [[0]]}), Grid(1, len(cells))
        loaded = LoadedRecipe(recipe, {}, model, grid, cells, hacks, (), (), ())
        return whole_map(Chain(loaded).build()[-1].stage, backend)[0]

    parts = draw(range(_SEPARATE), {}), draw(range(_SEPARATE, _SEPARATE + _PACKED), pack)
    gap = torch.ones_like(parts[0][:, : snapshot.side // 8])
    return ((torch.cat([parts[0], gap, parts[1]], dim=1) + 1) * 127.5).round().byte().cpu()


def write_sheet(path: Path, rows: Sequence[Tensor], labels: Sequence[str]) -> None:
    boxes = [Box.at(0, 0, row.shape[1], len(row)) for row in rows]
    sheet = ContactSheet(boxes, [[label] for label in labels], columns=1)
    pixels = sheet.blank()
    for number, row in enumerate(rows):
        sheet.place(pixels, number)[: len(row), : row.shape[1]] = row.numpy()
    with files.replacing(path) as draft:
        Image.fromarray(pixels).save(draft, "png", compress_level=1)
