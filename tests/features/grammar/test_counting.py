import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from features.errors import SettingError
from features.grammar import FEATURES, as_rates, concordance, count_features, find_features

TEXT = "I don't think the well-known teacher's 1,500 books were sold. \"They're here,\" she said."


def test_all_of_bibers_features_are_there_once():
    assert sorted(f.biber for f in FEATURES.values() if f.biber) == list(range(1, 68))
    assert len(FEATURES) >= 80


def test_words_are_counted_as_a_reader_would():
    counts = count_features([TEXT, "The cat saw the dog."])
    assert counts["word_count"].tolist() == [14, 5]
    assert counts.loc[1, ["word_length", "tt_ratio"]].tolist() == [3, 0.8]


def test_type_token_ratio_reads_the_first_hundred_words():
    assert count_features(["red blue " * 50 + "green yellow"]).loc[0, "tt_ratio"] == 0.02


def test_rates_are_per_thousand_words_and_measures_stay():
    rates = as_rates(count_features(["The cat saw the dog."])).loc[0]
    assert rates[["all_def_art", "vb_past", "word_count", "tt_ratio"]].tolist() == [
        400,
        200,
        5,
        0.8,
    ]


@pytest.mark.parametrize(
    ("plain", "variant"),
    [("'", "’"), ("'", "´"), (" ", "\n"), (" ", " \r\n\r\n "), (" ", "\u00a0"), ("ea", "e\u00ada")],
)
def test_typography_changes_nothing(plain, variant):
    assert count_features([TEXT.replace(plain, variant)]).equals(count_features([TEXT]))


@pytest.mark.parametrize(
    "variant",
    [
        "The well\u2011known bridge was finished in May. It helps my mother\u2011in\u2011law.",
        "The well\u2010known bridge was finished in May. It helps my mother\u2010in\u2010law.",
        "The well-known bridge was fin-\nished in May. It helps my mother-in-law.",
        "The well-known bridge was \ufb01nished in May.It helps my mother-in-law.",
    ],
)
def test_pasted_text_is_counted_as_if_typed(variant):
    typed = "The well-known bridge was finished in May. It helps my mother-in-law."
    assert count_features([variant]).equals(count_features([typed]))


def test_an_unknown_parser_is_refused_with_the_choices():
    with pytest.raises(SettingError, match=r"'big'.*sm, md, lg, trf"):
        count_features([TEXT], "big")


def test_composed_and_decomposed_accents_are_alike():
    assert count_features(["The cafe\u0301s closed."]).equals(count_features(["The cafés closed."]))


def test_a_long_text_is_parsed_in_pieces_with_true_offsets():
    text = "The unquestionably uncomfortable accommodation was demolished. " * 170
    spans = find_features(text)["passive_short"]
    assert len(text) > 10_000
    assert [text[start:end] for start, end in spans] == ["demolished"] * 170


def test_a_text_without_words_has_no_rates():
    rates = as_rates(count_features(["", "?!"]))
    assert (rates.pop("word_count") == 0).all()
    assert rates.isna().all(axis=None)


def test_concordance_keeps_the_texts_own_characters():
    lines = concordance(["No match.", "We\n\ndon’t know."], "contract", width=5)
    assert lines.to_numpy().tolist() == [[1, "contract", "We do", "n’t", " know", 5, 8]]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*TEXT.split(), "which", "and", "?", "to", "that", "é", "-", "'s"]))
)
def test_counts_are_the_matches_and_totals_add_up(words):
    text = " ".join(words)
    counts = count_features([text]).loc[0]
    found = pd.Series({name: len(matches) for name, matches in find_features(text).items()})
    assert (counts[found.index] == found).all()
    assert counts["nn_all"] == counts["nn_common"] + counts["nn_proper"]
    assert counts["nn_all"] == counts["nn_other"] + counts["nn_nom"] + counts["nn_gerund"]
