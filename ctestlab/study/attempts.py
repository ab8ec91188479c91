"""Decide which rows of an export count: no labels, previews, unfinished or repeated attempts."""

# ruff: noqa: SIM905  (lists of words read better without quotation marks)

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import values
from ctestlab.study.findings import Findings, counted, quoted, rows_named
from ctestlab.study.headings import folded
from ctestlab.study.options import ReadOptions
from ctestlab.study.people import Identities
from ctestlab.study.table import Table, each, is_filled

# All spelt as `folded` leaves them.
_STATE = "state status etat statut estado stato".split()
_COMPLETED = "completed beendet termine finalizado completato completo voltooid".split()
_STARTED = """startedon started startdate datestarted begonnenam begonnen commencele commence
    comenzadoel iniziato iniciadoem gestartop date timestamp""".split()
_OPEN_STATES = """inprogress overdue neversubmitted abandoned notyetstarted inbearbeitung
    uberfallig nieabgegeben niemalsabgegeben encours enretard jamaisremis encurso atrasado
    nuncapresento incorso""".split()
_FALSE = "false 0 falsch faux falso onwaar no".split()
_NOT_REAL = "surveypreview surveytest spam offlinesurveypreview 1 2 8 9 12 17".split()
_SUBMITTED = "submitdate datesubmitted datumabgeschickt datedesoumission".split()


def without_labels(table: Table, found: Findings) -> Table:
    """Drop the rows of question texts and import ids below Qualtrics's headings."""
    top = table.cells.head(2).astype(str)
    is_import = top.apply(lambda cells: cells.str.contains('"ImportId"')).any(axis=1).to_numpy()
    dates = table.under(["startdate", "enddate", "recordeddate", "progress"])
    has_label = bool(dates) and re.fullmatch(r"\D+", top[dates[0]].iloc[0]) is not None
    count = 2 if is_import[1:].any() else int(has_label or is_import[0])
    if count:
        found.note(table.name, f"skipped {rows_named(top.index[:count])}: Qualtrics's labels.")
    return table.without(np.arange(len(table.cells)) < count)


def real_attempts(
    table: Table, layout: str, options: ReadOptions, found: Findings
) -> tuple[Table, dict[tuple[str, str], pd.Index]]:
    """Drop previews and unfinished attempts. Also return those rows, by reason and option."""
    skipped = {}
    rules = [
        (_previews, options.keep_previews, "a preview, test or spam", "--keep-previews"),
        (unfinished, options.keep_unfinished, "unfinished", "--keep-unfinished"),
    ]
    for rule, keep, reason, flag in rules:
        if not (matching := rule(table, layout)).any():
            continue
        rows = rows_named(table.cells.index[matching])
        if keep:
            found.note(table.name, f"kept {rows}, though {reason} (by {flag}).")
        elif matching.all():
            raise InputError(f"{table.name}: every row is {reason}. To score them, use {flag}.")
        else:
            skipped[reason, flag] = table.cells.index[matching]
            table = table.without(matching)
    return table, skipped


def chosen_attempts(
    table: Table, people: Identities, is_export: bool, options: ReadOptions, found: Findings
) -> tuple[pd.Series, pd.Series]:
    """Return the id for each row that counts, and the ``retest_id`` of any repeated sittings."""
    ids = people.ids[people.ids != ""].astype(str)
    repeats = ids[ids.duplicated(keep=False)]
    if repeats.empty:
        return ids, repeats
    if not is_export and options.attempt is None:
        remedy = "Give each person an id of their own, or use --attempt first, last or all."
        table.flag(repeats, people.column, lambda i: f"duplicate id {quoted(i)}. {remedy}", found)
        return ids.drop_duplicates(), repeats[:0]
    repeats, order = _in_order(repeats, table, options)
    who = counted(repeats.nunique(), "person", "people")
    if options.attempt == "all":
        sittings = sitting_ids(repeats, repeats.groupby(repeats).cumcount().to_numpy())
        found.note(table.name, f"{who} had several attempts; each is a sitting, {order}.")
        return sittings.combine_first(ids), repeats.set_axis(sittings)
    keep = options.attempt or "first"
    skipped = repeats.index[repeats.duplicated(keep=keep)].sort_values()
    found.leave_out(
        table.name,
        ids[skipped].to_dict(),
        "a later attempt" if keep == "first" else "an earlier attempt",
        f"The {keep} counts, {order} (see --attempt).",
    )
    return ids.drop(skipped), repeats[:0]


def sitting_ids(ids: pd.Series, earlier: np.ndarray) -> pd.Series:
    """Call a person's second sitting ``007#2``, given how many came before each."""
    return ids.astype(str) + np.where(earlier > 0, np.char.add("#", (earlier + 1).astype(str)), "")


def _in_order(repeats: pd.Series, table: Table, options: ReadOptions) -> tuple[pd.Series, str]:
    for column in table.under([*_STARTED, *_COMPLETED, *_SUBMITTED]):
        order = options.date_order or values.date_order(table.cells[column].unique())
        cells = table.cells.loc[repeats.index, column]
        times = pd.Series([values.date(cell, order) if order else None for cell in cells])
        if times.notna().all():
            by_time = repeats.iloc[times.argsort(kind="stable")]
            return by_time, f"in the order of {table.column_named(column)}"
    return repeats, "in the order of the rows"


def _previews(table: Table, layout: str) -> np.ndarray:
    if layout != "qualtrics":
        return np.zeros(len(table.cells), dtype=bool)
    by_status = _any(table, table.under(["status"]), _among(_NOT_REAL))
    return by_status | _any(
        table, table.under(["distributionchannel"]), _among(["preview", "test"])
    )


def unfinished(table: Table, layout: str) -> np.ndarray:
    """Say for each row whether its attempt was never submitted."""
    if layout == "moodle":
        # In any language, the time of completion stands two columns before the grade.
        grades = [c for c, heading in enumerate(table.headings) if re.search(r"/\d+[.,]", heading)]
        completed = table.under(_COMPLETED) or [column - 2 for column in grades[:1] if column > 1]
        by_time = _any(table, completed, lambda cell: cell.strip() == "-")
        return by_time | _any(table, table.under(_STATE), _among(_OPEN_STATES))
    if layout == "qualtrics":
        return _any(table, table.under(["finished"]), _among(_FALSE))
    submitted = table.under(_SUBMITTED) if layout == "limesurvey" else []
    return _any(table, submitted, lambda cell: not is_filled(cell))


def shows_attempt(table: Table) -> np.ndarray:
    """Say for each row whether its state or time shows that it is somebody's attempt at all."""
    return _any(table, table.under([*_STATE, *_COMPLETED]), lambda cell: bool(folded(cell)))


def _among(words: Iterable[str]) -> Callable[[str], bool]:
    return lambda cell: folded(cell) in words


def _any(table: Table, columns: list[int], test: Callable[[str], bool]) -> np.ndarray:
    matching = np.zeros(len(table.cells), dtype=bool)
    for column in columns:
        matching |= each(table.cells[column], test)
    return matching
