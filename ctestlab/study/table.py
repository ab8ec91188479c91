"""A table of text cells that knows its rows' numbers, so that each fault can name its place."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import values
from ctestlab.study.findings import Findings, listed, quoted, rows_named
from ctestlab.study.headings import SYNONYMS, folded
from ctestlab.study.options import ReadOptions

_VALUES_SHOWN = 50  # faulty values of one kind; a wrong column would otherwise list millions
_NO_SCORE = ("-66", "-77", "-88", "-97", "-98", "-99", "-888", "-998", "-999", "-9999")


def recode(cells: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Change each distinct value once. The result is categorical."""
    codes, distinct = pd.factorize(cells)
    merged, changed = pd.factorize(pd.Index([change(value) for value in distinct], dtype=str))
    return pd.Series(pd.Categorical.from_codes(merged[codes], changed), index=cells.index)


def each(cells: pd.Series, convert: Callable[[str], object], dtype: type = bool) -> np.ndarray:
    """Convert each distinct value once, by default into true or false."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return np.array([convert(value) for value in distinct], dtype=dtype)[codes]


def is_filled(cell: str) -> bool:
    """Say whether a cell holds more than spaces."""
    return bool(cell.strip())


@dataclass(frozen=True)
class Table:
    """The cells below a row of headings.

    Attributes:
        name: the file, and the sheet if there is one.
        headings: by position, from 0.
        cells: a categorical column for each position, indexed by a spreadsheet's row numbers.
        chosen: the user's headings for our columns.
        tells_empty: a cell that was left blank holds a space, and one never shown is empty.
        if_shown: that holds only if some gap shows it, since other settings write both alike.
        is_frame: it was a DataFrame, so that an empty cell was a missing value.
    """

    name: str
    headings: list[str]
    cells: pd.DataFrame
    chosen: Mapping[str, str] = field(default_factory=dict)
    tells_empty: bool = False
    if_shown: bool = False
    is_frame: bool = False

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for column, heading in enumerate(self.headings):
            positions.setdefault(folded(heading), []).append(column)
        return positions

    def under(self, headings: Iterable[str]) -> list[int]:
        """Return the columns that have one of these headings, in the headings' order."""
        keys = filter(None, map(folded, headings))
        return [column for key in keys for column in self._positions.get(key, [])]

    def find(self, ours: str, also: Iterable[str] = ()) -> int | None:
        """Return the position of one of our columns, by its name or a usual heading for it."""
        for heading in [self.chosen.get(ours, ""), *SYNONYMS[ours], *also]:
            columns = self.under([heading])
            if len(columns) > 1:
                raise InputError(
                    f"{self.name}: {listed(map(self.column_named, columns))} have the same "
                    "heading. Rename or delete all but one."
                )
            if columns:
                return columns[0]
        return None

    def require(self, *ours: str) -> dict[str, int]:
        """Find columns that must be there."""
        columns = {name: self.find(name) for name in ours}
        if missing := [name for name, column in columns.items() if column is None]:
            raise InputError(*(self.lacks(name) for name in missing))
        return {name: column for name, column in columns.items() if column is not None}

    def optional(self, *ours: str) -> dict[str, int]:
        """Find those of the columns that are there."""
        return {name: column for name in ours if (column := self.find(name)) is not None}

    def lacks(self, ours: str) -> str:
        """Word the fault of a missing column."""
        return (
            f"{self.name}: there is no column {ours}. "
            f"Add it, or say which heading holds it with --column {ours}=HEADING."
        )

    def without(self, rows: np.ndarray) -> "Table":
        """Drop the rows where the mask is true."""
        return replace(self, cells=self.cells[~rows]) if rows.any() else self

    def column_named(self, column: int) -> str:
        """Write ``column C ('gap')``."""
        letters, rest = "", column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        heading = self.headings[column]
        return f"column {letters}" + (f" ({quoted(heading)})" if heading else "")

    def place(self, rows: Iterable[int], column: int | None = None) -> str:
        """Write the file, the rows and perhaps the column."""
        where = f"{self.name}, {rows_named(rows)}"
        return where if column is None else f"{where}, {self.column_named(column)}"

    def flag(
        self, cells: pd.Series, column: int | None, fault: Callable[[Any], str], found: Findings
    ) -> None:
        """Record a fault for each distinct value, with the rows (its index) that have it."""
        codes, distinct = pd.factorize(cells)
        for code, value in enumerate(distinct[:_VALUES_SHOWN]):
            found.fault(self.place(cells.index[codes == code].unique(), column), fault(value))
        if len(distinct) > _VALUES_SHOWN:
            rows = cells.index[codes >= _VALUES_SHOWN].unique()
            found.fault(self.place(rows, column), "more faults of the same kind.")

    def describe(self, used: Mapping[str, int], found: Findings, also: Iterable[int] = ()) -> None:
        """Note what each column was taken for. ``also`` are columns explained elsewhere."""
        taken = [
            ours if self.headings[column] == ours else f"{ours} from {self.column_named(column)}"
            for ours, column in used.items()
        ]
        if taken:
            found.note(self.name, f"columns read: {listed(taken, len(taken))}.")
        explained = {*used.values(), *also}
        unused = [quoted(h) for c, h in enumerate(self.headings) if h and c not in explained]
        if unused:
            found.note(self.name, f"columns not copied: {listed(unused, 30)}.")


def read_levels(table: Table, column: int, found: Findings) -> pd.Series:
    """Return ``B1``, ``B1/B2`` or, for unknown, an empty text."""
    cells = table.cells[column]
    remedy = f"Use one of {', '.join(values.LEVELS)}, or two as in B1/B2, or leave it empty."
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
    codes = (options.blank_code, *_NO_SCORE)
    unknown = each(cells, lambda c: values.is_unknown(c) or c.strip().removesuffix(".0") in codes)
    if len(spelt_out := cells[unknown & each(cells, is_filled)]):
        where = table.place(spelt_out.index, column)
        found.note(where, f"{quoted(spelt_out.iloc[0])} is taken to mean unknown.")
    return cells[~unknown]
