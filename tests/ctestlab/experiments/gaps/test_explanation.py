from dataclasses import replace

import pytest

from ctestlab.experiments.gaps.explanation import ALL, Explanation


@pytest.fixture(scope="module")
def explanation(invented):
    return Explanation(invented, sittings=300)


def test_the_intervals_hold_the_true_weights_and_the_naive_ones_do_not(explanation):
    table = explanation.weights()
    truth = (table.index == "frequency") * -1.2 * explanation.data.features["frequency"].std()
    misses = (table["weight"] - truth).abs()
    assert misses["frequency"] < table["margin"]["frequency"] < 0.6
    assert (misses > table["margin"]).sum() <= 2
    assert (misses > 1.96 * table["naive_se"]).sum() >= 4


def test_a_recurring_words_residual_is_not_taken_for_its_gaps(explanation):
    sd = explanation.empty.sd
    assert sd["place"] == pytest.approx(explanation.data.gaps["difficulty"].std(), abs=0.35)
    assert sd["item"] < 0.5


def test_only_the_dimension_that_matters_gets_a_share(explanation):
    shares, data = dict(explanation.shares), explanation.data
    truth = data.gaps["difficulty"].corr(data.features["frequency"]) ** 2
    for name in ("solution", ALL):
        _, low, high = shares.pop(name)
        assert 0.1 < low < truth < high
    assert max(share.value for share in shares.values()) < 0.1


def test_features_beat_one_difficulty_a_passage_on_held_out_answers(explanation):
    losses = explanation.held_out_losses.mean()
    assert losses["one difficulty a passage"] > losses["features alone"]
    assert losses["features alone"] > losses["features and residuals"]


def test_a_feature_that_only_names_the_text_is_left_out(invented):
    data = replace(invented, features=invented.features.assign(is_cognate=invented.texts % 2))
    assert "is_cognate" not in Explanation(data, sittings=300).features
