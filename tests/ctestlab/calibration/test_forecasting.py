"""Unpiloted gaps, with simulated people and invented features whose true weights are known."""

import numpy as np
import pandas as pd
import pytest

import lltm
from benchmarks.simulated_bank import SimulatedBank
from ctestlab.calibration.design import Design
from ctestlab.calibration.forecasting import GapForecast

SPREADS = lltm.Spreads(gap=1.2, passage=0.6)
PRIOR = lltm.Prior(np.array([-0.5, 1.5]), np.diag([0.1, 0.1]) ** 2, SPREADS)


@pytest.fixture(scope="module")
def world():
    """200 passages drawn as the prior says, and 2,000 people on three each."""
    bank = SimulatedBank(200, dependence=0)
    rng, shape = bank.rng, bank.difficulty.shape
    feature, residual = rng.normal(size=shape), rng.normal(0, SPREADS.gap, shape)
    residual += rng.normal(0, SPREADS.passage, (200, 1)) - residual.mean(axis=1, keepdims=True)
    bank.difficulty = -0.5 + 1.5 * feature + residual
    ability = rng.normal(size=2000)
    study = bank.study(ability, rng.permuted(np.tile(range(200), (2000, 1)), axis=1)[:, :3])
    features = pd.DataFrame({"feature": feature.ravel()}, Design.of(study).gaps)
    return study, features, bank.difficulty.ravel(), ability


def test_intervals_for_abilities_and_error_rates_cover_nine_in_ten(world):
    study, features, _, ability = world
    found = GapForecast.of(PRIOR, features)
    people = found.abilities(Design.of(study), sd=1, dispersion=1)
    assert (people["predicted_share"] == 1).all()
    assert 0.87 < np.mean(abs(people["ability"] - ability) < 1.645 * people["se"]) < 0.93

    seen = study.gap_errors().set_index(["passage_id", "gap"]).loc[features.index]
    rates = found.error_rates(0, 1, seen["people"].to_numpy())
    assert 0.87 < seen["error_rate"].between(rates["low"], rates["high"]).mean() < 0.95
    assert rates["error_rate"].mean() == pytest.approx(seen["error_rate"].mean(), abs=0.015)


def test_piloted_gaps_score_as_usual_and_more_precisely(world):
    study, features, truth, _ = world
    design, ones = Design.of(study), np.ones(len(truth))
    saved = pd.DataFrame({"difficulty": truth, "se": 0.1, "link_se": 0.0}, features.index)
    piloted = GapForecast.of(PRIOR, features, saved).abilities(design, 1, 1)
    ability, se = lltm.estimate_abilities(design.responses, lltm.Items(truth, ones, ones), 1)
    assert piloted[["ability", "se"]].to_numpy() == pytest.approx(np.c_[ability, se])
    assert (piloted["predicted_share"] == 0).all()
    assert GapForecast.of(PRIOR, features).abilities(design, 1, 1)["se"].mean() > 1.2 * se.mean()


def test_the_other_nineteen_gaps_correct_the_prediction_of_a_revised_one(world):
    features = world[1].loc[["t0"]]
    new = GapForecast.of(PRIOR, features).gaps
    harder = new.assign(difficulty=new["difficulty"] + 1, se=0.1).drop(columns="piloted")
    revised = GapForecast.of(PRIOR, features, harder[1:]).gaps.iloc[0]
    effect = SPREADS.passage**2 - SPREADS.gap**2 / 20
    shrinkage = effect / (effect + SPREADS.gap**2 / 19)
    assert revised["difficulty"] - new["difficulty"].iloc[0] == pytest.approx(shrinkage)
    assert SPREADS.gap < revised["se"] < new["se"].iloc[0]
