"""Rebuilds the shipped pocket model: `python -m training`."""

from pathlib import Path

import torch

from training.classes import SCENES, embeddings, looks
from training.export import export, generator_state
from training.train import train

ROOT = Path(__file__).parent.parent


def main() -> None:
    torch.set_num_threads(1)  # the result then does not depend on the number of cores
    sharpening = train(ROOT / "out" / "training" / "sharpener.pt")
    state = generator_state(looks(), sharpening) | {"embeddings.weight": embeddings()}
    export(ROOT / "ganrecipe" / "data" / "pocket", state, SCENES)


if __name__ == "__main__":
    main()
