import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ctestlab import pretrained
from ctestlab.calibration.gap_model import prior_for
from ctestlab.calibration.pretrained.gaps import (
    PLAIN_WORDS,
    ability_of,
    design,
    gap_design,
    language_model_of,
    prior,
    shipped_weights,
)
from ctestlab.calibration.pretrained.gaps.intervals import rate_interval, stretch
from ctestlab.calibration.pretrained.passages import passage_model
from ctestlab.errors import InputError
from ctestlab.study import LEVELS
from features.languages.german import German
from features.passages import parse_passage

BONES = {"007": parse_passage("Scientists have ma[ny] tools f[or] dating skel[etons].")}


def predict_gaps(passages, ability=0, **conditions):
    return pretrained(**conditions).predict_gaps(passages, ability)


def test_a_model_of_format_1_gives_the_rates_that_it_gave(monkeypatch):
    """Never regenerate that file or these rates: they stand for what users have stored."""
    stored = prior.stored_models(Path(__file__).parent / "format_1" / "gaps.json")
    monkeypatch.setattr(prior, "stored_models", lambda: stored)
    table = predict_gaps(BONES, -1)
    rates = [0.7161, 0.26, 0.5884]
    factor = stretch(np.hypot(stored["en"]["residual_sd"], stored["en"]["passage_sd"]))
    assert list(expit((table["difficulty"] + 1) / factor)) == pytest.approx(rates, abs=0.002)
    assert list(table["error_rate"]) == pytest.approx(rates, abs=0.01)
    with pytest.raises(InputError, match="knows only English"):
        pretrained("de")


def test_another_format_is_refused(tmp_path):
    (tmp_path / "later.json").write_text(json.dumps(prior.stored_models() | {"format_version": 3}))
    with pytest.raises(InputError, match="format 2"):
        prior.stored_models(tmp_path / "later.json")


@pytest.mark.parametrize("language", ["en", "de", "fr"])
@pytest.mark.parametrize("length", ["shown", "hidden"])
def test_a_prior_is_proper_and_every_weight_has_its_words(language, length):
    found = shipped_weights(language, length)
    assert set(found.feature_names) <= set(PLAIN_WORDS)
    typical = pd.DataFrame(0.0, [0], found.feature_names)
    assert np.linalg.eigvalsh(prior_for(typical, 0.6, found).covariance).min() > 0


def test_weaker_learners_mind_late_words_and_endings_more():
    model = shipped_weights()
    change = np.subtract(model.for_ability(-2).weights, model.weights)
    change = pd.Series(change, ["intercept", *model.feature_names])
    assert set(change.index[change.abs() > 1e-9]) == {"rarity", "level", "beyond_a1", "bare_form"}
    assert (change[["level", "beyond_a1", "bare_form"]] > 0).all()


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
    assert shipped_weights("de").residual_sd > 1.4 * shipped_weights("en").residual_sd
    with pytest.raises(InputError, match="no gap feature 'level'"):
        gap_design(BONES, ["level"], language="de")


def test_a_language_without_a_model_is_refused():
    spanish = "Ayer fui[mos] a casa en tren por[que] llovía mucho y no teníamos coche ni paraguas."
    with pytest.raises(InputError, match=r"\(Spanish\).*--language"):
        predict_gaps({"p": parse_passage(spanish)})
    with pytest.raises(InputError, match="in Spanish"):
        pretrained("es").predict_gaps("El viejo mercado abre muy temp[rano] los sábados.")


def test_the_table_has_the_agreed_columns_and_names_a_second_answer():
    table = predict_gaps(BONES)
    assert list(table)[:6] == ["passage_id", "gap", "word", "error_rate", "low", "high"]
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


def test_every_short_passage_is_named_at_once():
    passages = {name: parse_passage("This is all. It has no gaps.") for name in ("one", "two")}
    with pytest.raises(InputError, match=r"(?s)'one': The text is.*'two': The text is"):
        predict_gaps(passages)


@pytest.mark.parametrize(
    ("option", "fault"), [({"first_language": "xx"}, "'xx'"), ({"length": "long"}, "'long'")]
)
def test_impossible_conditions_are_refused(option, fault):
    with pytest.raises(ValueError, match=fault):
        pretrained(**option)


def test_german_is_predicted_with_a_warning_and_wider_intervals(monkeypatch):
    # The English models stand in, so that the tests download no others.
    monkeypatch.setattr(German, "masked_model", language_model_of("en"))
    monkeypatch.setattr(design, "passage_model", lambda _: passage_model("en"))
    passage = parse_passage(
        "Gestern si[nd] wir m[it] dem Zug nach Hause gefahren, weil es regnete."
    )
    with pytest.warns(UserWarning, match="learnt on English .* German answers"):
        table = predict_gaps({"p": passage}, language="de")
    english = shipped_weights("en")
    low, high = rate_interval(
        table["error_rate"], np.hypot(english.residual_sd, english.passage_sd)
    )
    assert (table["high"] - table["low"] > high - low).all()
