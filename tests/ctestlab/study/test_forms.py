import csv
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from ctestlab.study import read_study

FAULTS = Path(__file__).with_name("faults")
CASES = sorted(file.parent.name for file in FAULTS.glob("*/expected-scores.csv"))
GAPS = [(id_, gap) for id_ in ("ferry", "choir") for gap in range(1, 11)]
SCORES = [["ferry", 9, 10], ["choir", 8, 10], ["ferry", 6, 10], ["choir", 7, 10]]


def assert_right(folder, case):
    scores = read_study(folder).scores().to_csv(index=False, lineterminator="\n")
    assert scores == (FAULTS / case / "expected-scores.csv").read_text("utf-8")


@pytest.mark.parametrize("case", CASES)
def test_exports(case):
    assert_right(FAULTS / case / "study", case)


@pytest.mark.parametrize(
    ("case", "changes"),
    [
        ("google_forms", {"Timestamp": "Zeitstempel", "Email Address": "E-Mail-Adresse"}),
        ("google_forms", {"Timestamp": "Horodateur", "3/18/2025 ": "18/03/2025 "}),
        ("google_forms", {"Email Address": "Username", "3/18/2025 ": "2025/03/18 "}),
        ("microsoft_forms", {"Points -": "Punkte –", "Student ID": "Matrikelnummer"}),
        ("microsoft_forms", {"Start time": "Heure de début", "Student ID": "Numéro d’étudiant"}),
        ("microsoft_forms", {"tram ": "Text A Lücke ", "pond ": "Text B Lücke "}),
        ("sosci", {"Text See": "Lake", '"Zeitpunkt zu dem': '"Time at which', ";": "\t"}),
        ("sosci", {"CT0": "A10", ";;;;;;;74": ";-9;-9;-9;-9;-9;-9;74"}),
        ("sosci", {";1;0;2;2": ";T;F;2;2", ";0;0;1;1": ";F;F;1;1"}),
        ("dash_answers", {",-": ",."}),
        ("limesurvey_code_and_text", {". ": "._", "Access code": "Access_code"}),
        ("qualtrics_legacy", {"snow_": "Q3_", "bees_": "Q1_", "ResponseID": "Antwort-ID"}),
        ("qualtrics_spam", {"Survey Preview Spam": "9", "Imported Spam": "12"}),
        ("qualtrics_spam", {"Imported Spam": "Importierter Spam", "kite_": "Q1", "tram_": "Q2"}),
        ("limesurvey_code_and_text", {". ": " - ", "Access code": "Zugangscode", ",": ";"}),
        ("limesurvey_code_and_text", {"tram[": "G01Q01_", "kite[": "G02Q02_", "]. C": ". C"}),
        ("limesurvey_subquestions", {"Q1_": "418265X3X17", "Q2_": "418265X4X18"}),
        ("limesurvey_full_answers", {"abroad": "q[SQ001]", "N/A": "", "bees": "A", "snow": "B"}),
        (
            "limesurvey_vv",
            {"Response ID": "Antwort ID", "Complete the words. (": "Text [", "...)": "]"},
        ),
        ("jspsych", {"subject_id": "participant", '"passage_id"': '"condition"'}),
        ("jspsych", {'"snow"': '"Snow"', "subject_id": "PROLIFIC_PID"}),
    ],
)
def test_other_languages_and_settings(tmp_path, case, changes):
    folder = shutil.copytree(FAULTS / case / "study", tmp_path / "study")
    (file,) = (file for file in folder.iterdir() if file.stem != "passages")
    text = file.read_text("utf-8")
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    file.unlink()
    file.with_stem("download").write_text(text, "utf-8")
    assert_right(folder, case)


def test_trials_as_csv(tmp_path):
    trials = pd.read_json(FAULTS / "jspsych" / "study" / "answers.json")
    trials.assign(response=trials["response"].map(json.dumps)).to_csv(
        tmp_path / "data.csv", index=False, quoting=csv.QUOTE_ALL
    )
    shutil.copy(FAULTS / "jspsych" / "study" / "passages.csv", tmp_path)
    assert_right(tmp_path, "jspsych")


def form(sitting, headings, about=(("Matrikelnummer", "1", "2"),), between=0):
    typed = [
        sitting.key("ferry", 9, "x") + sitting.key("choir", 8, "x"),
        sitting.key("ferry", 6, "x") + sitting.key("choir", 7),
    ]
    columns = [("Zeitstempel", "18.03.2025 10:14:11", "18.03.2025 10:15:02"), *about]
    for heading, *cells in zip(headings, *typed, strict=True):
        extra = [(f"{heading} [Punktzahl]", "1 / 1", "0 / 1"), (f"{heading} [Feedback]", "", "")]
        columns += [(heading, *cells), *extra[:between]]
    return sitting.write(zip(*columns, strict=True))


@pytest.mark.parametrize("between", [0, 2])
@pytest.mark.parametrize(
    "headings",
    [
        [f"Question {number}" for number in range(1, 21)],
        [f"{number}. zo____" for number in range(1, 21)],
        [f"Complete zo{'_' * gap} in the {id_} text" for id_, gap in GAPS],
        [f"Complete the words. [zo{'.' * gap}]" for _, gap in GAPS],
        ["Word"] * 20,
    ],
    ids=lambda headings: headings[0],
)
def test_columns_are_found_by_their_answers_whatever_their_headings(sitting, headings, between):
    scores = form(sitting, headings, between=between).read().scores()
    assert scores.values.tolist() == [[id_, *row] for id_, row in zip("1122", SCORES, strict=True)]


@pytest.mark.parametrize(
    ("about", "ids"),
    [
        ([("Course code", "B1", "B1"), ("Your candidate no. or code", "7", "8")], ["7", "8"]),
        ([("Email", "anonymous", "anonymous"), ("Phone number", "1", "2")], ["row-2", "row-3"]),
        ([("ID", "1", "2"), ("Email", "a@example.org", "A@example.org")], ["1"]),
    ],
)
def test_who_filled_in_a_form(sitting, about, ids):
    study = form(sitting, [f"{id_} {gap}" for id_, gap in GAPS], about).read()
    assert list(study.people.index) == ids


def test_one_name_twice_in_a_form_may_be_two_people(sitting):
    form(sitting, [f"{id_} {gap}" for id_, gap in GAPS], [("Name", "Anna", "Anna")])
    assert "rows 2 and 3: duplicate id 'row-2'" in sitting.faults()


def test_any_tools_row_of_question_texts_is_nobody(sitting):
    asked = ["Who are you?", *(f"Complete the word zo{'_' * gap}" for gap in range(10))]
    headings = ["id", *(f"ferry_{gap}" for gap in range(1, 11))]
    study = sitting.write([headings, asked, ["1", *sitting.key("ferry")]]).read()
    assert study.scores().values.tolist() == [["1", "ferry", 10, 10]]
    assert sitting.write([headings, ["1", *["I don't know"] * 10]]).totals("1") == (0, 10)


def test_answers_under_the_wrong_gaps_are_a_stop(sitting):
    key = sitting.key("ferry")
    headings = ["person_id", *(f"ferry_{gap}" for gap in range(1, 11))]
    sitting.write([headings, *([id_, *key[:4], *key[5:], ""] for id_ in "ab")])
    assert "gaps 5, 6, 7, 8 and 9 of 'ferry' are all wrong, but fit gaps 6," in sitting.faults()
    assert "of 'choir'" in sitting.write([headings, ["a", *sitting.key("choir")]]).faults()


@pytest.mark.parametrize(
    "names", [["Mira", "Teo"], ["mira", "TEO"], ["Li", "王芳"], ["Mira B.", "O'Neil"]]
)
def test_names_under_the_heading_id_are_not_kept(sitting, names):
    wide = [["ID", "ferry_1", "ferry_2"], *([name, "fea", "x"] for name in names)]
    long = [["ID", "passage", "gap", "answer"], *([name, "ferry", 1, "fea"] for name in names)]
    for rows in (wide, long):
        study = sitting.write(rows).read()
        assert list(study.people.index) == ["row-2", "row-3"]
        assert not any(name in note for name in names for note in study.notes)
        assert sitting.read(keep="ID").people["ID"].tolist() == names


def test_one_sheet_under_two_spellings_of_its_id_is_a_stop(sample):
    assert "'007' and '7' differ only" in sample("clean").replace("007,choir", "7,choir").faults()
