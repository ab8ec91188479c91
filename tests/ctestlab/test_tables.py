import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ctestlab import tables
from ctestlab.errors import InputError
from ctestlab.tables import replacing, write_table, write_workbook

FORMULAS = ["=1+1", "+A1", "-ing", "@SUM(A1)", "\t=1", "'=1"]


def through_csv(cells, tmp_path):
    write_table(pd.DataFrame({"cell": cells, "n": 1}), tmp_path / "table.csv")
    text = (tmp_path / "table.csv").read_bytes().decode()
    return [cell for cell, _ in csv.reader(io.StringIO(text, newline=""))][1:]


@pytest.mark.parametrize("cell", ["a\rb", "a\r", "a\nb", "a\r\nb", 'a "b", c', "007", "-1.5", "é"])
def test_a_cell_comes_back_from_csv_as_it_was(tmp_path, cell):
    assert through_csv([cell, "next"], tmp_path) == [cell, "next"]


def test_a_formula_is_guarded_in_csv(tmp_path):
    assert through_csv(FORMULAS, tmp_path) == [f"'{cell}" for cell in FORMULAS]


def test_a_workbook_keeps_text_as_text(tmp_path):
    texts = [*FORMULAS, "#N/A", "007", "<b>"]
    write_workbook({"answers": pd.DataFrame({"=x": [*texts, "a\0\uffff"]})}, tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx")["answers"]["A"]
    assert [cell.value for cell in cells] == ["=x", *texts, "a\ufffd\ufffd"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_a_workbook_keeps_numbers_and_leaves_the_missing_empty(tmp_path):
    table = pd.DataFrame({"x": [-1.5, np.nan], "n": [1, 2], "b": [True, False], "t": [None, "a"]})
    write_table(table, tmp_path / "t.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values)
    assert rows[1:] == [(-1.5, 1, True, None), (None, 2, False, "a")]


def test_piped_output_is_csv(capfd):
    write_table(pd.DataFrame({"id": ["é"], "x": [1 / 3]}))
    assert capfd.readouterr().out == "id,x\né,0.333333\n"


@pytest.mark.parametrize(
    ("name", "fault"),
    [("t.pdf", "End its name"), ("t.xlsx", "cannot hold 3 rows"), ("file/t.csv", "cannot be")],
)
def test_what_cannot_be_written_is_refused(tmp_path, monkeypatch, name, fault):
    monkeypatch.setattr(tables, "SHEET_ROWS", 2)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=fault):
        write_table(pd.DataFrame({"x": [1, 2, 3]}), tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "t.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "t.csv") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"t.csv": "earlier"}
