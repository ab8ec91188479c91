from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ctestlab.errors import InputError
from ctestlab.study import read_study

ALL, TWO = [10] * 5, [10, 10, 0, 0, 0]
FIVE = [f"Response {number}" for number in range(1, 6)]


def responses(sitting, rights):
    pairs = zip(sitting.ids, rights, strict=True)
    return [sitting.cell(id_, right) if right else "-" for id_, right in pairs]


@pytest.mark.parametrize("others", [2, 29])
def test_in_one_fixed_form_an_empty_passage_is_wrong(sitting, others):
    study = sitting.wide([TWO, *[ALL] * others]).read()
    assert sitting.totals("s0") == (20, 50)
    assert study.cautions == {"s0": "3 empty passages counted as wrong"}
    assert "('s0'). If they were not given" in study.warnings[0]
    assert sitting.totals("s0", empty_passage="not-given") == (20, 20)


@pytest.mark.parametrize(
    ("rows", "doubtful"),
    [
        ([TWO], ["s0"]),
        ([TWO, ALL], ["s0"]),
        ([TWO] * 3 + [ALL] * 9, ["s0", "s1", "s2"]),
    ],
    ids=["alone", "no-majority", "perhaps-a-short-form"],
)
def test_where_it_cannot_be_told_the_people_and_the_option_are_named(sitting, rows, doubtful):
    study = sitting.wide(rows).read()
    assert sitting.totals("s0") == (20, 20)
    assert list(study.cautions) == doubtful
    assert all(word in study.warnings[0] for word in (*doubtful, "--empty-passage wrong"))
    marked = study.annotated(study.scores()).query("caution != ''")
    assert marked["person_id"].unique().tolist() == doubtful
    assert sitting.totals("s0", empty_passage="wrong") == (20, 50)
    assert not sitting.read(empty_passage="not-given").cautions


def test_booklets_raise_no_doubt(sitting):
    study = sitting.wide([[10, 10, 10, 0, 0], [0, 0, 10, 10, 10]] * 5).read()
    assert (sitting.totals("s0"), study.warnings) == ((30, 30), ())
    assert "caution" not in study.annotated(study.scores())


BOOKLETS = [[10, 10, 10, 0, 0], [0, 0, 10, 10, 10]] * 5


def test_an_empty_passage_of_ones_own_booklet_is_wrong(sitting):
    study = sitting.wide([TWO, *BOOKLETS]).read()
    assert (sitting.totals("s0"), sitting.totals("s1")) == ((20, 30), (30, 30))
    assert study.cautions == {"s0": "1 empty passage counted as wrong"}
    assert sitting.totals("s0", empty_passage="not-given") == (20, 20)


def test_a_passage_of_both_booklets_does_not_show_which_was_set(sitting):
    study = sitting.wide([[0, 0, 10, 0, 0], *BOOKLETS]).read()
    assert (sitting.totals("s0"), list(study.cautions)) == ((10, 10), ["s0"])
    assert "a wrong answer in each passage" in study.warnings[0]
    assert "--empty-passage wrong" not in study.warnings[0]


def test_a_group_within_a_booklet_may_have_had_a_shorter_one(sitting):
    sitting.wide([TWO] * 3 + BOOKLETS)
    assert sitting.totals("s0") == (20, 20)


def test_na_says_that_a_passage_was_not_given(sitting):
    file = sitting.wide([TWO, *[ALL] * 20]).folder / "answers.csv"
    file.write_text(file.read_text().replace("," * 30, ",NA" * 30))
    assert (sitting.totals("s0"), sitting.read().cautions) == ((20, 20), {})


@pytest.mark.parametrize("rows", [[TWO], [TWO, ALL], [TWO] * 15 + [ALL] * 5])
def test_a_finished_moodle_attempt_had_every_question(sitting, rows):
    sitting.moodle(FIVE, [responses(sitting, row) for row in rows])
    assert sitting.scores("s0") == dict(zip(sitting.ids, TWO, strict=True))
    assert not sitting.read().cautions
    assert sitting.totals("s0", empty_passage="not-given") == (20, 20)


def test_a_finished_attempt_without_any_response_scores_nothing(sitting):
    sitting.moodle(FIVE, [responses(sitting, row) for row in ([0] * 5, ALL)])
    assert sitting.totals("s0") == (0, 50)


def test_a_row_that_is_no_attempt_is_not_scored(sitting):
    sitting.moodle(FIVE, [responses(sitting, row) for row in ([0] * 5, ALL)], state="-")
    assert list(sitting.read().people.index) == ["s1"]


def test_a_gap_that_nobody_filled_in_is_pointed_out(sitting):
    assert (
        "nobody filled in ferry:10," in sitting.wide([[10, 9, 10, 10, 10]] * 5).read().warnings[0]
    )
    assert "nobody" not in "".join(sitting.read(drop_gaps=(("ferry", 10),)).warnings)


def test_a_gap_that_a_whole_class_left_blank_against_its_habit_stops_the_reading(sitting):
    sitting.wide([[10, 9, 10, 10, 10]] * 30)
    file = sitting.folder / "answers.csv"
    head, *rows = file.read_text().splitlines()
    file.write_text("\n".join([head, *(row + "x" for row in rows)]))  # errors are typed here
    with pytest.raises(InputError, match=r"nobody filled in ferry:10.*--drop-gap"):
        sitting.read()
    assert sitting.totals("s0", drop_gaps=(("ferry", 10),)) == (48, 49)


def test_an_unfinished_attempt_that_is_kept_leaves_it_open(sitting):
    sitting.moodle(FIVE, [responses(sitting, row) for row in (TWO, ALL)], state="In progress")
    assert sitting.read(keep_unfinished=True).cautions == {"s0": "3 empty passages not counted"}


@pytest.mark.parametrize("tool", ["wide", "moodle", "qualtrics"])
def test_one_empty_passage_among_few_people_decides_nothing(sample, tool):
    assert sample(tool).read().cautions == {"105": "1 empty passage not counted"}


def test_one_empty_passage_among_many_people_is_wrong(sitting):
    rows = [[10, 10, 10, 10, 0], *[ALL] * 9]
    assert sitting.wide(rows).totals("s0") == (40, 50)
    assert sitting.moodle(FIVE, [responses(sitting, row) for row in rows]).totals("s0") == (40, 50)


def unreached(study):
    return study.answers[study.not_reached()].groupby("person_id").size().to_dict()


def test_24_of_62_stopped_early():
    study = read_study(Path(__file__).with_name("faults") / "ran_out_of_time")
    assert list(unreached(study)) == [f"p{number:02}" for number in range(24)]
    blank = (study.answers["answer"] == "") & (study.answers["person_id"] != "blank")
    np.testing.assert_array_equal(study.not_reached(), blank)
    assert "24 of 62 people stopped early" in study.warnings[0]
    assert "the score is 0, for 'blank'" in study.warnings[1]


@pytest.mark.parametrize(
    ("stopping", "warned"),
    [([[9, 9, 9, 9, 8]] * 2, False), ([[9, 9, 9, 9, 8]] * 12, True), ([[9, 9, 9, 9, 2]], True)],
    ids=["chance", "many-short-runs", "one-long-run"],
)
def test_stops_that_chance_explains_are_none(sitting, stopping, warned):
    study = sitting.wide(stopping + [ALL] * 60).read()
    assert any("stopped early" in warning for warning in study.warnings) == warned
    assert study.not_reached().any() == warned


@pytest.mark.parametrize(
    ("rights", "gaps"),
    [
        ([10, 4, 0, 0, 0], 36),
        ([10, 10, 10, 10, 8], 2),
        ([10, 10, 10, 10, 9], 0),
        ([10, 10, 0, 10, 10], 0),
        ([5, 5, 5, 5, 7], 0),
        ([5, 5, 5, 5, 4], 0),
        ([9, 9, 9, 2, 0], 18),
        ([0, 0, 0, 0, 0], 0),
    ],
    ids=["runs-on", "two", "lone", "skipped", "habit", "hard-end", "beyond-habit", "never-began"],
)
def test_which_blanks_were_not_reached(sitting, rights, gaps):
    assert sitting.wide([rights, ALL]).read(empty_passage="wrong").not_reached().sum() == gaps


def test_each_person_has_their_own_order(sitting):
    first, second = sitting.cell("garden"), sitting.cell("ferry")
    rows = [[first, sitting.cell("ferry", 5)], [second, sitting.cell("garden", 6)]]
    assert unreached(sitting.moodle(FIVE[:2], rows).read()) == {"s0": 5, "s1": 4}


def test_sorted_rows_fall_back_on_the_order_of_the_passages(sitting):
    study = sitting.wide([[10, 10, 10, 10, 3]]).read()
    by_id = study.answers.sort_values(["passage_id", "gap"], ascending=[True, False])
    assert unreached(replace(study, answers=by_id)) == {"s0": 7}


def test_marks_do_not_show_who_stopped(sitting):
    study = sitting.wide([[10, 10, 10, 10, 3]]).read()
    assert not replace(study, answers=study.answers.assign(answer=np.nan)).not_reached().any()
