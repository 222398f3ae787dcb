"""What is worked out once, before the first step, and is kept for when training resumes."""

from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ganrecipe.kernels.backend import Backend
from ganrecipe.models.biggan.cells import truncated_latent
from ganrecipe.models.biggan.deep.architecture import BigGANDeep
from ganrecipe.progress import progress_bar
from ganrecipe.training.codes import latent_codes, nearest_mixes
from ganrecipe.training.generator import Generator
from ganrecipe.training.measures import Described, Measures, describe
from ganrecipe.training.networks import Networks
from ganrecipe.training.pictures import Pictures
from ganrecipe.training.start import Snapshot
from ganrecipe.training.trainer import as_pictures


class Prepared(NamedTuple):
    snapshot: Snapshot  # with the pictures' classes
    features: Tensor  # of each picture
    codes: Tensor
    noise: Tensor

    def stored(self) -> dict[str, Any]:
        architecture, tensors = self.snapshot
        return self._asdict() | {"snapshot": (architecture.model_dump_json(by_alias=True), tensors)}

    @staticmethod
    def restored(stored: dict[str, Any]) -> "Prepared":
        structure, tensors = stored["snapshot"]
        snapshot = Snapshot(BigGANDeep.model_validate_json(structure), tensors)
        return Prepared(**stored)._replace(snapshot=snapshot)


def prepare(
    start: Snapshot, pictures: Pictures, networks: Networks, count: int, backend: Backend
) -> tuple[Prepared, Measures, float]:
    """Also measures `count` samples of `start`, in its own classes, and gives the time taken."""
    with progress_bar("Looking", len(pictures.pixels)) as progress:

        def some(rows: slice) -> Tensor:
            progress(len(pictures.pixels[rows]))
            return as_pictures(pictures.pixels[rows].to(backend.device))

        real = describe(networks, len(pictures.pixels), some)
    trained = Described(*(each[pictures.held :] for each in real))
    labels = pictures.class_weights[pictures.held :]

    began = monotonic()
    subjects, embedding = torch.tensor(start.architecture.subjects), start.embedding
    picks = subjects[torch.arange(count) * len(subjects) // count]
    sources = F.one_hot(picks, len(embedding)).float()
    drawn = describe_samples(Generator(*start, backend).eval(), sources, networks)

    mixes = nearest_mixes(trained, labels, drawn, sources)
    codes, noise = latent_codes(trained, labels, drawn, _latents(count, embedding.shape[1]))
    snapshot = start.with_classes(pictures.classes, mixes @ embedding)
    measures = Measures.of(drawn.features, real.features, pictures.held)
    return Prepared(snapshot, real.features, codes, noise), measures, monotonic() - began


def describe_samples(generator: Generator, labels: Tensor, networks: Networks) -> Described:
    """One for each label, as a recipe draws the seeds from 0 on, at truncation 1."""
    device = generator.backend.device
    latents, labels = (
        _latents(len(labels), generator.architecture.z_dim).to(device),
        labels.to(device),
    )
    return describe(networks, len(labels), lambda n: generator(latents[n], labels[n]).tanh())


def _latents(count: int, length: int) -> Tensor:
    return torch.from_numpy(np.stack([truncated_latent(seed, 1, length) for seed in range(count)]))
