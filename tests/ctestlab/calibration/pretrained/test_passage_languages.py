import numpy as np
import pandas as pd
import pytest

from ctestlab import pretrained
from ctestlab.calibration.pretrained.passage_features import multilingual_features
from ctestlab.calibration.pretrained.passage_transfer import fit_weights, held_out, partial_pearson
from ctestlab.datasets.rated import load_rated, sample_in
from ctestlab.errors import InputError
from features.languages import detect_language
from features.passages import Passage, parse_passage
from features.surface import PORTABLE_FEATURES

SPANISH = "Nuestro perro corre cada mañana por el bosque y después duerme hasta la tarde. "


@pytest.mark.parametrize("language", ["de", "fr"])
def test_the_language_is_detected_and_its_levels_rise(language):
    sample = sample_in(language).groupby("cefr").head(1).set_index("cefr")
    table = pretrained(language).predict_passages(
        {level: Passage(text) for level, text in sample["text"].items()}
    )
    assert table["difficulty"].is_monotonic_increasing
    assert table["cefr"].iloc[[0, -1]].tolist() == ["A1", "C2"]
    assert (table["high"] - table["low"] > 2.6).all()


@pytest.mark.parametrize("language", ["de", "fr"])
def test_the_sample_has_whole_tests_in_its_language(language):
    sample = sample_in(language)
    assert {detect_language(text).code for text in sample["text"]} == {language}
    assert {len(parse_passage(marked).gaps) for marked in sample["marked"]} == {20}


def test_a_language_without_a_model_is_refused():
    with pytest.raises(InputError, match=r"language is English, but not that of a \(Spanish\)"):
        pretrained().predict_passages({"a": Passage(4 * SPANISH)})


def test_mixed_languages_are_refused():
    passages = {code: Passage(sample_in(code)["text"][0]) for code in ("de", "fr")}
    with pytest.raises(InputError, match=r"language is German, but not that of fr \(French\)"):
        pretrained("de").predict_passages(passages)


def test_a_text_is_the_mean_of_its_sentences_by_their_words():
    short, long = "Er kam.", "Die Kinder spielen oft im Garten."
    first, second, both = multilingual_features([short, long, f"{short} {long}"], "de", "")
    assert both == pytest.approx((2 * first + 6 * second) / 8)
    assert second[PORTABLE_FEATURES.index("names")] == 0


@pytest.fixture
def planted():
    random = np.random.default_rng(0)
    features = random.normal(size=(600, len(PORTABLE_FEATURES)))
    truth, german = features[:, 0] - features[:, 1], np.arange(600) < 300
    rated = pd.DataFrame(
        {
            "language": np.where(german, "de", "en"),
            "article": np.arange(600) // 50,
            "rating": np.where(german, 4 + truth / 2, 3 * truth),
        }
    )
    return features + 5 * german[:, None], rated


def test_each_language_has_its_own_link_to_the_common_weights(planted):
    weights = fit_weights(*planted)
    assert weights == pytest.approx(np.r_[1, -1, np.zeros(19)] / np.sqrt(2), abs=0.05)
    assert held_out(*planted, "de") == pytest.approx(planted[1]["rating"][:300], abs=0.2)


def test_an_articles_own_ratings_play_no_part_in_its_predictions(planted):
    features, rated = planted
    changed = rated.assign(rating=rated["rating"].mask(rated["article"] == 0, 99))
    before, after = held_out(features, rated, "de"), held_out(features, changed, "de")
    assert before[:50] == pytest.approx(after[:50]) and before[50:] != pytest.approx(after[50:])


def test_a_correlation_that_is_all_length_vanishes_when_length_is_fixed():
    length, first, second = np.random.default_rng(0).normal(size=(3, 2000))
    assert abs(partial_pearson(3 * length + first, length**2 + length + second, length)) < 0.05
    assert partial_pearson(3 * length + first, first - length, length) == pytest.approx(1)


def test_the_public_ratings_are_real_but_for_french(public_data):
    rated, kind, source = load_rated("public", most=100)
    assert (kind, rated["language"].value_counts()[["de", "en"]].tolist()) == (
        "public",
        [1000, 100],
    )
    assert "French sentences are the sample's" in source
