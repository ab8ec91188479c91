"""Recognise how a table of answers is arranged, and read it that way."""

from dataclasses import dataclass, replace

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.answers import attempts
from ctestlab.study.answers.blocks import Block, entries_of
from ctestlab.study.answers.long import long_entries, repeated, require_ids
from ctestlab.study.answers.matching import Matcher
from ctestlab.study.answers.moodle import moodle_blocks, response_columns
from ctestlab.study.answers.scoring import scored
from ctestlab.study.answers.wide import gap_columns, wide_blocks
from ctestlab.study.files.table import Table
from ctestlab.study.findings import Findings, counted, listed, quoted, rows_named
from ctestlab.study.identity import identify
from ctestlab.study.options import ReadOptions
from ctestlab.study.people import PROPERTIES, properties_beside_answers

_LAYOUTS = {
    "long": "a long table, with a row for each gap",
    "wide": "a wide table, with a column for each gap",
    "moodle": "Moodle's quiz responses",
    "qualtrics": "a Qualtrics export",
    "limesurvey": "a LimeSurvey export",
}


@dataclass(frozen=True)
class Answers:
    """What a table of answers held.

    Attributes:
        rows: as `Study.answers`, but categorical and indexed by the file's rows.
        people: what the table says about people, by ``person_id``.
        stand_ins: the id that stands in for each name or address.
    """

    rows: pd.DataFrame
    people: pd.DataFrame
    stand_ins: dict[str, str]


def read_answers(table: Table, matcher: Matcher, options: ReadOptions, found: Findings) -> Answers:
    """Read and score a table of any layout."""
    layout = options.layout or _layout_of(table)
    found.note(table.name, f"read as {_LAYOUTS[layout]} (see --layout).")
    if layout == "long":
        entries, people = long_entries(table, matcher, options, found)
        found.note(table.name, "an empty cell was left blank and is wrong; no row is not given.")
        answers = Answers(entries, pd.DataFrame(), people.stand_ins)
    else:
        answers = _by_person(table, layout, matcher, options, found)
    answers = _once_each(answers, table, options, found)
    return replace(answers, rows=scored(answers.rows, table, matcher.bank, options, found))


def _layout_of(table: Table) -> str:
    long_columns = table.optional("passage_id", "gap", "answer", "correct")
    if "gap" in long_columns or {"passage_id", "answer"} <= long_columns.keys():
        return "long"
    first_rows = table.cells.head(2).to_numpy().ravel()
    if len(table.under(["responseid", "startdate", "finished", "recordeddate"])) > 2 or any(
        '"ImportId"' in cell for cell in first_rows
    ):
        return "qualtrics"
    if response_columns(table):
        return "moodle"
    if table.under(["submitdate", "datesubmitted", "lastpage", "startlanguage"]) or any(
        "[SQ" in heading.upper() for heading in table.headings
    ):
        return "limesurvey"
    return "wide"


def _by_person(
    table: Table, layout: str, matcher: Matcher, options: ReadOptions, found: Findings
) -> Answers:
    """Read any layout that has a row for each person or attempt."""
    if layout == "qualtrics":
        table = attempts.without_labels(table, found)
    responses = response_columns(table) if layout == "moodle" else {}
    groups = {} if layout == "moodle" else gap_columns(table, matcher)
    gaps = {*responses, *(column for columns in groups.values() for column, _ in columns)}
    if not gaps or table.cells.empty:
        raise InputError(
            f"{table.name}: no answers were found. Use the columns person_id, passage_id, gap "
            "and answer, or a column for each gap, headed as in market_1. From Moodle, download "
            "the responses and not the grades."
        )
    table = attempts.real_attempts(table, layout, options, found)
    is_export = layout != "wide"
    used = {} if is_export else table.optional("passage_id", *PROPERTIES)
    others = [c for c in range(len(table.headings)) if c not in gaps and c not in used.values()]
    people = identify(table, others, is_export, found)
    require_ids(people, table, found)
    if "passage_id" in used and len(groups) == 1:  # a row for each person's passage
        ids, retests = people.ids[people.ids != ""].astype(str), pd.Series(dtype=str)
    else:
        ids, retests = attempts.chosen_attempts(table, people, is_export, options, found)
    table = table.without(~table.cells.index.isin(ids.index))

    if layout == "moodle":
        blocks = moodle_blocks(table, responses, matcher, found)
    else:
        blocks = wide_blocks(table, groups, layout, matcher, found)
    entries = entries_of(blocks, ids, all_given=options.empty_passage == "wrong")
    known = pd.DataFrame() if is_export else properties_beside_answers(table, ids, options, found)
    used = {ours: column for ours, column in used.items() if ours in ("passage_id", *known)}
    used = used if people.column is None else {"person_id": people.column} | used
    _describe(table, used, blocks, found)
    if blocks and len(idle := ids.index.difference(entries.index)):
        found.note(table.name, f"skipped {rows_named(idle)}: no passage was given.")
    return Answers(entries, known.combine_first(retests.to_frame("retest_id")), people.stand_ins)


def _describe(
    table: Table, used: dict[str, int], blocks: list[tuple[str, Block]], found: Findings
) -> None:
    spans = []
    for id_, block in blocks:
        ends = dict.fromkeys(table.headings[c] for c in block.columns[:1] + block.columns[-1:])
        spans.append(f"{' to '.join(map(quoted, ends))} for {quoted(id_)}")
    if spans:
        found.note(table.name, f"answers read from {listed(spans, 30)}.")
    table.describe(used, found, also=[c for _, block in blocks for c in block.columns])


def _once_each(answers: Answers, table: Table, options: ReadOptions, found: Findings) -> Answers:
    """Settle gaps that one person answered more than once."""
    rows, key = answers.rows, ["person_id", "passage_id", "gap"]
    again = rows.duplicated(key, keep="last" if options.attempt == "last" else "first").to_numpy()
    if not again.any():
        return answers
    repeats = counted(int(again.sum()), "repeated answer")
    if options.attempt == "all":
        earlier = rows.groupby(key, observed=True).cumcount().to_numpy()
        sittings = attempts.sitting_ids(rows["person_id"], earlier)
        returned = rows["person_id"].isin(rows["person_id"][again]).to_numpy()
        retests = rows["person_id"][returned].astype(str).set_axis(sittings[returned])
        known = retests[~retests.index.duplicated()].to_frame("retest_id")
        found.note(table.name, f"{repeats} count as later sittings, in the order of the rows.")
        rows = rows.assign(person_id=sittings.astype("category"))
        return replace(answers, rows=rows, people=answers.people.combine_first(known))
    if options.attempt:
        found.note(table.name, f"skipped {repeats}; the {options.attempt} row counts.")
    else:
        remedy = "Delete the surplus, or use --attempt first, last or all."
        repeated(rows, "person_id", table, remedy, found)
    return replace(answers, rows=rows[~again])
