import pandas as pd
import pytest

from ctestlab.errors import InputError
from ctestlab.study import read_passages, read_study
from ctestlab.study.model import mark_answers
from features.passages import parse_passage

TOOLS = ["clean", "wide", "moodle", "qualtrics", "limesurvey", "h5p", "dkpro"]


@pytest.mark.parametrize("tool", TOOLS)
def test_every_export_gives_the_expected_scores_and_passages(sample, tool):
    study = sample(tool)
    assert study.scores() == study.expected
    assert study.read().passages == read_passages(sample("clean").folder)


def test_cells_stay_as_typed(sample):
    answers = sample("clean").read().answers
    assert {"NA", "null", "nan", " der ", "", "ny, inly"} <= set(answers["answer"])
    assert answers.dtypes.astype(str).tolist() == ["str", "str", "int64", "str", "bool"]


def test_all_faults_are_listed_at_once(sample):
    study = sample("clean")
    study.append("extra,A bro[ken text\nmarket,Once mo[re]\n", "passages.csv")
    study.append("007,chior,1,x\n007,market,7,x\n007,market,one,x\n012,market,1,x\n,choir,1,x\n")
    study.write("person_id,cefr,ability\n007,B3,1\n012,B1,high\n012,B1,2\n", "people.csv")
    study.write("rater_id,passage_id,gap,class\nt,market,1,5\nt,choir,9,2\n", "ratings.csv")
    faults = study.faults().splitlines()
    expected = [
        "passages.csv, row 4: in passage 'extra', a bracket has no partner",
        "passages.csv, row 5: duplicate passage id 'market', as in passages.csv, row 2",
        "answers.csv, row 56, column B ('passage_id'): unknown passage 'chior'. It may be 'choir'",
        "answers.csv, row 57, column C ('gap'): passage 'market' has no gap 7",
        "answers.csv, row 58, column C ('gap'): 'one' is not a gap's number",
        "answers.csv, rows 14 and 59: duplicate entries of '012' for passage 'market', gap 1",
        "answers.csv, row 60, column A ('person_id'): the id is empty",
        "people.csv, row 2, column B ('cefr'): unknown level 'B3'",
        "people.csv, row 3, column C ('ability'): 'high' is not a number",
        "people.csv, rows 3 and 4, column A ('person_id'): duplicate id '012'",
        "ratings.csv, row 2, column D ('class'): '5' is not a class",
        "ratings.csv, row 3, column C ('gap'): passage 'choir' has no gap 9",
    ]
    assert [start for start in expected if not any(f.startswith(start) for f in faults)] == []
    assert len(faults) == len(expected)


def test_a_broken_passage_does_not_make_its_answers_unknown(sample):
    faults = sample("clean").replace("fi[nal]", "fi[nal", "passages.csv").faults()
    assert len(faults.splitlines()) == 1


def test_a_fault_in_every_row_is_summarised(sample):
    rows = "".join(f"007,p{number},1,x\n" for number in range(500))
    faults = sample("clean").append(rows).faults().splitlines()
    assert len(faults) == 51
    assert "442 more" in faults[-1]


def test_marks_may_stand_in_for_answers(sample):
    study = sample("clean")
    answers = study.read().answers
    study.write(answers.drop(columns="answer").astype({"correct": int}).to_csv(index=False))
    assert study.scores() == study.expected
    assert study.read().answers["answer"].isna().all()
    faults = study.replace("007,market,2,1", "007,market,2,2").faults()
    assert "row 3, column D ('correct'): '2' is not a mark" in faults


def test_marks_that_differ_from_the_key_are_a_stop(sample):
    study = sample("clean")
    study.write(study.read().answers.assign(correct=1).to_csv(index=False))
    assert "own marks differ from the key" in study.faults()
    assert study.scores(cells="answers") == study.expected
    assert study.read(cells="marks").answers["correct"].all()


@pytest.mark.parametrize(("attempt", "right"), [("first", 6), ("last", 5)])
def test_repeated_rows_can_be_settled(sample, attempt, right):
    study = sample("clean").append("007,market,1,x\n")
    assert f"007,market,{right},6" in study.scores(attempt=attempt)


def test_repeated_rows_can_be_sittings(sample):
    people = sample("clean").append("007,market,1,x\n").read(attempt="all").people
    assert people["retest_id"][lambda ids: ids != ""].to_dict() == {"007": "007", "007#2": "007"}


def test_options_name_columns_and_passages(sample):
    study = sample("clean").replace("person_id,", "who,").replace(",choir,", ",singing,")
    study.append("007,practice,1,x\n")
    options = {"matches": (("singing", "choir"),), "ignore": ("practice",)}
    assert study.scores(columns=(("person_id", "who"),), **options) == study.expected
    assert "no table has the heading 'whom'" in study.faults(columns=(("person_id", "whom"),))


def test_ratings_are_read_with_the_names_that_the_answers_use(sample):
    study = sample("h5p").write(
        "rater,passage,gap,class\nt1,choir,2,4\nt1,choir,3,\n", "ratings.csv"
    )
    expected = {"rater_id": ["t1"], "passage_id": ["choir"], "gap": [2], "class": [4]}
    pd.testing.assert_frame_equal(study.read().ratings, pd.DataFrame(expected))


def test_known_passages_serve_a_study_without_its_own(sample):
    study = sample("clean")
    known = read_passages(study.folder)
    (study.folder / "passages.csv").unlink()
    assert "no passages were found" in study.faults()
    assert read_study(study.folder, passages=known).answers["correct"].sum() == 33


@pytest.mark.parametrize("tool", ["clean", "limesurvey", "moodle"])
def test_known_passages_complete_those_of_a_study(sample, tool):
    study = sample(tool)
    known = read_passages(study.folder)
    next(study.folder.glob("passages.*")).unlink()
    new = pd.DataFrame({"passage_id": ["choir"], "text": [known.pop("choir").marked()]})
    new.to_csv(study.folder / "passages.csv", index=False)
    known["other"] = parse_passage("Nobody here took th[is] one.")
    read = read_study(study.folder, passages=known)
    assert (list(read.passages), read.answers["correct"].sum()) == (["market", "choir"], 33)
    assert any("lacks 'market', so the calibration's" in warning for warning in read.warnings)


def test_downloads_may_keep_their_names(sample):
    study = sample("moodle")
    (study.folder / "answers.csv").rename(study.folder / "quiz-responses.csv")
    (study.folder / "passages.xml").rename(study.folder / "questions-top.xml")
    assert study.scores() == study.expected


def test_two_candidates_for_one_part_are_refused_until_one_is_named(sample):
    study = sample("clean")
    study.write(study.text(), "answers.tsv")
    assert "each could be the answers" in study.faults()
    assert study.scores(answers_file=study.folder / "answers.tsv") == study.expected


def test_a_missing_study_is_a_fault(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        read_study(tmp_path / "nowhere")


def test_an_answer_with_a_full_stop_is_wrong_but_pointed_out(sample):
    study = sample("clean").replace("007,market,1,nal", "007,market,1,nal.")
    assert study.scores() == study.expected.replace("007,market,6", "007,market,5")
    assert "row 2: 1 answer such as 'nal.' would be right" in study.notes()


def test_marking_a_table_agrees_with_marking_each_answer(sample):
    study = sample("clean").read()
    places = study.answers[["passage_id", "gap"]].drop_duplicates()
    answers = places.merge(study.answers["answer"].drop_duplicates(), how="cross")
    expected = [study.passages[id_].gaps[gap - 1].accepts(a) for id_, gap, a in answers.values]
    assert mark_answers(answers, study.passages).tolist() == expected
    assert 12 < sum(expected) < len(expected) / 4
