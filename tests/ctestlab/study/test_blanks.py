import pandas as pd
import pytest

from ctestlab.study import read_study

ALL, TWO = [10] * 5, [10, 10, 0, 0, 0]
BOOKLETS = [[10, 10, 10, 0, 0], [0, 0, 10, 10, 10]]
FIVE = [f"Response {number}" for number in range(1, 6)]


def as_wide(sitting, rows):
    return sitting.wide(rows)


def as_moodle(sitting, rows, state="Finished"):
    pairs = (zip(sitting.ids, row, strict=True) for row in rows)
    cells = [[sitting.cell(id_, right) if right else "-" for id_, right in row] for row in pairs]
    return sitting.moodle(FIVE, cells, state)


def coded(sitting, rows, code):
    file = sitting.wide(rows).folder / "answers.csv"
    pd.read_csv(file).fillna(code).to_csv(file, index=False)
    return sitting


@pytest.mark.parametrize("save", [as_wide, as_moodle])
@pytest.mark.parametrize(("alike", "complete"), [(1, 0), (1, 1), (1, 29), (3, 9), (25, 5)])
def test_empty_passages_are_never_decided_by_classmates(sitting, save, alike, complete):
    save(sitting, [TWO] * alike + [ALL] * complete)
    assert all(word in sitting.faults() for word in ("'s0'", "--empty-passage wrong", "not-given"))
    assert sitting.totals("s0", empty_passage="wrong") == (20, 50)
    assert sitting.totals("s0", empty_passage="not-given") == (20, 20)


@pytest.mark.parametrize("takers", [1, 5])
def test_booklets_raise_no_doubt(sitting, takers):
    study = sitting.wide(BOOKLETS * takers).read()
    assert (sitting.totals("s0"), study.warnings) == ((30, 30), ())


@pytest.mark.parametrize(("sheet", "totals"), [(TWO, (20, 30)), ([0, 0, 10, 0, 0], (10, 10))])
def test_the_rest_of_ones_own_booklet_can_count_as_wrong(sitting, sheet, totals):
    assert "1 person ('s0')" in sitting.wide([sheet, *BOOKLETS * 5]).faults()
    assert sitting.totals("s0", empty_passage="booklet") == totals
    assert sitting.totals("s1", empty_passage="booklet") == (30, 30)


@pytest.mark.parametrize("tool", ["wide", "moodle", "qualtrics"])
def test_one_empty_passage_among_few_people_was_not_given(sample, tool):
    assert sample(tool).read().cautions == {"105": "1 empty passage not counted"}


def test_na_says_that_a_passage_was_not_given(sitting):
    assert coded(sitting, [TWO, *[ALL] * 20], "NA").totals("s0") == (20, 20)


def test_only_a_finished_attempt_without_any_response_scores_nothing(sitting):
    assert as_moodle(sitting, [[0] * 5, ALL]).totals("s0") == (0, 50)
    assert list(as_moodle(sitting, [[0] * 5, ALL], "-").read().people.index) == ["s1"]


@pytest.mark.parametrize("code", ["-99", "-9", "999", "99.0", "9", "-", "NA", "."])
def test_a_row_of_missing_codes_is_somebody_absent(sitting, code):
    study = coded(sitting, [[0] * 5, [9] * 5, ALL], code).read()
    assert study.left_out[["person_id", "reason"]].values.tolist() == [["s0", "no answers"]]
    assert sitting.totals("s1") == (45, 50)


@pytest.mark.parametrize("code", ["-99", "-"])
def test_a_passage_of_codes_is_a_stop(sitting, code):
    assert "only a code" in coded(sitting, [TWO, ALL], code).faults()
    assert sitting.totals("s0", blank_code=code) == (20, 50)
    assert sitting.totals("s0", empty_passage="not-given") == (20, 20)


@pytest.mark.parametrize("column", ["answer", "correct"])
@pytest.mark.parametrize("code", [-99, 999, "NA"])
def test_absent_people_in_a_long_table(sitting, column, code):
    study = sitting.wide([ALL, [7] * 5]).read()
    rows = study.answers.astype({"correct": int})[["person_id", "passage_id", "gap", column]]
    rows[column] = rows[column].astype(object).mask(rows["person_id"] == "s0", code)
    scores = read_study(rows, study.passages).scores()
    assert (set(scores["person_id"]), set(scores["correct"])) == ({"s1"}, {7})


def test_a_code_among_marks_is_a_stop(sitting):
    rows = [["a", 1, 0, 1], ["b", 1, -99, 1], ["c", -99, -99, -99]]
    sitting.write([["person_id", "ferry_1", "ferry_2", "ferry_3"], *rows])
    assert "row 3, column C ('ferry_2'): '-99' is not a mark" in sitting.faults()
    assert sitting.totals("b", blank_code="-99") == (2, 3)


def test_a_row_of_blank_codes_in_qualtrics_is_not_scored(sample):
    study = sample("qualtrics").replace("nal,n,oom,many,na,t,,,,,,", ",".join(["-99"] * 12))
    assert "105" not in study.scores()
