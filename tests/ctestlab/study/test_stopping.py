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
