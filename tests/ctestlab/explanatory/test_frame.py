"""A study as a row an answer."""

import pandas as pd
import pytest
import wordfreq

from ctestlab import InputError, passage_rates, read_study

TEXTS = {
    "1": "The old bridge was built by soldiers. Ma[ny] people wa[lk] over it every single day.",
    "2": "We went to the market early. She bou[ght] some apples and th[en] we walked home again.",
}
TYPED = [("1", 1, "ny"), ("1", 2, "s"), ("2", 1, "ght"), ("2", 2, "e")]
ANSWERS = pd.DataFrame(
    [(person, *row) for person in ("p1", "p2") for row in TYPED],
    columns=["person_id", "passage_id", "gap", "answer"],
)
PEOPLE = pd.DataFrame(
    {
        "person_id": ["p2", "p1"],
        "first_language": ["es", ""],
        "age": [31, 20],
        "frequency": ["daily", "never"],
        "name": ["Ana Ruiz", "Jo Kim"],
        "contact": ["ana@example.org", ""],
    }
)


@pytest.fixture(scope="module")
def study():
    return read_study(ANSWERS, TEXTS, PEOPLE)


def test_each_answer_has_its_gap_and_its_persons_columns(study):
    frame = study.to_frame()
    assert list(frame["gap_id"]) == ["1:1", "1:2", "2:1", "2:2"] * 2
    assert list(frame["word"]) == ["Many", "walk", "bought", "then"] * 2
    assert list(frame["correct"]) == [1, 0, 1, 0] * 2
    assert list(frame["age"]) == [20] * 4 + [31] * 4
    assert list(frame["first_language"].fillna("?")) == ["?"] * 4 + ["es"] * 4
    assert not {"name", "contact", "group"} & set(frame)
    assert "age" not in study.people  # which is what gets saved


def test_features_rates_and_dimensions_come_by_name(study):
    frame = study.to_frame(["frequency", "vb_past", "D1"])
    assert frame["frequency"][1] == pytest.approx(wordfreq.zipf_frequency("walk", "en"), abs=0.02)
    assert frame["person_frequency"][0] == "never"
    rates = passage_rates(study.passages).set_index("passage_id").loc[frame["passage_id"]]
    assert frame[["vb_past", "D1"]].to_numpy() == pytest.approx(rates[["vb_past", "D1"]].to_numpy())


def test_own_functions_and_tables_join_in(study):
    def silent(gap):
        return "gh" in gap.ending

    by_gap = pd.DataFrame({"passage_id": [2.0, 1.0], "gap": [1, 2], "rating": [5, 3]})
    by_word = pd.DataFrame({"word": ["many", "other"], "concrete": [0.5, 1]})
    by_person = pd.Series({"p2": 9, "p1": 4}, name="hours").rename_axis("person_id")
    frame = study.to_frame([silent, by_gap, by_word, by_person])
    own = frame[["silent", "rating", "concrete", "hours"]].head(3).fillna(-1).to_numpy().tolist()
    assert own == [[False, -1, 0.5, 4], [False, 3, -1, 4], [True, 5, -1, 4]]
    named = study.to_frame({"letters": lambda gap: len(gap.word), "same": "length"})
    assert list(named["letters"]) == list(named["same"]) == [4, 4, 6, 4] * 2


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("frequncy", "Similar names: frequency"),
        ("is_cognate", "needs a first language"),
        (lambda gap: 1, "Name your feature"),
        (pd.DataFrame({"x": [1]}), "needs person_id"),
        (pd.DataFrame({"gap": [1], "x": [1]}), "also needs passage_id"),
        (pd.DataFrame({"passage_id": [1, 1], "x": [1, 2]}), "several rows"),
        (pd.DataFrame({"passage_id": ["one"], "x": [1]}), "No row of x matches"),
        (pd.DataFrame({"passage_id": [1], "correct": [1]}), "already has correct"),
    ],
)
def test_a_feature_that_cannot_be_joined_is_refused(study, features, message):
    with pytest.raises(InputError, match=message):
        study.to_frame([features])


def test_marks_without_texts_make_a_frame_but_have_no_features():
    study = read_study(ANSWERS.drop(columns="answer").assign(correct=[1, 0] * 4))
    assert list(study.to_frame()["correct"]) == [1, 0] * 4
    with pytest.raises(InputError, match="no texts"):
        study.to_frame(["frequency"])
