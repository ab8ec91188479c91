"""Read a whole column of levels, numbers or dates, and record the cells that are none."""

import numpy as np
import pandas as pd

from ctestlab.study import values
from ctestlab.study.files.table import Table, each, is_filled, recode
from ctestlab.study.findings import Findings, quoted
from ctestlab.study.model import LEVELS
from ctestlab.study.options import ReadOptions


def read_levels(table: Table, column: int, found: Findings) -> pd.Series:
    """Return ``B1``, ``B1/B2`` or, for unknown, an empty text."""
    cells = table.cells[column]
    remedy = f"Use one of {', '.join(LEVELS)}, or two as in B1/B2, or leave it empty."
    unknown = cells[each(cells, lambda cell: values.level(cell) is None)]
    table.flag(unknown, column, lambda cell: f"unknown level {quoted(cell)}. {remedy}", found)
    finer = each(cells, lambda cell: bool(values.level(cell)) and ("+" in cell or "." in cell))
    if finer.any():
        where = table.place(cells.index[finer], column)
        found.note(where, "a finer level such as B1+ or B1.2 counts as its main level.")
    return recode(cells, lambda cell: values.level(cell) or "").astype(str)


def read_numbers(table: Table, column: int, options: ReadOptions, found: Findings) -> pd.Series:
    """Return floats, with NaN for unknown."""
    cells = _known(table, column, options, found)
    decimal = options.decimal or values.decimal_mark(cells.unique())
    if decimal is None:
        unclear = cells[each(cells, lambda cell: "," in cell)].head(1)
        remedy = "could have a decimal or a thousands comma. Use --decimal comma or point."
        table.flag(unclear, column, lambda cell: f"{quoted(cell)} {remedy}", found)
    elif decimal == "comma":
        found.note(table.name, f"{table.column_named(column)} has decimal commas (see --decimal).")
    numbers = each(cells, lambda cell: values.number(cell, decimal or "point"), float)
    remedy = f"is not a number with a decimal {decimal or 'point'}. Correct it or leave it empty."
    table.flag(cells[np.isnan(numbers)], column, lambda cell: f"{quoted(cell)} {remedy}", found)
    return pd.Series(numbers, index=cells.index).reindex(table.cells.index)


def read_dates(table: Table, column: int, options: ReadOptions, found: Findings) -> pd.Series:
    """Return dates and times, with NaT for unknown."""
    cells = _known(table, column, options, found)
    order = options.date_order or values.date_order(cells.unique())
    slashed = cells[each(cells, values.is_day_and_month)].head(1)
    if order is None:
        remedy = (
            "could have the day or the month first, and the other dates do not settle it. "
            "Use --date-order day-first or month-first, or write dates as 2024-10-14."
        )
        table.flag(slashed, column, lambda cell: f"{quoted(cell)} {remedy}", found)
    elif len(slashed):
        found.note(table.name, f"{table.column_named(column)} is {order} (see --date-order).")
    moments = each(cells, lambda cell: values.date(cell, order or "day-first"), object)
    dates = pd.Series(moments, index=cells.index, dtype="datetime64[ns]")
    remedy = "is not a date. Write it as 2024-10-14, or leave it empty."
    table.flag(cells[dates.isna()], column, lambda cell: f"{quoted(cell)} {remedy}", found)
    return dates.reindex(table.cells.index)


def _known(table: Table, column: int, options: ReadOptions, found: Findings) -> pd.Series:
    cells = table.cells[column]
    unknown = each(cells, lambda c: values.is_unknown(c) or c.strip() == options.blank_code)
    if len(spelt_out := cells[unknown & each(cells, is_filled)]):
        where = table.place(spelt_out.index, column)
        found.note(where, f"{quoted(spelt_out.iloc[0])} is taken to mean unknown.")
    return cells[~unknown]
