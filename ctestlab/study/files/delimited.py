"""Split CSV and TSV text into cells."""

import csv
import io
import itertools
import re
from array import array

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import limits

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
