import pandas as pd
import pytest

from ctestlab.experiments.learners import error_rates, wrong_answers
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.passages import Gap, parse_passage

TYPED = {"a": ["de", "ols"], "b": ["ny", "ols"], "c": ["many", "wers"], "d": ["nufactured", ""]}


@pytest.fixture
def study():
    passages = {"p": parse_passage("They ma[de] to[ols].")}
    rows = [(who, "p", n, typed) for who, own in TYPED.items() for n, typed in enumerate(own, 1)]
    answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
    answers["correct"] = mark_answers(answers, passages)
    info, people = describe_passages(["p"]), describe_people(list(TYPED))
    return Study("a study", "own", passages, info, answers, people)


def test_a_blank_counts_as_an_error_but_not_as_a_typed_answer(study):
    assert study.gap_errors()["error_rate"].tolist() == [0.75, 0.5]
    assert error_rates.mean_error(study.scores()).value == 0.625
    written = wrong_answers.wrong_answers(study)["written"]
    assert written.tolist() == ["many", "many", "towers", "manufactured"]


def test_a_wrong_answer_that_beats_the_key_is_listed(study):
    rivals = wrong_answers.rivals(study.gap_errors(), wrong_answers.wrong_answers(study))
    assert rivals.to_numpy().tolist() == [["p", 1, "made", 1, "many", 2]]


def test_impossible_lengths_are_those_outside_the_half_word_rule(study):
    table, reading = wrong_answers.wrong_lengths(study, wrong_answers.wrong_answers(study))
    assert reading.startswith("50% of the typed wrong answers")
    assert table["Wrong lengths a person"].tolist() == [1, 0]


def test_the_people_needed_follow_from_the_binomial():
    gaps = pd.DataFrame({"error_rate": [0.5], "people": [26]})
    assert error_rates.precision(gaps)["standard_error"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("prefix", "answer", "word"), [("re", "read", "read"), ("t", "ea", "tea"), ("a", "a", "aa")]
)
def test_an_answer_is_read_as_an_ending_or_as_the_whole_word(prefix, answer, word):
    assert wrong_answers.whole_word(Gap(0, prefix, ("x",)), answer) == word
