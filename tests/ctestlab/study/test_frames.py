import numpy as np
import pandas as pd
import pytest

from ctestlab.errors import InputError
from ctestlab.study import read_passages, read_study, write_study

PASSAGES = pd.DataFrame(
    {"passage_id": ["t1", "t2"], "text": ["An o[ld] ma[n] sa[t].", "We we[re] he[re]."]}
)
MARKS = pd.DataFrame(
    {
        "person_id": np.repeat([1, 2], 5),
        "passage_id": ["t1", "t1", "t1", "t2", "t2"] * 2,
        "gap": [1, 2, 3, 1, 2] * 2,
        "correct": [1, 1, 0, 1, 1, 0, 0, 1, 0, 1],
    }
)
SCORES = [["1", "t1", 2, 3], ["1", "t2", 2, 2], ["2", "t1", 1, 3], ["2", "t2", 1, 2]]
TOTALS = pd.DataFrame(SCORES, columns=["person_id", "passage_id", "score", "gaps"])


def scores(*parts, **options):
    return read_study(*parts, **options).scores().to_numpy().tolist()


def test_frames_give_what_their_files_give(sample):
    folder = sample("clean").folder
    answers, passages = (
        pd.read_csv(folder / name, dtype=str, keep_default_na=False, na_values="")
        for name in ("answers.csv", "passages.csv")
    )
    people = pd.DataFrame({"person_id": [7, 12], "ability": [1.234, np.nan]})
    study, files = read_study(answers, passages, people), read_study(folder)
    pd.testing.assert_frame_equal(study.answers, files.answers)
    assert (study.passages, study.people.loc["007", "ability"]) == (files.passages, 1.234)
    assert repr(study) == "<Study 'study': 5 people, 2 passages, 54 answers>"
    assert scores(folder / "answers.csv", passages) == scores(folder)


@pytest.mark.parametrize(
    "dtype", [int, bool, float, "float32", "boolean", "Int8", "category", object]
)
def test_marks_need_no_passages(dtype):
    study = read_study(MARKS.astype({"correct": dtype, "person_id": float, "gap": "category"}))
    assert study.scores().to_numpy().tolist() == SCORES
    assert (study.passages, list(study.passage_info.index)) == ({}, ["t1", "t2"])


def test_a_missing_mark_was_not_given():
    marks = MARKS.astype({"correct": "boolean"})
    marks.loc[0, "correct"] = pd.NA
    assert scores(marks)[0] == ["1", "t1", 1, 2]


@pytest.mark.parametrize("passages", [None, PASSAGES])
def test_wide_marks(passages):
    wide = MARKS.pivot(index="person_id", columns=["passage_id", "gap"])
    flat = wide.set_axis([f"{id_}_{gap}" for _, id_, gap in wide], axis="columns")
    by_passage = MARKS.pivot(index=["person_id", "passage_id"], columns="gap")["correct"]
    for table in (wide, wide.reset_index(col_level=1), flat, flat.rename_axis(None), by_passage):
        assert scores(table, passages) == SCORES


def test_totals_long_and_wide():
    wide = TOTALS.pivot(index="person_id", columns="passage_id", values="score")
    for study in (read_study(TOTALS), read_study(wide, PASSAGES)):
        pd.testing.assert_frame_equal(study.totals, TOTALS)
        assert study.answers.empty
    wide.loc["2", "t2"] = -99
    assert scores(wide, PASSAGES) == SCORES[:3]


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        (
            TOTALS.assign(score=[2, 3, 1, 1]),
            "row 1, column C \\('score'\\): '3' is not a score on 2",
        ),
        (TOTALS.assign(gaps=[3, 2, 4, 2]), "'t1' has 3 and 4 gaps"),
        (TOTALS.drop(columns="gaps"), "no column gaps"),
        (pd.concat([TOTALS, TOTALS[:1]]), "duplicate scores of '1'"),
        (MARKS.assign(correct=2), "'2' is not a mark"),
        (MARKS.drop(columns="correct").assign(answer="ld"), "typed answers need their key"),
        (MARKS[:0], "nothing below the headings"),
        ([1, 2], "a path or a DataFrame, not list"),
    ],
)
def test_faults(table, fault):
    with pytest.raises(InputError, match=fault):
        read_study(table)


@pytest.mark.parametrize("table", [MARKS, TOTALS])
def test_a_study_without_texts_is_written_and_read_again(table, tmp_path):
    write_study(read_study(table), tmp_path)
    assert scores(tmp_path) == SCORES


def test_passages_come_in_any_form():
    texts, parsed = list(PASSAGES["text"]), read_passages(PASSAGES)
    assert [len(passage.gaps) for passage in parsed.values()] == [3, 2]
    assert read_passages(texts) == {"1": parsed["t1"], "2": parsed["t2"]}
    assert read_passages(texts[0]) == {"1": parsed["t1"]}
    for form in (parsed, {"t1": texts[0], "t2": parsed["t2"]}, read_study(MARKS, PASSAGES)):
        assert read_passages(form) == parsed
    with pytest.raises(InputError, match="cannot be read"):
        read_passages("my new passages.csv")


def test_options_by_name():
    table = MARKS.rename(columns={"person_id": "who"}).assign(room="a")
    assert list(read_study(table, columns={"person_id": "who"}, keep="room").people["room"]) == [
        "a",
        "a",
    ]
    with pytest.raises(InputError, match="Choose from first, last, all"):
        read_study(MARKS, attempt="best")
