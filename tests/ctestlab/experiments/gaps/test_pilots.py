import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_bank import SimulatedBank
from ctestlab.experiments.gaps import pilots


def test_halves_share_no_person_and_a_queue_has_each_taker_once():
    booklets = np.repeat([[0, 1], [0, 2]], 5, axis=0)
    answers, rng = SimulatedBank(3).study(np.zeros(10), booklets).answers, np.random.default_rng(0)
    first, second = pilots.halves(answers, rng)
    assert not set(first["person_id"]) & set(second["person_id"])
    assert list(first.groupby("passage_id")["person_id"].nunique()) == [6, 3, 3]
    two = first[pilots.queue(first, rng) <= 2]
    assert (pilots.observed(two)["people"] == 2).all()


def test_the_mean_correlation_counts_a_constant_as_zero():
    first, second = np.random.default_rng(0).normal(size=(2, 9, 2))
    first[:, 1] = 3
    expected = np.corrcoef(first[:, 0], second[:, 0])[0, 1] / 2
    assert pilots.mean_correlation(first, second) == pytest.approx(expected)


def test_an_interval_holds_its_own_posterior_nine_times_in_ten():
    found = pd.DataFrame({"ability": [0.0, 0.0], "se": 0.5})
    best = pd.DataFrame({"ability": [0.0, 5.0], "se": 0.5})
    assert list(pilots.chance_inside(found, best)) == pytest.approx([0.9, 0])


@pytest.mark.parametrize(("target", "said"), [(0.6, "no"), (0.25, "about 4"), (0.1, "more than 5")])
def test_takers_are_interpolated_and_never_extrapolated(target, said):
    assert pilots.takers_to_match({0: 0.5, 3: 0.3, 5: 0.2}, target) == said
