import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ctestlab.datasets import load_study
from ctestlab.errors import InputError
from ctestlab.study import read_study, write_study
from ctestlab.study.model import mark_answers

CLEAN = read_study(Path(__file__).with_name("formats") / "clean")


def assert_reads_back(study):
    with tempfile.TemporaryDirectory() as folder:
        write_study(study, folder)
        again = read_study(folder)
    assert list(again.passages.items()) == list(study.passages.items())
    for table in ("passage_info", "answers", "people", "ratings"):
        if getattr(study, table) is not None:
            pd.testing.assert_frame_equal(
                getattr(again, table), getattr(study, table), check_exact=True
            )


def test_a_study_with_every_part(sample):
    study = sample("moodle").write("rater_id,passage_id,gap,class\n@t,choir,2,4\n", "ratings.csv")
    people = "007,-0.1234567891234,B1/B2,=A1,r,2024-10-14 09:01:05\n012,-99.0,,NA,r,\n"
    study.write("person_id,ability,cefr,group,retest_id,date\n" + people, "people.csv")
    assert_reads_back(study.read(empty_passage="wrong"))


def test_line_ends_inside_an_answer(sample):
    assert_reads_back(sample("clean").replace("oad", '"a\rb\r\nc"').read())


def test_marks_alone(sample):
    assert_reads_back(
        sample("clean").write("person_id,passage_id,gap,correct\n1,choir,2,1\n").read()
    )


def test_marks_that_differ_from_the_key_survive(tmp_path):
    write_study(replace(CLEAN, answers=CLEAN.answers.assign(correct=True)), tmp_path)
    assert read_study(tmp_path).answers["correct"].all()


def test_the_2019_study(public_data):
    assert_reads_back(load_study("public"))


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text("ab1é =+-@'\",;\t\n<", max_size=5), min_size=8, max_size=8))
@example(["=1+1", "'=x", "''-", "+1", "<b>", '"', "\t", "a\nb"])
def test_any_answer(typed):
    answers = CLEAN.answers.copy()
    answers.loc[46:, "answer"] = typed
    answers["correct"] = mark_answers(answers, CLEAN.passages)
    assert_reads_back(replace(CLEAN, answers=answers))


def test_a_study_is_never_overwritten(sample):
    study = sample("wide")
    with pytest.raises(InputError, match="already has"):
        write_study(CLEAN, study.folder)
    assert "Einstufung" in study.text()
