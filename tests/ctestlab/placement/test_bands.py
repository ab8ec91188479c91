import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from ctestlab.calibration.scoring import score
from ctestlab.errors import InputError
from ctestlab.placement import band_table, classification, with_bands

CUTS = pd.DataFrame({"band": ["low", "mid", "high"], "lower": [np.nan, -0.5, 0.5]})


def test_bands_and_their_probabilities():
    table = with_bands(pd.DataFrame({"ability": [-2, -0.5, 0, 0.7], "se": 0.25}), CUTS)
    assert table["band"].tolist() == ["low", "mid", "mid", "high"]
    expected = [1, norm.cdf(4) - 0.5, 2 * norm.cdf(2) - 1, norm.cdf(0.8)]
    assert table["band_probability"].tolist() == pytest.approx(expected, abs=1e-6)
    assert table["borderline"].tolist() == [False, True, False, True]


def test_cuts_must_rise():
    with pytest.raises(InputError, match="rising"):
        with_bands(pd.DataFrame({"ability": [0], "se": 1}), CUTS.assign(lower=[np.nan, 1, 0]))


def test_accuracy_and_consistency_are_what_two_simulated_sittings_show(bank, calibration):
    truth = np.random.default_rng(1).normal(0, 1.1, 4000)
    booklet = np.tile(range(4), (len(truth), 1))
    first, second = (
        with_bands(score(calibration, bank.study(truth, booklet)), CUTS) for _ in range(2)
    )
    stated = classification(first, CUTS).set_index("decision")
    true_band = CUTS["band"].to_numpy()[np.digitize(truth, [-0.5, 0.5])]
    overall = stated.loc["all bands"]
    assert overall["accuracy"] == pytest.approx(np.mean(first["band"] == true_band), abs=0.02)
    assert overall["consistency"] == pytest.approx(np.mean(first.band == second.band), abs=0.02)
    assert overall["accuracy_low"] < overall["accuracy"] < overall["accuracy_high"]
    assert overall["borderline"] == first["borderline"].mean()
    at_one_cut = np.mean((first["band"] == "high") == (truth >= 0.5))
    assert stated.loc["mid | high", "accuracy"] == pytest.approx(at_one_cut, abs=0.02)


def test_the_table_for_paper():
    scores = pd.DataFrame({"correct": range(11), "ability": np.arange(-5, 6) / 5, "se": 0.2})
    both = pd.concat(
        [scores.assign(booklet=1), scores.assign(booklet=2, ability=scores.ability - 1)]
    )
    assert band_table(both.reset_index(), CUTS).to_numpy().tolist() == [
        [1, "low", 0, 2, "2"],
        [1, "mid", 3, 7, "3, 7"],
        [1, "high", 8, 10, "8"],
        [2, "low", 0, 7, "7"],
        [2, "mid", 8, 10, "8"],
    ]
    assert band_table(scores.assign(se=0.5), CUTS)["borderline"][0] == "1–2"
