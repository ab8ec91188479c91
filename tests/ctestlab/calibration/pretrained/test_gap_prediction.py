import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ctestlab.calibration.pretrained.gaps import (
    PLAIN_WORDS,
    ability_of,
    design,
    gap_design,
    gap_prior,
    gapped_passages,
    language_model_of,
    predict_gaps,
    prior,
)
from ctestlab.calibration.pretrained.gaps.intervals import rate_interval
from ctestlab.calibration.pretrained.passages import passage_model
from ctestlab.errors import InputError
from ctestlab.study import LEVELS
from features.languages.german import German
from features.passages import parse_passage

BONES = {"007": parse_passage("Scientists have ma[ny] tools f[or] dating skel[etons].")}


def test_a_model_of_format_1_gives_the_rates_that_it_gave(monkeypatch):
    """Never regenerate that file or these rates: they stand for what users have stored."""
    stored = prior.stored_models(Path(__file__).parent / "format_1" / "gaps.json")
    monkeypatch.setattr(prior, "stored_models", lambda: stored)
    rates = list(predict_gaps(BONES, -1)["error_rate"])
    assert rates == pytest.approx([0.7161, 0.26, 0.5884], abs=0.002)
    with pytest.raises(InputError, match="knows only English"):
        gap_prior("de")


def test_another_format_is_refused(tmp_path):
    (tmp_path / "later.json").write_text(json.dumps(prior.stored_models() | {"format_version": 3}))
    with pytest.raises(InputError, match="format 2"):
        prior.stored_models(tmp_path / "later.json")


@pytest.mark.parametrize("language", ["en", "de", "fr"])
@pytest.mark.parametrize("length", ["shown", "hidden"])
def test_a_prior_is_proper_and_every_weight_has_its_words(language, length):
    found = gap_prior(language, length, -2)
    assert found.weights.index[0] == "intercept"
    assert set(found.weights.index[1:]) <= set(PLAIN_WORDS)
    assert np.linalg.eigvalsh(found.covariance).min() > 0


def test_weaker_learners_mind_rare_and_late_words_more():
    change = gap_prior(ability=-2).weights - gap_prior(ability=0).weights
    assert change["intercept"] == pytest.approx(2)
    assert set(change.index[change.abs() > 1e-9]) == {"intercept", "rarity", "level"}
    assert (change[["rarity", "level"]] > 0).all()


def test_an_ability_is_a_level_or_a_number():
    assert np.diff([ability_of(level) for level in LEVELS]) == pytest.approx(1)
    assert ability_of("B2") < 0 < ability_of(" c1")
    assert ability_of("-0.5") == ability_of(-0.5) == -0.5
    pd.testing.assert_frame_equal(predict_gaps(BONES, "B1"), predict_gaps(BONES, ability_of("B1")))
    with pytest.raises(InputError, match="A1 to C2"):
        ability_of("B3")


def test_hiding_the_length_lets_a_shorter_word_compete():
    shown, hidden = (predict_gaps(BONES, length=it)["error_rate"] for it in ("shown", "hidden"))
    assert hidden[2] > shown[2] + 0.1  # skeleton


def test_resizing_a_gap_changes_no_other():
    resized = {"007": parse_passage("Scientists have ma[ny] tools f[or] dating skeleto[ns].")}
    before, after = (predict_gaps(each)["error_rate"] for each in (BONES, resized))
    assert after[:2].tolist() == pytest.approx(before[:2].tolist(), abs=1e-3)
    assert after[2] < before[2]


def test_other_languages_have_their_own_reader_and_wider_doubts():
    assert len({language_model_of(code) for code in ("en", "de", "fr")}) == 3
    assert gap_prior("de").residual_sd > 1.4 * gap_prior("en").residual_sd
    with pytest.raises(InputError, match="no gap feature 'level'"):
        gap_design(BONES, ["level"], language="de")


def test_a_language_without_a_model_is_refused():
    spanish = "Ayer fui[mos] a casa en tren por[que] llovía mucho y no teníamos coche ni paraguas."
    with pytest.raises(InputError, match=r"in Spanish.*--language"):
        gapped_passages({"p": parse_passage(spanish)})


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
    passages = {name: parse_passage("This is all. It has no gaps.") for name in ("one", "two")}
    with pytest.raises(InputError) as caught:
        predict_gaps(passages, ability=float("nan"), first_language="xx", length="long")
    for fault in ("ability is nan", "'xx'", "'long'", "'one': The text is", "'two': The text is"):
        assert fault in str(caught.value)


def test_german_is_predicted_with_a_warning_and_wider_intervals(monkeypatch):
    # The English models stand in, so that the tests download no others.
    monkeypatch.setattr(German, "masked_model", language_model_of("en"))
    monkeypatch.setattr(design, "passage_model", lambda _: passage_model("en"))
    passage = parse_passage(
        "Gestern si[nd] wir m[it] dem Zug nach Hause gefahren, weil es regnete."
    )
    with pytest.warns(UserWarning, match="learnt on English .* German answers"):
        table = predict_gaps({"p": passage})
    english = gap_prior("en")
    low, high = rate_interval(
        table["error_rate"], np.hypot(english.residual_sd, english.passage_sd)
    )
    assert (table["high"] - table["low"] > high - low).all()
