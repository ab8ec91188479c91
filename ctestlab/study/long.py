"""Tables with a row for each gap: the project's own form of answers and of ratings."""

from collections import Counter

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import blanks
from ctestlab.study.findings import Findings, counted, listed, quoted, rows_named
from ctestlab.study.identities import Identities, ids_in
from ctestlab.study.marking import are_marks
from ctestlab.study.matching import Matcher, Tally, is_typed
from ctestlab.study.options import ReadOptions
from ctestlab.study.people import kept_columns
from ctestlab.study.table import Table, each, is_filled, recode
from ctestlab.study.values import is_unknown, tidy_id, whole_number

_NAMES_EXAMINED = 60  # for a hint in a message; more are not listed anyway


def long_entries(
    table: Table, matcher: Matcher, options: ReadOptions, found: Findings
) -> tuple[pd.DataFrame, Identities]:
    """Read a row for each gap. Marks beside typed answers become the column ``mark``."""
    with found.carrying_on():
        _cell_column(table, options)
    columns = table.require("person_id", "passage_id", "gap")
    cell_name, cell_column = _cell_column(table, options)
    table.describe(columns | {cell_name: cell_column} | kept_columns(table, options), found)
    people = ids_in(table, columns["person_id"], found)
    require_ids(people, table, found)
    answers = table.cells[cell_column]
    entries = pd.DataFrame({"person_id": people.ids, "answer": answers, "column": cell_column})
    if cell_name == "answer" and (marks := table.find("correct")) is not None:
        entries["mark"] = table.cells[marks]
    entries, valid = with_places(entries, table, matcher, found)
    return entries[valid & (people.ids != "").to_numpy()], people


def given_entries(
    entries: pd.DataFrame, table: Table, options: ReadOptions, found: Findings
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Drop the passages that were not given, and return `Study.cautions`."""
    marks = are_marks(entries, table, options)
    empty = blanks.BLANK if not marks else blanks.UNSEEN if table.is_frame else blanks.EMPTY
    flags = each(entries["answer"], blanks.flagging("long", marks, empty, options), np.uint8)
    if not options.empty_passage and np.isin(flags, [blanks.ANSWER, blanks.BLANK]).all():
        return entries, {}
    passages = entries.groupby(["person_id", "passage_id"], observed=True)
    taken, place = passages.size().reset_index(name="gaps"), passages.ngroup().to_numpy()
    joined = np.zeros(len(taken), np.uint8)
    np.bitwise_or.at(joined, place, flags)
    taken = taken.astype({"person_id": str, "passage_id": str}).assign(flags=joined)
    counts, cautions = blanks.passages_that_count(taken, table.name, options, found)
    return entries[counts[place]], cautions


def require_ids(people: Identities, table: Table, found: Findings) -> None:
    """Record the rows that name nobody."""
    nobody = people.ids[people.ids == ""]
    table.flag(nobody, people.column, lambda _: "the id is empty. Fill it in.", found)


def with_places(
    rows: pd.DataFrame, table: Table, matcher: Matcher, found: Findings
) -> tuple[pd.DataFrame, np.ndarray]:
    """Add the table's ``passage_id`` and ``gap``, and say in which rows both exist."""
    passage_column, gap_column = table.require("passage_id", "gap").values()
    names = recode(table.cells[passage_column], tidy_id)
    written = table.cells[gap_column]
    gaps = each(written, whole_number, np.int64)
    remedy = "is not a gap's number. Count each passage's gaps from 1."
    table.flag(written[gaps < 0], gap_column, lambda cell: f"{quoted(cell)} {remedy}", found)

    ids = _matched(rows.assign(name=names, gap=gaps), table, passage_column, matcher, found)
    passage_ids = recode(names, lambda name: ids.get(name) or "")
    known = (passage_ids != "").to_numpy()
    sizes = {id_: len(passage.gaps) for id_, passage in matcher.bank.passages.items()}
    exists = (gaps >= 1) & (gaps <= each(passage_ids, lambda id_: sizes.get(id_, 0), np.int64))
    rows = rows.assign(passage_id=passage_ids, gap=gaps)
    lacking = rows[known & ~exists & (gaps >= 0)]
    # In a passage without any gaps, one message does for all of them.
    places = [
        (id_, gap if sizes[id_] else 1)
        for id_, gap in zip(lacking["passage_id"], lacking["gap"], strict=True)
    ]
    lacking_places = pd.Series(places, index=lacking.index, dtype=object)
    table.flag(lacking_places, gap_column, lambda place: matcher.lacking(*place), found)
    return rows, known & exists


def _matched(
    rows: pd.DataFrame, table: Table, column: int, matcher: Matcher, found: Findings
) -> dict[str, str | None]:
    all_names = rows["name"].unique().tolist()
    left_out = {name for name in all_names if matcher.is_left_out(name)}
    if ignored := [quoted(name) for name in matcher.options.ignore if name in left_out]:
        found.note(table.name, f"left out by --ignore: the rows of {listed(ignored)}.")
    ids = {name: matcher.by_name(name, table.name) for name in all_names if name not in left_out}
    # A number that we gave a passage proves nothing, so its key has the last word.
    open_ = [name for name, id_ in ids.items() if id_ is None or id_ in matcher.bank.unnamed]
    tallies = _tallies(rows, open_ if matcher.bank.unnamed else open_[:_NAMES_EXAMINED])
    for name in open_ if matcher.bank.unnamed else []:
        if name and not matcher.is_forced(name):
            ids[name] = matcher.by_key(name, tallies[name], table.name) or ids[name]
        if ids[name] is None and len(ids) == len(matcher.bank.passages) == 1:
            ids[name] = next(iter(matcher.bank.passages))
        if id_ := ids[name]:
            matcher.adopt(name, id_)
    unknown = rows["name"][rows["name"].isin([name for name in open_ if ids[name] is None])]
    table.flag(unknown, column, lambda name: matcher.unknown(name, tallies[name]), found)
    return ids


def _tallies(rows: pd.DataFrame, names: list[str]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {name: Counter() for name in names}
    if names and "answer" in rows:
        typed = rows[rows["name"].isin(names) & each(rows["answer"], is_typed)]
        counts = typed.groupby(["name", "gap", "answer"], observed=True).size()
        for (name, gap, answer), count in counts.items():
            tallies[name][gap, answer] = count
    return tallies


def _cell_column(table: Table, options: ReadOptions) -> tuple[str, int]:
    """Choose the typed answers, unless there are none or marks were asked for."""
    columns = table.optional("answer", "correct")
    if not columns:
        raise InputError(table.lacks("answer") + " A 0/1 column correct will also do.")
    if len(columns) == 2:
        typed = each(table.cells[columns["answer"]], is_filled).any()
        del columns["correct" if typed and options.cells != "marks" else "answer"]
    return columns.popitem()


def repeated(rows: pd.DataFrame, who: str, table: Table, remedy: str, found: Findings) -> None:
    """Record each person's or rater's gap that has more than one row."""
    key = [who, "passage_id", "gap"]
    twice = rows[rows.duplicated(key, keep=False)]
    groups = twice.groupby([who, "passage_id"], observed=True, sort=False)
    for number, ((someone, passage_id), same) in enumerate(groups):
        if number == _NAMES_EXAMINED:
            more = counted(groups.ngroups - number, "more passage")
            found.fault(table.name, f"duplicate rows in {more}.")
            break
        found.fault(
            table.place(same.index.unique()),
            f"duplicate entries of {quoted(someone)} for passage {quoted(passage_id)}, "
            f"gap {listed(same['gap'].unique())}. {remedy}",
        )


def read_ratings(table: Table, matcher: Matcher, found: Findings) -> pd.DataFrame:
    """Return ``rater_id, passage_id, gap, class``, where the class runs from 1 to 4."""
    columns = table.require("rater_id", "passage_id", "gap", "class")
    table.describe(columns, found)
    if (unrated := each(table.cells[columns["class"]], is_unknown)).any():
        found.note(table.name, f"skipped {rows_named(table.cells.index[unrated])}: no class.")
        table = table.without(unrated)
    raters = ids_in(table, columns["rater_id"], found)
    require_ids(raters, table, found)
    written = table.cells[columns["class"]]
    classes = each(written, whole_number, np.int64)
    remedy = "is not a class. Use 1 (easy), 2, 3 or 4 (hard)."
    odd = written[(classes < 1) | (classes > 4)]
    table.flag(odd, columns["class"], lambda cell: f"{quoted(cell)} {remedy}", found)
    rows = pd.DataFrame({"rater_id": raters.ids, "class": classes})
    rows, valid = with_places(rows, table, matcher, found)
    repeated(rows[valid], "rater_id", table, "Keep one row for each.", found)
    return rows.loc[valid, list(columns)]
