"""Rebuilds the shipped pocket model: `python -m tools.build_pocket`."""

from pathlib import Path

import torch

from tools.build_pocket.classes import SCENES, embeddings, looks
from tools.build_pocket.export import export, generator_state
from tools.build_pocket.train import train

ROOT = Path(__file__).parents[2]


def main() -> None:
    torch.set_num_threads(1)  # the result then does not depend on the number of cores
    sharpening = train(ROOT / "out" / "pocket" / "sharpener.pt")
    state = generator_state(looks(), sharpening) | {"embeddings.weight": embeddings()}
    export(ROOT / "ganrecipe" / "data" / "pocket", state, SCENES)


if __name__ == "__main__":
    main()
