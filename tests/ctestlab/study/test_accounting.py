import warnings

import pytest

from ctestlab.study import StudyWarning

TOOLS = ["clean", "wide", "moodle", "qualtrics", "limesurvey", "h5p", "dkpro"]


def left_out(study):
    return study.left_out[["person_id", "row", "reason"]].to_numpy().tolist()


def test_every_row_of_an_export_is_accounted_for(sitting):
    cell = sitting.cell("garden")
    rows = [["1", "Finished", cell], ["2", "In progress", "-"], ["1", "Finished", cell]]
    sitting.write([["ID number", "State", "Response 1"], *rows, ["3", "Finished", "-"]])
    sitting.write([["person_id"], ["1"], ["2"], ["4"]], "people.csv")
    with pytest.warns(StudyWarning) as issued:
        study = sitting.read(empty_passage="not-given")
    assert list(study.people.index) == ["1"]
    assert left_out(study) == [
        ["2", 3, "unfinished"],
        ["1", 4, "a later attempt"],
        ["3", 5, "no answers"],
        ["4", 4, "the id has no answers"],
    ]
    assert tuple(str(warning.message) for warning in issued) == study.warnings
    assert all(f"('{id_}')" in note for id_, note in zip("2134", study.warnings, strict=True))
    assert set(study.warnings) < set(study.notes)


def test_a_preview_is_accounted_for(sample):
    assert left_out(sample("qualtrics").read()) == [["row-4", 4, "a preview, test or spam"]]


def test_a_row_without_answers_is_named_with_the_option(sitting):
    study = sitting.wide([[10] * 5, [0] * 5]).read()
    assert left_out(study) == [["s1", 3, "no answers"]]
    assert "--empty-passage wrong" in study.warnings[0]
    assert sitting.totals("s1", empty_passage="wrong") == (0, 50)


@pytest.mark.parametrize("options", [{"ignore": ("choir",)}, {"empty_passage": "not-given"}])
def test_people_whom_an_option_leaves_without_answers(sample, options):
    study = sample("clean").append("200,choir,1,\n").read(**options)
    assert left_out(study) == [["200", 56, "no answers"]]


def test_those_left_out_are_not_named_by_their_address(sitting):
    cell = sitting.cell("garden")
    rows = [["a@example.org", "Overdue", "-"], ["a@example.org", "Finished", cell]]
    sitting.write([["Email", "State", "Response 1"], *rows, ["Mira", "Overdue", "-"]])
    assert sitting.read().left_out["person_id"].tolist() == ["row-3", "row-4"]


@pytest.mark.parametrize("tool", ["clean", "wide", "moodle", "qualtrics"])
def test_a_second_table_of_answers_is_a_stop_but_a_copy_or_our_own_scores_are_not(sample, tool):
    study = sample("clean").write("Name,Term 1,Term 2\nMira,12,14\n", "grades.csv")
    study.write(study.scores(), "scores.csv").write(study.text(), "copy.csv")
    assert study.scores() == study.expected
    study.write(sample(tool).text().replace("007", "008"), "class b.csv")
    assert "class b.csv: it holds answers too" in study.faults()
    assert "008,market,6,6" in study.scores(answers_file=study.folder / "class b.csv")


def test_a_clean_study_gives_no_warning(sample):
    with warnings.catch_warnings(action="error"):
        assert sample("clean").read().left_out.empty


@pytest.mark.parametrize("tool", TOOLS)
def test_a_gap_can_be_dropped_in_every_layout(sample, tool):
    study = sample(tool)
    whole, rest = study.read(), study.read(drop_gaps=(("market", 3),))
    others = whole.answers.query("passage_id != 'market' or gap != 3").reset_index(drop=True)
    assert rest.answers.equals(others)
    assert (len(whole.answers) - len(others), rest.passages) == (5, whole.passages)


@pytest.mark.parametrize(("gap", "fault"), [(("market", 7), "1 to 6"), (("mart", 1), "'market'")])
def test_a_gap_to_drop_must_exist(sample, gap, fault):
    assert fault in sample("clean").faults(drop_gaps=(gap,))


@pytest.mark.parametrize(
    ("tool", "column", "value"),
    [
        ("wide", "Name", "Alderwick, Mira"),
        ("moodle", "email address", "mira.alderwick@example.org"),
    ],
)
def test_a_column_of_the_answers_is_kept_on_request_only(sample, tool, column, value):
    assert column not in sample(tool).read().people
    study = sample(tool).read(keep=(column,))
    assert study.people.loc["007", column] == value
    assert not any(
        repr(column.capitalize()) in note for note in study.notes if "not copied" in note
    )
    assert study.annotated(study.scores()).iloc[0].tolist()[:3] == ["007", value, "market"]


def test_columns_of_the_people_table_are_kept(sample):
    people = "person_id,course,level,ability\n7,01 B,b1,3\n012,,A2,4\n"
    study = sample("clean").write(people, "people.csv").append("007,market,1,x\n")
    read = study.read(keep=("course", "cefr", "ability"), attempt="all")
    assert read.people["course"].to_dict() == {
        **dict.fromkeys(["012", "103", "104", "105"], ""),
        **dict.fromkeys(["007", "007#2"], "01 B"),
    }
    table = read.annotated(read.scores().assign(ability=0.5))
    assert table.iloc[0][["cefr", "given_ability", "ability"]].tolist() == ["B1", 3, 0.5]


def test_a_column_beside_long_answers_is_kept(sample):
    study = sample("clean").write("id,group,room,passage,gap,answer\n1,am,R2,market,1,nal\n")
    people = study.read(keep=("room", "group")).people
    assert people.loc["1", ["room", "group"]].tolist() == ["R2", "am"]


@pytest.mark.parametrize("column", ["class", "group"])
def test_a_missing_column_is_a_fault_that_lists_the_others(sample, column):
    faults = sample("wide").write("person_id,course\n007,x\n", "people.csv").faults(keep=(column,))
    assert "people.csv has 'person_id' and 'course'; answers.csv has 'ID', 'Name'" in faults
