import csv
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from ctestlab.errors import InputError
from ctestlab.study import StudyWarning, limits, read_passages, read_study


def rows_of(text, separator=","):
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def saved(rows, separator=",", **dialect):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **dialect).writerows(rows)
    return out.getvalue()


SAVES = {
    "semicolons": lambda rows: saved(rows, ";"),
    "tabs": lambda rows: saved(rows, "\t"),
    "all-quoted": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "old-mac-line-ends": lambda rows: saved(rows, lineterminator="\r"),
    "separator-line": lambda rows: "sep=;\n" + saved(rows, ";"),
    "title-rows": lambda rows: saved([["C-test; term 1, 2024"], ["Date", "1.2.2024"], [], *rows]),
    "empty-rows": lambda rows: saved([*rows[:3], [], [" "], *rows[3:], [""] * 4]),
    "total-row": lambda rows: saved([*rows, ["Total", "", "189"]]),
    "capitals": lambda rows: saved([["Person ID ", "PASSAGE_ID", "Gap", "Answer"], *rows[1:]]),
    "reversed": lambda rows: saved(row[::-1] for row in rows),
    "empty-last-column": lambda rows: saved([*row, ""] for row in rows),
    "decimal-gaps": lambda rows: saved([rows[0], *([*r[:2], r[2] + ",0", r[3]] for r in rows[1:])]),
    "passage-case": lambda rows: saved(rows).replace("market", " Market", 3),
    "garbled": lambda rows: saved(rows).encode().decode("cp1252"),
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
def test_the_way_a_file_was_saved_does_not_matter(sample, save):
    study = sample("clean")
    assert study.write(save(rows_of(study.text()))).scores() == study.expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_encodings_are_recognised(sample, encoding):
    study = sample("clean")
    assert study.write(study.text(), encoding=encoding).scores() == study.expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Die Bäcker öffnen früh ihre Läden in der Straße.", "mac_roman"),
        ("L’année dernière, nous sommes allés à la fête du village.", "cp1252"),
    ],
)
def test_a_code_page_is_guessed_and_the_guess_is_reported(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding)
    with pytest.warns(StudyWarning, match="read as .* use --encoding"):
        assert read_passages(tmp_path)["a"].text == text


def in_words(study, words, typed, encoding):
    text = " ".join(f"{word[:2]}[{word[2:]}]" for word in words)
    rows = "".join(f"p1,t,{gap},{word[2:]}\n" for gap, word in enumerate(typed, start=1))
    study.write(f"passage_id,text\nt,{text}\n", "passages.csv")
    return study.write(f"person_id,passage_id,gap,answer\n{rows}", encoding=encoding)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman"])
def test_french_answers_in_a_code_page(sample, encoding):
    words = ["dernière", "année", "matière", "français", "société", "frère", "déjà"]
    assert "p1,t,7,7" in in_words(sample("clean"), words, words, encoding).scores()


def test_a_wrong_accent_is_not_blamed_on_the_code_page(sample):
    words, typed = ["société", "année", "frère"], ["société", "année", "frére"]
    assert "p1,t,2,3" in in_words(sample("clean"), words, typed, "cp1252").scores()


@pytest.mark.parametrize(("words", "encoding"), [(["książkę"], "cp1250"), (["книгу"], "cp1251")])
def test_a_wrong_guess_that_costs_right_answers_is_a_stop(sample, words, encoding):
    study = in_words(sample("clean"), words, words, encoding)
    assert f"--encoding {encoding}" in study.faults()
    assert "p1,t,1,1" in study.scores(encoding=encoding)


def test_a_zip_as_qualtrics_delivers_it(sample):
    study = sample("qualtrics")
    with zipfile.ZipFile(study.folder / "C-test_May 3, 2025_10.22.zip", "w") as archive:
        archive.writestr("C-test_May 3, 2025_10.22.csv", study.text())
    assert study.scores() == study.expected
    (study.folder / "answers.csv").unlink()
    assert study.scores() == study.expected
    with zipfile.ZipFile(archive.filename, "w") as archive:
        archive.writestr("C-test.sav", "")
    assert "Unpack it" in study.faults()


def test_one_accent_far_down_a_file_is_still_utf8(sample):
    rows = "".join(f"{number},market,1,nal\n" for number in range(1000, 15_000))
    study = sample("clean").write(f"person_id,passage_id,gap,answer\n{rows}0,market,1,é\n")
    assert study.read().answers["answer"].iloc[-1] == "é"


def test_a_named_encoding_leaves_unicode_files_alone(sample):
    study = sample("clean")
    study.write(study.text().replace("oad", "łość"), encoding="cp1250")
    read = study.read(encoding="windows-1250")
    assert "łość" in set(read.answers["answer"])
    assert "café" in read.passages["choir"].text
    assert "not a known encoding" in study.faults(encoding="klingon")
    assert "line 16: this is not utf-8" in study.faults(encoding="utf8")


def test_control_characters_do_not_hide_utf8(sample):
    study = sample("clean").write(
        "rater_id,passage_id,gap,class\n\x1b[1mé\x1b[0m,market,1,2\n", "ratings.csv"
    )
    assert "é" in study.read().ratings["rater_id"][0]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"ny, inly"', "ny, inly", "row 41, column E: this cell has no heading"),
        ("105,market,1,nal", '105,market,1,"nal', "row 50: a cell starts with a quotation"),
        ("012,market,3,oad", '012,market,3,"oad', "row 16: a cell starts with a quotation"),
        ("person_id,passage_id,gap,answer\n", "", "no row of headings"),
        ("gap,answer", "gap,answer,Answer", "have the same heading"),
    ],
)
def test_a_damaged_file_is_refused_with_its_place(sample, old, new, fault):
    assert fault in sample("clean").replace(old, new).faults()


def test_rows_are_numbered_as_a_spreadsheet_numbers_them(sample):
    text = 'Title\n\nperson_id,passage_id,gap,answer\n1,market,1,"a\nb"\n\n1,market,9,x\n'
    assert "row 6, column C" in sample("clean").write(text).faults()


def workbook_of(study, path):
    book = openpyxl.Workbook()
    book.active.append(["Our notes"])
    for part in ("answers", "passages"):
        sheet = book.create_sheet(part.title())
        for row in rows_of(study.text(f"{part}.csv")):
            sheet.append([int(cell) if cell in "123456" and cell else cell for cell in row])
    book.save(path)
    return book


def test_one_workbook_is_a_study(sample, tmp_path):
    study, path = sample("clean"), tmp_path / "term 1.xlsx"
    book = workbook_of(study, path)
    book["Answers"].merge_cells("A2:A13")
    book.save(path)
    read = read_study(path)
    pd.testing.assert_frame_equal(read.answers, study.read().answers)
    assert read.name == "term 1"


def test_a_second_sheet_of_answers_is_a_stop(sample, tmp_path):
    book, path = workbook_of(sample("clean"), tmp_path / "study.xlsx"), tmp_path / "study.xlsx"
    for row in (["ID", "market_1", "market_2"], ["b1", "nal", "x"]):
        (book["Class B"] if "Class B" in book else book.create_sheet("Class B")).append(row)
    book.save(path)
    with pytest.raises(InputError, match=r"'Class B': it holds answers too.*--sheet"):
        read_study(path)
    assert read_study(path, sheet="Class B").scores().values.tolist() == [["b1", "market", 1, 2]]


def test_an_open_document_workbook_is_a_study(sample, tmp_path):
    study, path = sample("clean"), tmp_path / "study.ods"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    sheets = ""
    for part in ("passages", "answers"):
        rows = ("".join(map(cell.format, row)) for row in rows_of(study.text(f"{part}.csv")))
        body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        sheets += f'<table:table table:name="{part}">{body}</table:table>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{sheets}</office:spreadsheet>")
    assert read_study(path).scores().equals(study.read().scores())


def test_a_stray_far_cell_is_refused_before_it_fills_the_memory(sample, tmp_path):
    book = workbook_of(sample("clean"), tmp_path / "study.xlsx")
    book["Answers"]["XFD1048576"] = "oops"
    book.save(tmp_path / "study.xlsx")
    with pytest.raises(InputError, match="17,179,869,184 cells is over the limit"):
        read_study(tmp_path / "study.xlsx")


def test_a_workbook_is_limited_by_its_unpacked_size(sample, tmp_path, monkeypatch):
    workbook_of(sample("clean"), tmp_path / "study.xlsx")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", (tmp_path / "study.xlsx").stat().st_size)
    with pytest.raises(InputError, match="unpacked bytes is over the limit"):
        read_study(tmp_path / "study.xlsx")


@pytest.mark.parametrize(
    ("limit", "size", "unit"),
    [
        ("CSV_BYTES", 600, "bytes"),
        ("ROWS", 50, "rows"),
        ("COLUMNS", 3, "columns"),
        ("CELLS", 100, "cells"),
        ("PASSAGES", 1, "passages"),
        ("PASSAGE_CHARACTERS", 200, "characters"),
    ],
)
def test_limits_are_enforced(sample, monkeypatch, limit, size, unit):
    monkeypatch.setattr(limits, limit, size)
    faults = sample("clean").faults()
    assert unit in faults
    assert f"over the limit of {size}." in faults


@pytest.mark.parametrize("name", ["answers.csv", "answers.xlsx", "answers.ods"])
@pytest.mark.parametrize("content", [b"", b"PK\3\4\xff\xfe\x81", bytes(range(256))])
def test_files_of_another_kind_are_refused(sample, name, content):
    study = sample("clean")
    (study.folder / "answers.csv").unlink()
    (study.folder / name).write_bytes(content)
    assert study.faults().startswith(name)
