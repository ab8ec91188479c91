"""Read a workbook's sheets as text, after making sure that they fit into memory."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ctestlab.errors import InputError
from ctestlab.study import limits

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_TOO_LARGE = "Delete stray cells far from the table, or save the sheet as CSV."


def sheet_names(path: Path) -> list[str]:
    """Name the visible sheets."""
    with _opened(path) as book:
        return [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]


def read_sheet(path: Path, name: str) -> pd.DataFrame:
    """Return a sheet's cells from A1 on, as text. Cells merged down a column share their value."""
    with _opened(path) as book:
        # The library allocates the whole rectangle, so one stray cell could exhaust the memory.
        limits.refuse_beyond(limits.SHEET_CELLS, _extent(path), "cells", path.name, _TOO_LARGE)
        sheet = book.get_sheet_by_name(name)
        last_row, last_column = sheet.end or (0, 0)
        cells = (last_row + 1) * (last_column + 1)
        limits.refuse_beyond(limits.SHEET_CELLS, cells, "cells", path.name, _TOO_LARGE)
        rows = [list(map(as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1] if left <= last_column else []:
                row[left] = rows[top][left]
    return pd.DataFrame(rows, dtype="category")


def check_unpacked_size(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse an archive that unpacks to more than the limit."""
    size = sum(member.file_size for member in archive.infolist())
    remedy = "Remove what the study does not need, or save large sheets as CSV."
    limits.refuse_beyond(limits.WORKBOOK_BYTES, size, "unpacked bytes", name, remedy)


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        size = path.stat().st_size
        limits.refuse_beyond(limits.WORKBOOK_BYTES, size, "bytes", path.name, _TOO_LARGE)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive, path.name)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except (CalamineError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path.name}: cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx or .csv, without a password."
        ) from error


def _extent(path: Path) -> int:
    """Count the cells from A1 to the furthest filled one, in the largest sheet of an xlsx file."""
    if not zipfile.is_zipfile(path):
        return 0
    with zipfile.ZipFile(path) as archive:
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        return max((_sheet_extent(archive.open(name)) for name in sheets), default=0)


def _sheet_extent(xml: IO[bytes]) -> int:
    columns, height = set[bytes](), 0
    with xml:
        while chunk := xml.read(limits.MEGABYTE):
            if cells := _FILLED_CELL.findall(chunk):
                columns.update(letters for letters, _ in cells)
                height = max(height, int(cells[-1][1]))
    widths = (sum((c - 64) * 26**n for n, c in enumerate(name[::-1])) for name in columns)
    return height * max(widths, default=0)


def as_text(value: object) -> str:
    """Write a cell's value as a person would type it: 7.0 as 7."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
