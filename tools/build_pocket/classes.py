"""Every ImageNet class's embedding: one dimension a scene, then the patterns' variations."""

import numpy as np

from tools.build_pocket import patterns
from tools.build_pocket.buildings import BUILDINGS
from tools.build_pocket.circuit import Array
from tools.build_pocket.design import Design, design, stack
from tools.build_pocket.figures import FIGURES
from tools.build_pocket.landscapes import LANDSCAPES

SCENES = LANDSCAPES | BUILDINGS | FIGURES


def looks() -> Design:
    """What the zero embedding draws, then what a 1 in each dimension draws."""
    scenes = [design(scene()) for scene in SCENES.values()]
    return stack([patterns.plain(), *scenes, *patterns.variations()])


def embeddings() -> Array:
    """[dimension, class]"""
    table = np.zeros((128, 1000))
    for index in sorted(set(range(1000)) - set(SCENES)):
        amounts = patterns.amounts(index)
        table[len(SCENES) : len(SCENES) + len(amounts), index] = amounts
    table[range(len(SCENES)), list(SCENES)] = 1
    return table
