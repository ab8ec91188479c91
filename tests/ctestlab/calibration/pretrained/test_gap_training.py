from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax

from ctestlab.calibration.pretrained.gaps import shipped_weights
from ctestlab.calibration.pretrained.gaps.fitting import Rates, fit_choices, fit_rates
from ctestlab.calibration.pretrained.gaps.intervals import (
    fit_spread,
    matching_ability,
    rate_interval,
    stretch,
)
from ctestlab.calibration.pretrained.gaps.prior import stored_models, weights_from
from ctestlab.calibration.pretrained.gaps.tables import gap_table, word_table
from ctestlab.calibration.pretrained.gaps.training import GapRegressor
from ctestlab.datasets.public.lee2019 import load_lee2019
from ctestlab.datasets.public.lee2024 import load_lee2024
from ctestlab.datasets.public.word_errors import load_word_errors
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.gaps.model.rivals import cue_weights
from features.passages import parse_passage

BONES = {"p": parse_passage("Scientists have ma[ny] tools f[or] dating skel[etons].")}


def rates_problem(design, rates):
    count = design.shape[1]
    is_slope = np.arange(count) > 0
    return Rates(design, rates, np.ones(len(rates)), np.zeros(count), np.zeros(count), is_slope)


def simulated_classes(people, spread=1.1, gaps=4000):
    """Rasch answers of new people to gaps whose difficulty is known only up to a residual."""
    rng = np.random.default_rng(0)
    known = rng.normal(-0.5, 1.5, gaps)
    lead = (known + rng.normal(0, spread, gaps))[:, None] - rng.normal(size=(gaps, people))
    return expit(known / stretch(spread)), (rng.random(lead.shape) < expit(lead)).mean(axis=1)


def test_known_cue_weights_are_recovered_from_choices():
    rng, truth = np.random.default_rng(0), np.array([1.0, -0.5, 0.2])
    cues = [rng.normal(size=(size, 3)) for size in rng.integers(2, 9, 300)]
    counts = [50 * softmax(own @ truth) for own in cues]
    assert fit_choices(cues, counts) == pytest.approx(truth, abs=0.01)


def test_known_weights_are_recovered_and_none_takes_the_wrong_sign():
    design = np.column_stack([np.ones(2000), np.random.default_rng(0).normal(size=(2000, 2))])
    right, wrong = (rates_problem(design, expit(design @ [-1, 0.8, it])) for it in (0.3, -0.3))
    assert fit_rates(right, 1e-6) == pytest.approx([-1, 0.8, 0.3], abs=1e-4)
    assert fit_rates(wrong, 1e-6)[2] == 0


def test_ignored_rows_play_no_part():
    design = np.column_stack([np.ones(40), np.linspace(-2, 2, 40)])
    rates, first = expit(design[:, 1]), np.arange(10)
    spoilt = rates_problem(design, np.r_[np.ones(10), rates[10:]]).without(first)
    assert fit_rates(spoilt, 1) == pytest.approx(
        fit_rates(rates_problem(design[10:], rates[10:]), 1)
    )


@pytest.mark.parametrize("people", [10, 40])
def test_the_spread_is_recovered_and_its_intervals_cover(people):
    predicted, observed = simulated_classes(people)
    spread = fit_spread(logit(predicted), observed, np.full(len(observed), people))
    assert spread == pytest.approx(1.1, abs=0.1)
    low, high = rate_interval(predicted, 1.1, people)
    assert ((low <= observed) & (observed <= high)).mean() == pytest.approx(0.9, abs=0.025)


def test_a_persons_ability_is_recovered():
    rng = np.random.default_rng(0)
    known = rng.normal(0, 1.5, 20_000)
    wrong = expit(known + rng.normal(0, 1.1, len(known)) + 1.5).mean()
    assert matching_ability(expit(known / stretch(1.1)), wrong, 1.1) == pytest.approx(
        -1.5, abs=0.06
    )


def test_wrong_answers_are_counted_as_whole_words_and_marks_alone_give_none():
    typed = [["de", "ar", ""], ["made", "or", "lets"], ["ny", "or", "etons"]]
    rows = [
        (f"s{who}", "p", at + 1, it) for who, own in enumerate(typed) for at, it in enumerate(own)
    ]
    answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
    answers["correct"] = mark_answers(answers, BONES)
    people = describe_people(["s0", "s1", "s2"])
    study = Study("ours", "own", BONES, describe_passages(["p"]), answers, people)
    assert gap_table(study)["wrong"].tolist() == [{"made": 2}, {"far": 1}, {"skellets": 1}]

    marks = gap_table(replace(study, answers=answers.assign(answer=None)))
    assert marks["wrong"].tolist() == [Counter()] * 3
    assert GapRegressor().fit(marks, marks["error_rate"]).cue_weights_ == pytest.approx(
        cue_weights()
    )


def test_the_shipped_weights_are_those_of_todays_features(public_data):
    gaps = pd.concat([gap_table(load_lee2019()), gap_table(load_lee2024())])
    model = GapRegressor(words=word_table(load_word_errors())).fit(gaps, gaps["error_rate"])
    remedy = "run python scripts/train_gap_model.py"
    assert cue_weights() == pytest.approx(model.cue_weights_, abs=0.01), remedy
    for length in ("shown", "hidden"):
        shipped = shipped_weights("en", length).for_ability(-1)
        spread = np.hypot(*(stored_models()["en"][sd] for sd in ("residual_sd", "passage_sd")))
        fitted = weights_from(model.record(spread), length).for_ability(-1)
        assert shipped.weights == pytest.approx(fitted.weights, abs=0.01), remedy
