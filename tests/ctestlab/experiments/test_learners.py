import pandas as pd
import pytest

from ctestlab.experiments import learners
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
    written = learners.wrong_answers(study)["written"]
    assert written.tolist() == ["many", "many", "towers", "manufactured"]


def test_a_wrong_answer_that_beats_the_key_is_listed(study):
    rivals = learners.rivals(study.gap_errors(), learners.wrong_answers(study))
    assert rivals.to_numpy().tolist() == [["p", 1, "made", 1, "many", 2]]


def test_impossible_lengths_are_those_outside_the_half_word_rule(study):
    table = learners.wrong_lengths(study, learners.wrong_answers(study))
    assert table.to_dict("list") == {
        "misfits": [0, 0, 1, 1],
        "typed": [0, 1, 2, 1],
        "stronger": [True, True, False, False],
    }


def test_a_slip_is_one_letter_added_dropped_or_changed():
    wrong = pd.DataFrame({"written": ["toolls", "tols", "tooks", "tolos"], "key": "tools"})
    assert learners.one_letter_off(wrong).tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("prefix", "answer", "word"), [("re", "read", "read"), ("t", "ea", "tea"), ("a", "a", "aa")]
)
def test_an_answer_is_read_as_an_ending_or_as_the_whole_word(prefix, answer, word):
    assert learners.whole_word(Gap(0, prefix, ("x",)), answer) == word
