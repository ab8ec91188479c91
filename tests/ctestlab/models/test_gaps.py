import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ctestlab.errors import InputError
from ctestlab.models import gaps
from ctestlab.models.gaps import SIGNS, fit_regression, load_gap_model, predict_gaps
from features.passages import parse_passage

BONES = {"007": parse_passage("Scientists have ma[ny] tools f[or] dating skel[etons].")}


def random_features(count):
    values = np.random.default_rng(0).normal(3, 2, (count, len(SIGNS)))
    return pd.DataFrame(values, columns=list(SIGNS))


def test_known_weights_are_recovered_in_the_features_own_units():
    features, truth = random_features(4000), 0.2 * np.array(list(SIGNS.values()))
    rates = expit(1 + features.to_numpy() @ truth)
    fitted = fit_regression(features, rates, np.arange(4000) % 4)
    assert list(fitted.weights.values()) == pytest.approx(truth, abs=0.005)
    assert fitted.intercept == pytest.approx(1, abs=0.03)


def test_a_weight_never_takes_the_wrong_sign_and_a_constant_gets_none():
    features = random_features(200).assign(is_cognate=1.0)
    fitted = fit_regression(features, expit(features["frequency"].to_numpy() - 3), np.zeros(200))
    assert fitted.weights["frequency"] == fitted.weights["is_cognate"] == 0


def test_the_interval_holds_nine_in_ten_of_the_least_predictable_text():
    rng, texts = np.random.default_rng(0), np.arange(2000) % 2
    predicted = rng.uniform(0.3, 0.7, 2000)
    observed = predicted + rng.normal(0, np.where(texts, 0.1, 0.02))
    low, high = gaps.rate_interval(predicted, gaps.interval_margin(predicted, observed, texts))
    inside = (low <= observed) & (observed <= high)
    assert inside[texts == 1].mean() == pytest.approx(0.9, abs=0.002)


def test_a_model_is_saved_and_another_format_refused(tmp_path):
    load_gap_model().save(tmp_path / "same.json")
    assert load_gap_model(tmp_path / "same.json") == load_gap_model()
    stored = json.loads((tmp_path / "same.json").read_text())
    (tmp_path / "later.json").write_text(json.dumps(stored | {"format_version": 2}))
    with pytest.raises(InputError, match="format 1"):
        load_gap_model(tmp_path / "later.json")


def test_the_table_has_the_agreed_columns_and_names_a_second_answer():
    table = predict_gaps(BONES)
    assert list(table) == ["passage_id", "gap", "word", "error_rate", "low", "high", "alternatives"]
    assert table[["passage_id", "gap", "word"]].values.tolist()[0] == ["007", 1, "many"]
    assert table.eval("0 <= low < error_rate < high <= 1").all()
    assert "made" in table["alternatives"][0].split("|")
    assert table["error_rate"][1] < table["error_rate"][2]


def test_abler_learners_make_fewer_errors():
    weak, strong = (predict_gaps(BONES, ability)["error_rate"] for ability in (-1, 1))
    assert (weak > strong).all()


def test_a_prediction_does_not_depend_on_the_other_passages():
    together = predict_gaps({"first": parse_passage("The dog wagged its t[ail].")} | BONES)
    pd.testing.assert_frame_equal(together[1:].reset_index(drop=True), predict_gaps(BONES))


def test_dense_english_is_not_taken_for_another_language():
    passage = parse_passage("Photosynthesis conv[erts] sunlight, yielding glucose.")
    assert len(predict_gaps({"p": passage})) == 1


def test_no_passages_give_an_empty_table():
    assert predict_gaps({}).shape == (0, 7)


def test_every_fault_is_reported_at_once():
    passages = {
        "german": parse_passage("Gestern si[nd] wir m[it] dem Zug nach Hause gefahren."),
        "short": parse_passage("This is all. It has no gaps."),
    }
    with pytest.raises(InputError) as caught:
        predict_gaps(passages, ability=float("nan"), first_language="xx")
    for fault in ("ability is nan", "'xx'", "'german': It does not read", "'short': The text is"):
        assert fault in str(caught.value)
