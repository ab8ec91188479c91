"""Write tables to the terminal, CSV and workbooks: whole or not at all, and text as text."""

import csv
import io
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ctestlab.errors import InputError, unwritable
from ctestlab.protection import check_unprotected

SHEET_ROWS = 1_000_000  # a spreadsheet holds little more
_WIDEST = 100  # characters of a column
# A spreadsheet would run such a CSV cell as a formula; a plain number is harmless. It gets
# an apostrophe in front, as does one that looks guarded already, so that reading can undo it.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])(?![+-]\d+(?:\.\d+)?\Z)")
GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_table(table: pd.DataFrame, out: Path | None = None) -> None:
    """Write to a ``.csv`` or ``.xlsx`` file, or else to standard output.

    Standard output gets CSV when it is piped, and aligned columns on a terminal.
    """
    if out is None and sys.stdout.isatty():
        print(table.to_string(index=False, float_format="{:.3f}".format))
    elif out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(_csv(table).encode())
    elif out.suffix.lower() == ".xlsx":
        write_workbook({"table": table}, out)
    elif out.suffix.lower() == ".csv":
        with replacing(out) as scratch:
            scratch.write_bytes(_csv(table).encode())
    else:
        raise InputError(f"{out}: cannot write this kind of file. End its name in .csv or .xlsx.")


def read_table(written: bytes) -> pd.DataFrame:
    """Undo `write_table` for CSV: ids stay text, and so does a word such as *null*."""
    texts = dict.fromkeys(("person_id", "passage_id", "source_id", "word", "band"), str)
    table = pd.read_csv(io.BytesIO(written), dtype=texts, keep_default_na=False, na_values=[""])
    for column in table.select_dtypes("str"):
        table[column] = table[column].fillna("").str.replace(GUARD, "", regex=True)
    return table


def write_workbook(sheets: Mapping[str, pd.DataFrame], out: Path) -> None:
    """Write one sheet a table. Text such as ``=1+1`` is stored as text."""
    from openpyxl import Workbook  # most commands write none, and need not wait for it

    if (rows := max(map(len, sheets.values()))) > SHEET_ROWS:
        raise InputError(f"{out}: a sheet cannot hold {rows:,} rows. Write a .csv file instead.")
    with replacing(out) as scratch:
        workbook = Workbook(write_only=True)  # row by row, so that memory stays flat
        for name, table in sheets.items():
            _fill(workbook.create_sheet(name), table)
        workbook.save(scratch)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the file's place once the block has succeeded."""
    check_unprotected(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".ctestlab-") as folder:
            yield Path(folder, path.name)
            Path(folder, path.name).replace(path)
    except OSError as error:
        raise unwritable(path, error) from error


def _fill(sheet: Any, table: pd.DataFrame) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def as_text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        cell.data_type = "s"
        return cell

    sheet.freeze_panes = "A2"
    headings = [as_text(str(heading)) for heading in table]
    for number, (heading, values) in enumerate(table.head(200).items(), start=1):
        width = max([len(str(heading)), 8, *(len(v) for v in values if isinstance(v, str))])
        sheet.column_dimensions[get_column_letter(number)].width = min(width + 2, _WIDEST)
        headings[number - 1].font = Font(bold=True)
    sheet.append(headings)
    for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
        sheet.append([as_text(value) if isinstance(value, str) else value for value in row])


def _csv(table: pd.DataFrame) -> str:
    guarded = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        risky = [v for v in table[column].unique() if isinstance(v, str) and _FORMULA.match(v)]
        if risky:
            cells = table[column].astype(object)
            guarded[column] = cells.mask(cells.isin(risky), "'" + cells.astype(str))
    write = partial(guarded.to_csv, index=False, float_format="%.6g", lineterminator="\n")
    # Before Python 3.13 a carriage return is left unquoted, and would end its row.
    return write(quoting=csv.QUOTE_ALL) if "\r" in (text := write()) else text
