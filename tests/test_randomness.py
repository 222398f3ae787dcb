import numpy as np
import pytest
import torch
from scipy import stats

import ganrecipe
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps import randomness
from tests.reference import difference


def field(kind, seed=1):
    y, x = torch.arange(64)[:, None], torch.arange(64)[None]
    return randomness.field(kind, seed, y, x, 32, Backend.choose("cpu")).numpy()


@pytest.mark.parametrize(("kind", "law"), [("gaussian", "norm"), ("uniform", "uniform")])
def test_draws_have_their_distribution_and_are_uncorrelated(kind, law):
    draws = field(kind)
    assert stats.kstest(draws.ravel(), law).statistic < 0.006
    for other in [field(kind, seed=2), *(np.roll(draws, 1, axis) for axis in range(3))]:
        assert abs(np.corrcoef(draws.ravel(), other.ravel())[0, 1]) < 0.012


def test_the_numbers_never_change():
    assert [randomness.derive_seed(12, 1, 2), randomness.derive_seed(0, 4, "noise", 0)] == [
        668054332,
        2503317703,
    ]
    assert field("gaussian")[3, 5, :3].tolist() == pytest.approx(
        [0.294537, -2.792732, 0.591298], abs=1e-6
    )


def test_noise_ignores_other_hacks_and_other_cells(deep):
    def draw(grid, *hacks):
        return np.asarray(ganrecipe.render({"grid": grid, "hacks": {4: hacks}}, deep()[0]))

    alone = draw([["alp"], ["alp"]], {"noise": 1})
    crowded = draw([["alp", "alp"]] * 2, {"multiply": 1}, {"noise": 1}, {"noise": 0})
    assert difference(crowded[:, :128], alone) <= 1
    assert difference(draw([["alp"], ["alp"]], {"noise": 0}, {"noise": 1}), alone) > 20
