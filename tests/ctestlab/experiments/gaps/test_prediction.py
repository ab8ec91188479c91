from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from ctestlab.datasets import load_study
from ctestlab.experiments.gaps import (
    explanation_chapter,
    learners,
    people,
    people_chapter,
    prediction_chapter,
)
from ctestlab.experiments.gaps.choices import Choices, fit_choices
from ctestlab.experiments.gaps.data import TOO_FEW, gap_data
from ctestlab.experiments.gaps.explanation import Explanation
from ctestlab.experiments.gaps.prediction import Comparison
from ctestlab.models.gaps import fit_regression, load_gap_model
from features.gaps import FEATURES, reader
from lltm.metrics import pearson

BONES = "Scientists have ma[ny] tools f[or] dating skel[etons]."
ANSWERS = [["ny", "or", "etons"], ["de", "or", "lets"], ["Made", "or", ""], ["de", "ar", ""]]


@pytest.mark.parametrize(
    "learner",
    [learners.logistic(), learners.lasso, learners.support_vectors(list(FEATURES))],
    ids=["short list", "lasso", "support vectors"],
)
def test_a_texts_own_answers_never_reach_its_predictions(invented, learner):
    own = invented.texts == 0
    before, after = (
        learners.hold_out(learner, invented.features, rates, invented.texts)
        for rates in (invented.rates, np.where(own, 1 - invented.rates, invented.rates))
    )
    assert after[own] == pytest.approx(before[own])
    assert after[~own] != pytest.approx(before[~own])


def test_leaving_out_one_gap_flatters_when_words_recur(invented):
    by_gap, by_word, by_text = (
        pearson(predicted, invented.rates)
        for predicted in Comparison(invented).by_what_is_held_out().values()
    )
    assert by_gap > max(by_word, by_text) + 0.2


def test_the_wrapper_finds_the_feature_that_matters(invented):
    chosen = learners.select_features(invented.features, invented.rates, invented.texts)
    assert chosen[0] == "frequency"


def test_the_weights_of_a_choice_are_recovered():
    rng, truth = np.random.default_rng(0), np.array([1.0, -0.5, 0.0])
    cues = [rng.normal(size=(size, 3)) for size in rng.integers(1, 9, 400)]
    shares = [0.7 * softmax(own @ truth) for own in cues]
    assert fit_choices(cues, shares) == pytest.approx(truth, abs=0.005)


def test_a_gaps_own_answers_never_reach_its_odds(typed):
    def held_out_odds(answers):
        data = typed(BONES, 30 * answers)
        learner = Choices(data).refitting(lambda *_: lambda new: new["learner_odds"].to_numpy())
        return learners.hold_out(learner, data.features, data.rates, np.arange(3))

    before = held_out_odds(ANSWERS)
    after = held_out_odds([[first, "un", last] for first, _, last in ANSWERS])
    assert after[1] == pytest.approx(before[1])
    assert after[0] != pytest.approx(before[0])


def test_wrong_answers_are_counted_as_whole_words_and_meet_the_proposals(typed):
    data = typed(BONES, ANSWERS)
    assert list(people.wrong_answers(data).values()) == [{"made": 3}, {"far": 1}, {"skellets": 1}]
    checked = people.check_alternatives(data)
    assert checked["gave"][checked["proposer"] == people.LANGUAGE_MODEL].sum() == 3


def test_the_matching_ability_gives_the_observed_mean(typed):
    data = typed(BONES, ANSWERS)
    [ability] = people.ability_by_level(data)["ability"]
    predicted = load_gap_model().predict(data.features, ability.value)
    assert predicted["error_rate"].mean() == pytest.approx(7 / 12, abs=1e-3)


def test_teachers_are_scored_against_the_observed_classes(typed):
    guesses = {"Ann": [3, 1, 3], "Ben": [2, 1, 3]}
    ratings = pd.DataFrame(
        [(name, "p", gap + 1, own[gap]) for name, own in guesses.items() for gap in range(3)],
        columns=["rater_id", "passage_id", "gap", "class"],
    )
    data = typed(BONES, ANSWERS, ratings)
    table, kappa = people.teachers_guesses(data)
    right = (table["class"] == table["observed"]).groupby(table["rater_id"]).sum()
    assert right.to_dict() == {"Ann": 3, "Ben": 2, "the teachers' median": 3}
    assert kappa == pytest.approx((2 / 3 - 14 / 36) / (1 - 14 / 36))
    assert people_chapter.teachers(data).endswith("is 0.45.")


@pytest.mark.parametrize("marked", [BONES, "Gestern si[nd] wir m[it] dem Z[ug] gefahren."])
def test_a_study_that_is_too_small_or_not_english_is_told_what_it_needs(typed, marked):
    data = typed(marked, ANSWERS)
    comparison = Comparison(data)
    assert prediction_chapter.regression(comparison) == TOO_FEW
    assert explanation_chapter.weights(Explanation(data, 300)) == explanation_chapter.TOO_FEW
    for name in ("example", "alternatives", "levels"):
        reading = getattr(people_chapter, name)(data)
        assert ("English passage" in reading) == (marked != BONES)


def test_marks_without_typed_answers_keep_the_shipped_weights(typed):
    data = typed(BONES, 30 * ANSWERS)
    marks = replace(data, study=replace(data.study, answers=data.study.answers.assign(answer=None)))
    assert Choices(data).can_fit
    assert not Choices(marks).can_fit
    assert "as they were typed" in people_chapter.alternatives(marks)


def test_the_shipped_weights_are_those_of_todays_features(public_data):
    data = gap_data(load_study("public"))
    remedy = "run python scripts/train_gap_model.py"
    chosen = Choices(data).weights(data.features.index)
    assert reader.shipped_weights() == pytest.approx(chosen, abs=0.005), remedy
    fitted = fit_regression(data.features, data.rates, data.texts)
    assert load_gap_model().regression.weights == pytest.approx(fitted.weights, abs=0.005), remedy
