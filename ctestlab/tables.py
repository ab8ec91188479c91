"""Write tables to the terminal, CSV and workbooks: whole or not at all, and text as text."""

import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from ctestlab.errors import InputError

# A spreadsheet would run such a CSV cell as a formula; a plain number is harmless. It gets
# an apostrophe in front, as does one that looks guarded already, so that reading can undo it.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])(?![+-]\d+(?:\.\d+)?\Z)")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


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


def write_workbook(sheets: Mapping[str, pd.DataFrame], out: Path) -> None:
    """Write one sheet a table. Text such as ``=1+1`` is stored as text."""
    with replacing(out) as scratch, pd.ExcelWriter(scratch, engine="openpyxl") as workbook:
        for name, table in sheets.items():
            printable = table.replace(_NOT_IN_XML, "\ufffd", regex=True)
            printable.to_excel(workbook, sheet_name=name, index=False, freeze_panes=(1, 0))
            for row in workbook.sheets[name].iter_rows():
                for cell in row:
                    if cell.data_type in "fe":
                        cell.data_type = "s"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the file's place once the block has succeeded."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".ctestlab-") as folder:
            yield Path(folder, path.name)
            Path(folder, path.name).replace(path)
    except (PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError) as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). "
            "Close it if it is open, or choose another place."
        ) from error


def _csv(table: pd.DataFrame) -> str:
    guarded = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        risky = [v for v in table[column].unique() if isinstance(v, str) and _FORMULA.match(v)]
        if risky:
            cells = table[column].astype(object)
            guarded[column] = cells.mask(cells.isin(risky), "'" + cells.astype(str))
    return guarded.to_csv(index=False, float_format="%.6g", lineterminator="\n")
