import csv
import io
import re

import pytest

from ctestlab.study import write_study
from ctestlab.study.moodle import split_parts

PERSONAL = re.compile(r"Alderwick|Mira|Eskelund|example\.org|192\.0\.2", re.IGNORECASE)


def changed(study, change, separator=","):
    rows = list(csv.reader(io.StringIO(study.text().lstrip("\ufeff")), delimiter=separator))
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(change(rows))
    return study.write(out.getvalue())


def moodle_attempt(state="Finished", started="15 October 2024  9:01 AM", completed="later"):
    parts = "; ".join(f"part {number}: x" for number in range(1, 7))
    return f"Alderwick,Mira,007,m@example.org,{state},{started},{completed},-,0,{parts},{parts}\n"


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("part 1: a; part 2: ; part 3:", ["a", "", ""]),
        ("Teil 1: a; b; Teil 2: c;; Teil 3: d: e", ["a; b", "c;", "d: e"]),
        ("partie 1\xa0: a; partie 2\xa0: b", ["a", "b"]),
        ("часть 1: a; часть 2: b; part 3: c", ["a", "b; part 3: c"]),
        ("-", []),
    ],
)
def test_moodle_parts_are_split_at_labels(cell, parts):
    assert split_parts(cell) == parts


def test_moodle_in_german(sample):
    study = sample("moodle").append(moodle_attempt("In Bearbeitung", "1. Mai 2024", "-"))
    heading = "Nachname,Vorname,Matrikelnummer,E-Mail-Adresse,Status,Begonnen am,Beendet,Dauer,"
    body = study.text().split("\n", 1)[1].replace("part ", "Teil ").replace("Finished", "Beendet")
    study.write(f'{heading}"Bewertung/12,00",Antwort 1,Antwort 2\n{body}')
    assert study.scores() == study.expected
    assert "skipped row 7: unfinished" in study.notes()
    assert "007,market,0,6" in study.scores(keep_unfinished=True)


def test_moodle_in_a_language_that_we_do_not_know(sample):
    study = sample("moodle").append(moodle_attempt("Kesken", completed="-").replace("007", "9"))
    heading = "Sukunimi,Etunimi,ID-numero,Osoite,Tila,Aloitettu,Valmis,Aika,Arvosana/12.00,"
    body = study.text().split("\n", 1)[1].replace("part ", "osa ")
    assert study.write(f"{heading}Vastaus 1,Vastaus 2\n{body}").scores() == study.expected


@pytest.mark.parametrize("earlier", ["1 October 2024 9:01 AM", "Dienstag 1. Oktober 2024 09:01"])
def test_attempts_are_ordered_by_time(sample, earlier):
    study = sample("moodle").append(moodle_attempt(started=earlier))
    assert "007,market,0,6" in study.scores()
    assert study.scores(attempt="last") == study.expected
    assert "007#2,market,6,6" in study.scores(attempt="all")
    assert study.read(attempt="all").people.loc["007#2", "retest_id"] == "007"


def test_the_quiz_order_need_not_be_the_questions_order(sample):
    study = changed(
        sample("moodle"), lambda rs: [rs[0], *([*r[:-2], r[-1], r[-2]] for r in rs[1:])]
    )
    assert sorted(study.scores().split()) == sorted(study.expected.split())


def test_right_answers_tell_random_questions_apart_and_are_never_scored(sample):
    def shuffle(rows):
        right = rows[1][-2:]
        yield [*rows[0][:-2], "Response 1", "Right answer 1", "Response 2", "Right answer 2"]
        for number, row in enumerate(rows[1:]):
            a, b = number % 2, 1 - number % 2
            yield [*row[:-2], row[a - 2], right[a], row[b - 2], right[b]]

    study = changed(sample("moodle"), shuffle)
    assert sorted(study.scores().split()) == sorted(study.expected.split())


def test_responses_to_other_questions_are_not_matched_by_order(sample):
    study = sample("moodle")
    study.write(re.sub(r"SHORTANSWER:[^}]*", "SA:=zz", study.text("passages.xml")), "passages.xml")
    assert "unknown passage 'Response 1'" in study.faults()


def test_a_moodle_response_must_have_the_passages_gaps(sample):
    faults = sample("moodle").replace('; part 6: t"', '"').faults()
    assert "row 6, column J ('Response 1'): the response has 5 parts" in faults


def test_qualtrics_as_utf16_with_numeric_codes(sample):
    study = sample("qualtrics").replace(",Survey Preview,", ",1,").replace(",preview,", ",,")
    study.replace(",True,", ",1,").append(study.text().splitlines()[-1].replace(",1,", ",0,"))
    rows = csv.reader(io.StringIO(study.text()))
    (study.folder / "answers.csv").unlink()
    study.write("\r\n".join(map("\t".join, rows)), "answers.tsv", "utf-16")
    assert study.scores() == study.expected
    assert "skipped row 10: unfinished" in study.notes()
    assert len(study.read(keep_previews=True).people) == 6


def test_qualtrics_without_import_ids(sample):
    study = changed(sample("qualtrics"), lambda rows: rows[:2] + rows[3:])
    assert study.scores() == study.expected


def test_the_blank_code_shows_that_a_passage_was_seen(sample):
    study = sample("qualtrics").replace("na,t,,,,,,", "na,t" + ",-99" * 6)
    assert study.scores() == study.expected + "105,choir,0,6\n"
    assert "-99" not in set(study.read().answers["answer"])
    assert study.scores(empty_passage="not-given") == study.expected


def test_survey_questions_are_matched_by_key_and_others_left(sample):
    study = sample("qualtrics").replace("market_", "Q7_").replace("choir_", "Q2_")
    study.replace("LocationLatitude,LocationLongitude", "Q1_1,Q1_2")
    assert study.scores() == study.expected
    assert "'Q1' fits no passage" in study.notes()


def test_a_survey_with_a_passage_that_we_lack(sample):
    study = sample("qualtrics")
    study.write(study.text("passages.csv").split("choir,")[0], "passages.csv")
    assert "unknown passage 'choir'" in study.faults()
    assert "choir" not in study.scores(ignore=("choir",))


def test_totals_beside_the_gaps_are_no_passage(sample):
    totals = ["Score 1", "Score 2", "Score 3"]
    study = changed(
        sample("wide"), lambda rs: [rs[1] + totals, *([*r, 4, 0, 6] for r in rs[2:])], ";"
    )
    assert study.scores() == study.expected


def test_limesurvey_tells_blank_from_not_shown(sample):
    study = sample("limesurvey").replace('"rn","snt","","","he","ne"', ",".join(['""'] * 6))
    assert study.scores() == study.expected.replace("104,choir,1", "104,choir,0")


def test_limesurvey_that_quotes_everything(sample):
    study = sample("limesurvey").replace(",,,,,,", ',""' * 6)
    assert study.scores() == study.expected


def test_limesurvey_codes_need_not_follow_the_gaps(sample):
    study = sample("limesurvey")
    study.replace('"market[SQ001]","market[SQ002]"', '"market[SQ002]","market[SQ001]"')
    study.replace("choir[SQ003]", "choir[SQ017]")
    assert study.scores() == study.expected
    assert "has no gap 17" in study.faults(gap_order="number")


def test_limesurvey_without_a_submit_date_is_unfinished(sample):
    study = sample("limesurvey").replace('"5","2024-10-14 09:17:20"', '"5",')
    assert "105" not in study.scores()
    assert study.scores(keep_unfinished=True) == study.expected


@pytest.mark.parametrize("joint", [" ", ".", "-", "", "_gap", " Gap "])
def test_wide_headings(sample, joint):
    study = sample("wide").replace("market_", f"Market{joint}")
    assert study.scores() == study.expected


def test_wide_headings_in_two_rows(sample):
    headings = [["", "", "market", *[""] * 5, "choir"], ["ID", "Name", *"123456123456"]]
    study = changed(sample("wide"), lambda rows: headings + rows[2:], ";")
    assert study.scores() == study.expected


def test_a_row_for_each_persons_passage(sample):
    study = sample("clean")
    table = study.read().answers.pivot(index=["person_id", "passage_id"], columns="gap")["answer"]
    assert sorted(study.write(table.to_csv()).scores().split()) == sorted(study.expected.split())


def test_wide_marks_as_r_writes_them(sample):
    study = sample("clean")
    answers = study.read().answers.astype({"correct": int})
    answers["item"] = answers["passage_id"] + "." + answers["gap"].astype(str)
    study.write(answers.pivot(index="person_id", columns="item")["correct"].to_csv(na_rep="NA"))
    assert sorted(study.scores().split()) == sorted(study.expected.split())


def test_an_empty_passage_can_count_as_wrong(sample):
    for study in (sample("wide"), sample("moodle")):
        assert study.scores(empty_passage="wrong") == study.expected + "105,choir,0,6\n"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("choir_", "chior_", "column I ('chior_1'): unknown passage 'chior'. It may be 'choir'"),
        ("choir_6", "choir_7", "column N ('choir_7'): passage 'choir' has no gap 7"),
        ("choir_6", "choir_5", "column N ('choir_5'): duplicate column for gap 5"),
        ("012;", "007;", "rows 3 and 4, column A ('ID'): duplicate id '007'"),
        ("012;", ";", "row 4, column A ('ID'): the id is empty"),
    ],
)
def test_faults_of_a_wide_table(sample, old, new, fault):
    assert fault in sample("wide").replace(old, new).faults()


def everything_written(study, folder, **options):
    read = study.read(**options)
    write_study(read, folder)
    return "".join(file.read_text("utf-8") for file in folder.iterdir()) + "".join(read.notes)


@pytest.mark.parametrize("tool", ["wide", "moodle", "qualtrics"])
def test_personal_data_goes_no_further(sample, tmp_path, tool):
    study = sample(tool).replace("oad", "mira@example.org").replace("oom", "192.0.2.7")
    assert not PERSONAL.search(everything_written(study, tmp_path / "out"))


@pytest.mark.parametrize(
    ("tool", "old", "new", "heading"),
    [
        ("moodle", '"ID number"', "Department", None),
        ("moodle", "Surname", "Surname", "Email address"),
        ("qualtrics", "Status", "Status", "IPAddress"),
        ("wide", "ID;Name", "Nummer;Wer", "Wer"),
        ("wide", "ID;Name", "Nummer;ID", None),
    ],
)
def test_names_and_addresses_never_become_ids(sample, tmp_path, tool, old, new, heading):
    study = sample(tool).replace(old, new)
    options = {"columns": (("person_id", heading),)} if heading else {}
    assert not PERSONAL.search(everything_written(study, tmp_path / "out", **options))
    assert [id_[:4] for id_ in study.read(**options).people.index] == ["row-"] * 5


def test_people_known_by_address_keep_their_attempts_and_properties(sample):
    study = sample("moodle").replace('"ID number"', "Department")
    study.append(moodle_attempt().replace("m@", "mira.alderwick@"))
    study.write("email,group\nruna.eskelund@example.org,evening\n", "people.csv")
    assert study.read().people["group"].to_dict() == {
        **{f"row-{row}": "" for row in range(2, 6)},
        "row-6": "evening",
    }


def test_faults_do_not_show_personal_data(sample):
    study = changed(sample("wide"), lambda rows: [row[1:] for row in [*rows, rows[2]]], ";")
    faults = study.faults()
    assert "rows 3 and 8" in faults
    assert not PERSONAL.search(faults)


def test_a_key_row_totals_and_repeated_headings_are_nobody(sample):
    def as_a_teacher_keeps_it(rows):
        headings, people = rows[1], rows[2:]
        key = ["Key", "", *people[0][2:]]
        totals = [[name, "", *"4" * 12] for name in ("Sum", "Mean")]
        return [headings, key, *people[:2], headings, *people[2:], *totals]

    study = changed(sample("wide"), as_a_teacher_keeps_it, ";")
    assert study.scores() == study.expected
    assert "skipped rows 2, 9 and 10: a key or a total" in study.notes()
    assert "skipped row 5: the headings again" in study.notes()


def test_a_name_with_a_class_number_is_still_a_name(sample):
    study = sample("wide").replace("ID;Name", "Student;Name").replace("007;", "Mira Alderwick 7b;")
    assert list(study.read().people.index[:2]) == ["row-3", "012"]


def test_a_student_called_key_is_somebody(sample):
    study = sample("moodle").replace("Alderwick,Mira", "Key,Mira")
    assert study.scores() == study.expected
