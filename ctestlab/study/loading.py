"""Load a table from text or a sheet: find its headings and drop what is not data."""

import itertools
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import files, limits
from ctestlab.study.exports import plainly_headed
from ctestlab.study.files import decode, is_garbled, read_bytes, ungarbled
from ctestlab.study.findings import Findings, counted, listed, quoted, rows_named
from ctestlab.study.folder import Source
from ctestlab.study.headings import (
    ID_HEADINGS,
    MOODLE_HEADING,
    PERSONAL_HEADINGS,
    SYNONYMS,
    folded,
    split_gap_heading,
)
from ctestlab.study.options import ReadOptions
from ctestlab.study.table import Table, each, is_filled, recode
from ctestlab.study.values import is_time
from ctestlab.tables import GUARD

COLUMNS = {
    "passages": ("passage_id", "text", "cefr", "source_id", "gapping"),
    "answers": ("person_id", "passage_id", "gap", "answer", "correct", "score", "gaps"),
    "people": ("person_id", "ability", "cefr", "group", "retest_id", "date"),
    "ratings": ("rater_id", "passage_id", "gap", "class"),
    "cuts": ("band", "lower"),
}

_ROWS_SEARCHED = 30
_ALL_QUOTED = re.compile(r'(?=.*(\]"|submitdate|SQ\d))("[^"]*"[,;\t|])+"[^"]*"\r?\n"')
_NOBODY = re.compile(
    r"(total|sum|summe|gesamt|mean|average|overall average|mittelwert|moyenne|median"
    r"|(answer )?key|solution|lösung):?|```"
)
_ROWS_AT_EDGE = 6  # where a spreadsheet keeps its key and its totals
_Rows = list[list[str]]


class EmptyTableError(InputError):
    """A table has headings and nothing else, which is no fault in an optional one."""


def load_table(
    source: Source | pd.DataFrame, part: str, options: ReadOptions, found: Findings
) -> Table:
    """Load one part of a study. The options for separator, sheet and row concern the answers."""
    table = _loaded(source, part, options, found)
    table = plainly_headed(table, found) if part == "answers" else table
    ignored = {folded(heading) for heading in options.ignore}
    if left_out := [quoted(heading) for heading in table.headings if folded(heading) in ignored]:
        found.note(table.name, f"columns left out by --ignore: {listed(left_out)}.")
    headings = ["" if folded(heading) in ignored else heading for heading in table.headings]
    return replace(table, headings=headings, chosen=dict(options.columns))


def _loaded(
    source: Source | pd.DataFrame, part: str, options: ReadOptions, found: Findings
) -> Table:
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, part, options, found)
    if part != "answers":
        options = replace(options, separator=None, sheet=None, header_row=None)
    name, suffix = source.path.name, source.path.suffix.lower()
    if suffix in files.SUFFIXES:
        return _from_workbook(source, part, options, found)
    if suffix == ".zip":
        data = files.unpacked(source.path, (".csv", ".tsv"), limits.CSV_BYTES)
    else:
        data = read_bytes(
            source.path, limits.DOCUMENT_BYTES if suffix == ".json" else limits.CSV_BYTES
        )
    text = decode(data, name, options.encoding, found)
    del data
    if suffix == ".json":
        table = _from_frame(_records(text, name), part, options, found)
        return replace(table, name=name, cells=table.cells.rename(index=lambda row: row + 1))
    return _from_text(text, name, part, options, found)


def _records(text: str, name: str) -> pd.DataFrame:
    """Read a list of records, such as jsPsych's trials, or one such list on each line."""
    try:
        lists = json.loads("[" + re.sub(r"(?<=[]}])[\r\n]+(?=[\[{])", ",", text) + "]")
        records = pd.DataFrame(list(_flat(lists)), dtype=object)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{name}: this is not a JSON list of trials. Export it again.") from error
    return records.map(lambda cell: json.dumps(cell) if isinstance(cell, list | dict) else cell)


def _flat(lists: Any) -> Iterator[dict]:
    for part in lists:
        if isinstance(part, list):
            yield from _flat(part)
        else:
            yield from _flat(part["trials"]) if "trials" in part else [dict(part)]


def _from_frame(frame: pd.DataFrame, part: str, options: ReadOptions, found: Findings) -> Table:
    """Write each value as a file would hold it. Rows are numbered from 0, as by ``iloc``."""
    labels = frame.columns
    if labels.nlevels > 2:  # a pivot puts the name of its values on top
        labels = labels.droplevel(list(range(labels.nlevels - 2)))
    parts = (label if isinstance(label, tuple) else [label] for label in labels)
    headings = [_tidied("_".join(filter(None, map(files.as_text, part)))) for part in parts]
    frame, own_id = frame.set_axis(headings, axis="columns"), COLUMNS[part][0]
    has_id = {*SYNONYMS[own_id], *map(folded, dict(options.columns).values())} & {
        *map(folded, headings)
    }
    if names := [name for name in frame.index.names if name is not None and name not in headings]:
        frame = frame.reset_index(names)
    elif not has_id and (frame.index.dtype.kind != "i" or split_gap_heading("".join(headings[:1]))):
        frame = frame.reset_index(names=own_id)
    columns = {}
    for column, (_, values) in enumerate(frame.items()):
        codes, distinct = pd.factorize(
            values.map(files.as_text, "ignore") if values.dtype == object else values
        )
        texts = np.array([*map(files.as_text, distinct.tolist()), ""], dtype=object)
        columns[column] = pd.Categorical(texts[codes])
    name = f"The {part} table"
    table = Table(name, list(map(str, frame.columns)), pd.DataFrame(columns), is_frame=True)
    return _data_rows(table, found)


def _from_text(text: str, name: str, part: str, options: ReadOptions, found: Findings) -> Table:
    """Split the text at the separator under which its headings make most sense."""
    likeness = _likeness(part, options)
    separators = [options.separator] if options.separator else list(files.SEPARATORS)
    starts = {s: files.first_rows(text, s, _rows_needed(options)) for s in separators}
    separator = max(separators, key=lambda s: _sense(starts[s], likeness))
    top = _header_row(starts[separator], likeness, name, part, options)
    headings = starts[separator][top]
    padded = len(headings) > 1 and all(heading.startswith(" ") for heading in headings[1:])
    # LimeSurvey quotes everything but the gaps that it never showed.
    tells_empty = part == "answers" and bool(_ALL_QUOTED.match(text[: limits.MEGABYTE]))
    cells = files.split_cells(
        files.mark_quoted_empty(text) if tells_empty else text, separator, padded, name
    )
    if re.search(r"'[=+\-@\t\r]", text):
        cells = cells.apply(recode, change=lambda cell: GUARD.sub("", cell))
    if separator != ",":
        between = files.SEPARATORS.get(separator, repr(separator))
        found.note(name, f"cells are separated by {between}.")
    table = _below(top, cells, name, part, found)
    return replace(table, tells_empty=tells_empty, if_shown=tells_empty)


def _from_workbook(source: Source, part: str, options: ReadOptions, found: Findings) -> Table:
    names = files.sheet_names(source.path)
    wanted = options.sheet or source.sheet
    named = [name for name in names if folded(name) == folded(wanted or part)]
    if wanted and not named:
        raise InputError(
            f"{source.path.name}: there is no sheet {quoted(wanted)}. "
            f"Choose from {listed(map(quoted, names))}."
        )
    likeness = _likeness(part, options)
    grids = {name: files.read_sheet(source.path, name) for name in named[:1] or names}
    starts = {
        name: grid.head(_rows_needed(options)).values.tolist() for name, grid in grids.items()
    }
    sheet = max(starts, key=lambda name: _sense(starts[name], likeness), default="")
    name = f"{source.path.name}, sheet {quoted(sheet)}"
    top = _header_row(starts.get(sheet, []), likeness, name, part, options)
    return _below(top, grids[sheet], name, part, found)


def _sense(rows: _Rows, likeness: Callable[[list[str]], float]) -> float:
    """Rate the best row of headings. Where none is ours, a form's first row will do."""
    is_form = any(len(row) > 2 and is_time(row[0]) for row in rows)
    return max(map(likeness, rows), default=0) + is_form * min(len(rows[0]), 10) / 10 if rows else 0


def _rows_needed(options: ReadOptions) -> int:
    return max(_ROWS_SEARCHED, options.header_row or 0)


def _likeness(part: str, options: ReadOptions) -> Callable[[list[str]], float]:
    """Return a measure of how much a row looks like the headings of this part."""
    known = {heading for ours in COLUMNS[part] for heading in SYNONYMS.get(ours, [ours])}
    known |= {folded(heading) for _, heading in options.columns}

    def likeness(row: list[str]) -> float:
        cells = [_tidied(cell) for cell in row[:200] if 0 < len(cell) < 1000]
        count = len(known.intersection(map(folded, cells)))
        if part != "answers":
            return count
        count += sum(bool(MOODLE_HEADING.fullmatch(cell)) for cell in cells if len(cell) < 35)
        splits = filter(None, map(split_gap_heading, cells))
        # Bare numbers head gaps only if they count upwards; ids and dates have no siblings.
        names = [name for name, _ in set(splits) if re.search(r"[^\W\d]|^\d{1,4}$", name)]
        siblings = len(names) - len(set(names))
        return count + siblings + _numbers_in_sequence(cells) + 0.1 * bool(names)

    return likeness


def _numbers_in_sequence(cells: list[str]) -> int:
    return sum(cells[n : n + 3] == ["1", "2", "3"] for n in range(len(cells))) * 3


def _header_row(
    rows: _Rows, likeness: Callable[[list[str]], float], name: str, part: str, options: ReadOptions
) -> int:
    if not any(is_filled(cell) for row in rows for cell in row):
        raise InputError(f"{name}: it is empty. Export or save it again.")
    if options.header_row:
        if options.header_row > len(rows):
            raise InputError(f"{name}: it has no row {options.header_row}. Correct --header-row.")
        return options.header_row - 1
    stamped = [part == "answers" and any(map(is_time, row[:12])) for row in rows]
    scores = [0 if is_data else likeness(row) for row, is_data in zip(rows, stamped, strict=True)]
    for row, cells in enumerate(rows):  # LimeSurvey's codes, which its VV export puts below labels
        if any(cell.startswith("submitdate") for cell in cells):
            return row - (row > 0 and sum(map(is_filled, rows[row - 1])) == len(cells))
    if max(scores) < 1 and any(stamped[1:]) and not stamped[0]:  # a form, in its author's words
        return stamped.index(True) - 1
    if not max(scores):
        # The rows are not quoted here: without headings, they would be someone's data.
        raise InputError(
            f"{name}: no row of headings was found. Add one ({', '.join(COLUMNS[part])})"
            + ("." if part == "cuts" else ", or name yours with --column.")
        )
    return next(n for n, score in enumerate(scores) if score >= 0.7 * max(scores))


def _below(top: int, grid: pd.DataFrame, name: str, part: str, found: Findings) -> Table:
    grid = grid.set_axis(pd.RangeIndex(1, len(grid) + 1))
    if any(is_garbled("".join(cells.cat.categories.tolist())) for _, cells in grid.items()):
        grid = grid.apply(recode, change=ungarbled)
        found.note(name, "letters garbled by an earlier save, such as Ã© for é, were restored.")
    headings = [_tidied(cell) for cell in grid.iloc[top]]
    if top and part == "answers" and _numbers_in_sequence(headings):
        headings = _two_rows_joined([_tidied(cell) for cell in grid.iloc[top - 1]], headings)
    if top:
        found.note(name, f"the headings are in row {top + 1}; what stands above is not data.")
    width = max((n + 1 for n, heading in enumerate(headings) if heading), default=0)
    table = _data_rows(Table(name, headings, grid.iloc[top + 1 :]), found)
    for column in range(width, len(headings)):
        if (stray := each(table.cells[column], is_filled)).any():
            found.fault(
                table.place(table.cells.index[stray], column),
                "this cell has no heading. Put an answer or text that contains the separator "
                "in quotation marks, or give the column a heading.",
            )
            break
    return table


def _two_rows_joined(above: list[str], numbers: list[str]) -> list[str]:
    """Join passage names, each written once, to the gap numbers below them."""
    headings, passage = [], ""
    for name, number in zip(above, numbers, strict=True):
        passage = (name or passage) if number.isdigit() else ""
        headings.append(f"{passage} {number}".strip() if number else name)
    return headings


def _data_rows(table: Table, found: Findings) -> Table:
    filled = np.zeros(len(table.cells), dtype=bool)
    for _, cells in table.cells.items():
        filled |= each(cells, is_filled)
    if empty := np.count_nonzero(~np.trim_zeros(filled, "b")):
        found.note(table.name, f"skipped {counted(int(empty), 'empty row')}.")
    table = table.without(~filled)
    if len(again := _headings_again(table)):
        found.note(table.name, f"skipped {rows_named(again)}: the headings again.")
    if len(nobody := _keys_and_totals(table)):
        found.warn(table.name, f"skipped {rows_named(nobody)}: a key or a total.")
    table = table.without(table.cells.index.isin([*again, *nobody]))
    if table.cells.empty:
        raise EmptyTableError(f"{table.name}: there is nothing below the headings. Fill it in.")
    return table


def _headings_again(table: Table) -> pd.Index:
    """Find the rows that repeat the headings, as where two classes' lists were pasted together."""
    cells = table.cells
    headed = [(column, heading) for column, heading in enumerate(table.headings) if heading]
    for column, heading in headed[:3]:
        alike = [cell for cell in cells[column].unique() if _tidied(cell) == heading]
        cells = cells[cells[column].isin(alike)]
    return cells.index if len(headed) > 1 else cells.index[:0]


def _keys_and_totals(table: Table) -> list[int]:
    """Find rows at the top or the bottom whose first cell says that they are nobody's."""
    if table.cells.empty or (table.is_frame and table.under(["text"])):
        return []
    first, texts = table.cells.iloc[:, 0], table.cells[table.under(SYNONYMS["text"])]
    who = table.under([*ID_HEADINGS, *itertools.chain(*PERSONAL_HEADINGS)])
    identities = table.cells[[column for column in who if column]]
    edges = {*first.index[:_ROWS_AT_EDGE], *first.index[-_ROWS_AT_EDGE:]}
    return [
        row
        for row in sorted(edges)
        if _NOBODY.fullmatch(first[row].strip().lower())
        # In a long table, several rows with one id are a person; a passage may be called "mean".
        and (first == first[row]).sum() == 1
        and not any(len(text.split()) > 2 for text in texts.loc[row])
        and not any(map(is_filled, identities.loc[row]))  # Key and Sum are surnames too
    ]


def _tidied(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", heading).split())
