"""Turn bytes into text, and CSV text and workbooks into cells, within the limits."""

import codecs
import csv
import io
import itertools
import re
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import chardet
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ctestlab.errors import InputError
from ctestlab.study import limits
from ctestlab.study.findings import Findings

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WESTERN = ("cp1252", "mac-roman")  # what spreadsheets save English, German and French in
CODE_PAGES = (*_WESTERN, "cp1250", "cp1251", "cp850")
_GARBLED = re.compile("â€|Ã[\xa0-\xbfŸ„–œ]")


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most ``limit`` bytes."""
    try:
        limits.refuse_beyond(limit, path.stat().st_size, "bytes", path.name, "Split the file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}). Check its name, or close it if it is open."
        ) from error


def unpacked(path: Path, ends: tuple[str, ...], limit: int) -> bytes:
    """Read the only file of an archive whose name has one of these ends."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if "__MACOSX" not in m.filename]
            wanted = [m for m in members if m.filename.lower().endswith(ends)]
            if len(wanted) != 1:
                raise InputError(
                    f"{path.name}: it holds {len(wanted)} files that end in {' or '.join(ends)}, "
                    "not one. Unpack it, and give the file that you mean."
                )
            size = wanted[0].file_size
            limits.refuse_beyond(limit, size, "unpacked bytes", path.name, "Export less at once.")
            return archive.read(wanted[0])
    except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name}: cannot be unpacked. Download it again.") from error


def decode(data: bytes, name: str, encoding: str | None, found: Findings) -> str:
    """Decode Unicode as what it is, and anything else as ``encoding`` or a likely code page."""
    named = encoding and _codec(encoding)
    guess = chardet.detect(
        data, include_encodings=_UNICODE + _WESTERN, max_bytes=len(data) + 1, compat_names=False
    )["encoding"]
    remedy = "Save it as CSV UTF-8, or name its encoding with --encoding."
    if guess is None:
        raise InputError(f"{name}: this is not text in a known encoding. {remedy}")
    chosen = guess if guess in _UNICODE else named or guess
    try:
        text = data.decode(chosen).lstrip("\ufeff").replace("\0", "")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not {chosen}. {remedy}") from error
    if chosen not in _UNICODE:
        found.guessed += [] if named else [chosen]
        letters = " ".join(sorted(set(re.findall(r"[^\x00-\xa0]", text)))[:20])
        (found.note if named else found.warn)(
            name,
            f"read as {chosen}, which gives the characters {letters or '(none)'}. "
            "If they look wrong, use --encoding.",
        )
    return text


def is_garbled(text: str) -> bool:
    """Say whether UTF-8 was once opened as Windows-1252 and saved again, as in ``cafÃ©``."""
    return _GARBLED.search(text) is not None


def ungarbled(text: str) -> str:
    """Undo what `is_garbled` finds."""
    import ftfy

    return ftfy.fix_encoding(text) if is_garbled(text) else text


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)  # refuses base64 and other codecs that are not for text
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding: {encoding!r} is not a known encoding. Try cp1252, cp1250 or mac_roman."
        ) from None


SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}

_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')


def first_rows(text: str, separator: str, count: int) -> list[list[str]]:
    """Split the start of the text, as far as this separator makes sense of it."""
    rows: list[list[str]] = []
    start = io.StringIO(text[: 4 * limits.MEGABYTE], newline="")
    try:
        rows += itertools.islice(csv.reader(start, delimiter=separator), count)
    except csv.Error:
        return rows
    return rows


def split_cells(text: str, separator: str, padded: bool, name: str) -> pd.DataFrame:
    """Return a categorical column for each position, and a row for each row, even an empty one.

    ``padded`` says that a space follows each separator.
    """
    remedy = "Split the study, or remove columns and rows that it does not need."
    lines = max(text.count("\n"), text.count("\r"))
    limits.refuse_beyond(limits.ROWS, lines, "rows", name, remedy)
    data = text.encode(errors="replace")
    width = _widest_row(data, separator, padded, name)
    limits.refuse_beyond(limits.COLUMNS, width, "columns", name, remedy)
    limits.refuse_beyond(limits.CELLS, width * lines, "cells", name, remedy)
    # A first line of full width spares pandas from guessing it from a title.
    ruler = (separator * width + "\n").encode()
    cells = pd.read_csv(
        io.BytesIO(ruler + data),
        sep=separator,
        dtype="category",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=padded,
    )
    return cells.set_axis(range(width + 1), axis="columns").iloc[:, :width]


def mark_quoted_empty(text: str) -> str:
    """Write each ``""`` cell as a space, which tells it from a cell with nothing in it."""
    return _QUOTED.sub(lambda cell: '" "' if cell[0] == '""' else cell[0], text)


def _widest_row(data: bytes, separator: str, padded: bool, name: str) -> int:
    """Also check the quotation marks, of which a stray one would swallow rows unnoticed."""
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    widths = array("I")
    try:
        widths.extend(map(len, reader))
    except csv.Error as error:
        too_long = f"is over the limit of {csv.field_size_limit():,} characters, or it "
        raise InputError(
            f"{name}, row {len(widths) + 1}: a cell {too_long * ('limit' in str(error))}"
            'starts with a quotation mark (") and does not end with one. '
            "Mend the cell, or save the file again from a spreadsheet."
        ) from error
    return max(widths, default=1)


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


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        size = path.stat().st_size
        limits.refuse_beyond(limits.WORKBOOK_BYTES, size, "bytes", path.name, _TOO_LARGE)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            remedy = "Remove what the study does not need, or save large sheets as CSV."
            limits.refuse_beyond(limits.WORKBOOK_BYTES, size, "unpacked bytes", path.name, remedy)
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
