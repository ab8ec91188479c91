"""Recognise how a table of answers is arranged, and read it that way."""

from dataclasses import dataclass, field, replace

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import exports, limits
from ctestlab.study.findings import PEOPLE_NAMED, Findings, counted, listed, quoted
from ctestlab.study.headings import loosely, split_gap_heading
from ctestlab.study.identities import identify
from ctestlab.study.long import given_entries, long_entries, repeated, require_ids
from ctestlab.study.marking import NO_PASSAGES, scored
from ctestlab.study.matching import Matcher
from ctestlab.study.moodle import moodle_blocks, slots_of
from ctestlab.study.options import ReadOptions
from ctestlab.study.passages import PassageSet
from ctestlab.study.people import (
    PROPERTIES,
    kept_beside_answers,
    kept_columns,
    properties_beside_answers,
)
from ctestlab.study.table import Table, each, recode
from ctestlab.study.totals import read_totals, score_columns
from ctestlab.study.trials import as_wide, list_column
from ctestlab.study.values import is_missing, tidy_id, whole_number
from ctestlab.study.wide import Block, entries_of, gap_columns, wide_blocks, with_blanks_settled

_LAYOUTS = {
    "long": "a long table, with a row for each gap",
    "wide": "a wide table, with a column for each gap",
    "totals": "totals, with a score for each person's passage",
    "moodle": "Moodle's quiz responses",
    "qualtrics": "a Qualtrics export",
    "limesurvey": "a LimeSurvey export",
    "survey": "the responses to a form or survey",
}


@dataclass(frozen=True)
class Answers:
    """What a table of answers held.

    Attributes:
        rows: as `Study.answers`, but categorical and indexed by the file's rows.
        people: what the table says about people, by ``person_id``.
        stand_ins: the id that stands in for each name or address.
        cautions: as in `Study`.
    """

    rows: pd.DataFrame
    people: pd.DataFrame
    stand_ins: dict[str, str]
    cautions: dict[str, str] = field(default_factory=dict)


def read_answers(table: Table, matcher: Matcher, options: ReadOptions, found: Findings) -> Answers:
    """Read and score a table of any layout."""
    if (lists := list_column(table)) is not None:
        table = as_wide(table, lists, matcher, found)
    layout = options.layout or _layout_of(table)
    may_be_totals = layout in ("wide", "survey") and not options.layout
    scores = score_columns(table, matcher) if may_be_totals else {}
    groups = gap_columns(table, matcher) if scores else {}
    names = [name for name, group in groups.items() if any(c not in scores for c, _ in group)]
    has_gaps = any(table.find("passage_id") is not None or matcher.by_name(n, "") for n in names)
    if scores and not has_gaps:
        return _totals(table, scores, matcher, found)
    found.note(table.name, f"read as {_LAYOUTS[layout]} (see --layout).")
    if layout == "long":
        entries, people = long_entries(table, matcher, options, found)
        found.note(table.name, "an empty cell was left blank and is wrong; no row is not given.")
        ids = people.ids[people.ids != ""]
        known = kept_beside_answers(table, ids, options, found)
        entries, cautions = given_entries(entries, table, options, found)
        answers = Answers(entries, known, people.stand_ins, cautions)
    else:
        answers, ids = _by_person(table, layout, matcher, options, found)
    answers = _once_each(answers, table, options, found)
    rows = _without_dropped_gaps(answers.rows, table, matcher, found)
    rows = scored(rows, table, matcher, found)
    _check_split_ids(rows, table, found)
    if len(rows):
        idle = ids.drop_duplicates().astype(str)
        idle = idle[~idle.isin(rows["person_id"].unique())]
        can_count = layout != "long" and options.empty_passage != "wrong"
        remedy = "To give them a score of 0, use --empty-passage wrong." * can_count
        found.leave_out(table.name, idle.to_dict(), "no answers", remedy)
    return replace(answers, rows=rows)


def _totals(table: Table, scores: dict[int, str], matcher: Matcher, found: Findings) -> Answers:
    found.note(table.name, f"read as {_LAYOUTS['totals']}. An empty cell was not given.")
    used = table.optional("passage_id", "gaps", *PROPERTIES)
    others = [c for c in range(len(table.headings)) if c not in {*scores, *used.values()}]
    people = identify(table, others, False, found)
    require_ids(people, table, found)
    ids = people.ids.astype(str)
    rows = read_totals(table, scores, ids, matcher, found)
    used = used if people.column is None else {"person_id": people.column} | used
    table.describe(used | kept_columns(table, matcher.options), found, also=scores)
    found.leave_out(table.name, ids[~ids.isin(rows["person_id"])].to_dict(), "no answers")
    known = properties_beside_answers(table, ids, matcher.options, found)
    known = known.combine_first(kept_beside_answers(table, ids, matcher.options, found))
    return Answers(rows, known, people.stand_ins)


def outline_of(table: Table) -> PassageSet:
    """Take the passages' ids and sizes from a table of marks or totals that comes without texts."""
    places = table.optional("passage_id", "gap")
    sizes: dict[str, int] = {}
    for column, heading in enumerate(table.headings):
        name, number = split_gap_heading(heading) or ("", None)
        cells = [cell for cell in table.cells[column].unique() if not is_missing(cell)]
        if number and (
            not cells
            or {cell.lower() for cell in cells} & {"0", "1", "0.0", "1.0", "true", "false"}
        ):
            sizes[name] = max(sizes.get(name, 0), number)
    if "passage_id" in places:
        names = recode(table.cells[places["passage_id"]], tidy_id).astype(str)
        gaps = pd.Series(max(sizes.values(), default=0), names.index)
        if "gap" in places:
            gaps[:] = each(table.cells[places["gap"]], whole_number, int)
        sizes = gaps.clip(0, limits.PASSAGE_CHARACTERS).groupby(names, sort=False).max().to_dict()
    else:
        sizes = {name: size for name, size in sizes.items() if size > 1}
    if not (sizes := {name: size for name, size in sizes.items() if name}):
        raise InputError(NO_PASSAGES)
    return PassageSet.outline(sizes)


def looks_like_answers(table: Table) -> bool:
    """Tell people's answers from the tables that our commands write."""
    if list_column(table) is not None:
        return True
    if table.find("passage_id") is not None and table.find("person_id") is None:
        return False
    names = [split[0] for split in map(split_gap_heading, table.headings) if split]
    return _layout_of(table) != "wide" or len(set(names)) < len(names)


def _layout_of(table: Table) -> str:
    long_columns = table.optional("passage_id", "gap", "answer", "correct")
    if "gap" in long_columns or {"passage_id", "answer"} <= long_columns.keys():
        return "long"
    tool = exports.tool_of(table)
    return "moodle" if tool != "qualtrics" and slots_of(table) else tool or "wide"


def _by_person(
    table: Table, layout: str, matcher: Matcher, options: ReadOptions, found: Findings
) -> tuple[Answers, pd.Series]:
    """Read any layout that has a row for each person or attempt. Also say whose each row is."""
    slots = slots_of(table) if layout == "moodle" else []
    groups = {} if layout == "moodle" else gap_columns(table, matcher)
    gaps = {slot.response for slot in slots} | {c for group in groups.values() for c, _ in group}
    no_answers = InputError(
        f"{table.name}: no answers were found. Use the columns person_id, passage_id, gap "
        "and answer, or a column for each gap, headed as in market_1. From Moodle, download "
        "the responses and not the grades."
    )
    if table.cells.empty or (layout == "moodle" and not slots):
        raise no_answers
    whole, (table, skipped) = table, exports.real_attempts(table, layout, options, found)
    is_export, has_properties = layout != "wide", layout in ("wide", "survey")
    used = table.optional("passage_id", *PROPERTIES) if has_properties else {}
    others = [c for c in range(len(table.headings)) if c not in gaps and c not in used.values()]
    people = identify(table, others, is_export, found)
    require_ids(people, table, found)
    for (reason, flag), rows in skipped.items():
        whose = identify(whole, others, is_export, Findings()).as_called_in(people.stand_ins)
        found.leave_out(table.name, whose[rows].to_dict(), reason, f"To keep them, use {flag}.")
    if "passage_id" in used and len(groups) == 1:  # a row for each person's passage
        ids, retests = people.ids[people.ids != ""].astype(str), pd.Series(dtype=str)
    else:
        ids, retests = exports.chosen_attempts(table, people, layout, options, found)
    table = table.without(~table.cells.index.isin(ids.index))

    if layout == "moodle":
        blocks, cautions = moodle_blocks(table, slots, ids, matcher, found)
    else:
        free = sorted({*gaps, *others} - {people.column})
        blocks, cautions = wide_blocks(table, free, layout, matcher, found), {}
        if blocks := [(id_, block) for id_, block in blocks if block.columns]:
            blocks, cautions = with_blanks_settled(blocks, whole, layout, ids, matcher, found)
        elif not gaps:
            raise no_answers
    known = pd.DataFrame()
    if has_properties:
        known = properties_beside_answers(table, ids, options, found)
    used = {ours: column for ours, column in used.items() if ours in ("passage_id", *known)}
    known = known.combine_first(kept_beside_answers(table, ids, options, found))
    used = used if people.column is None else {"person_id": people.column} | used
    _describe(table, used | kept_columns(table, options), blocks, found)
    known = known.combine_first(retests.to_frame("retest_id"))
    return Answers(entries_of(blocks, ids), known, people.stand_ins, cautions), ids


def _describe(
    table: Table, used: dict[str, int], blocks: list[tuple[str, Block]], found: Findings
) -> None:
    spans = []
    for id_, block in blocks:
        ends = dict.fromkeys(table.headings[c] for c in block.columns[:1] + block.columns[-1:])
        spans.append(f"{' to '.join(map(quoted, ends))} for {quoted(id_)}")
    if spans:
        found.note(table.name, f"answers read from {listed(dict.fromkeys(spans), 30)}.")
    table.describe(used, found, also=[c for _, block in blocks for c in block.columns])


def _without_dropped_gaps(
    rows: pd.DataFrame, table: Table, matcher: Matcher, found: Findings
) -> pd.DataFrame:
    """Apply ``--drop-gap``. The passage keeps the gap, so that the others keep their numbers."""
    own_ids = {loosely(name): id_ for id_, name in matcher.names.items()}
    for name, gap in matcher.options.drop_gaps:
        id_ = own_ids.get(loosely(name)) or matcher.by_name(name, "--drop-gap")
        if id_ and 1 <= gap <= matcher.size(id_):
            dropped = (rows["passage_id"] == id_) & (rows["gap"] == gap)
            rows, count = rows[~dropped], counted(int(dropped.sum()), "answer")
            found.warn(table.name, f"left out by --drop-gap: {count} to {quoted(name)}, gap {gap}.")
        elif id_:
            found.fault("--drop-gap", f"{quoted(name)} has the gaps 1 to {matcher.size(id_)}.")
        elif not matcher.is_left_out(name):
            ids = listed(quoted(matcher.names.get(id_, id_)) for id_ in matcher.bank.passages)
            found.fault("--drop-gap", f"unknown passage {quoted(name)}. The passages are {ids}.")
    return rows


def _check_split_ids(rows: pd.DataFrame, table: Table, found: Findings) -> None:
    """Stop at ids such as 007 and 7 that share no gap, as the parts of one sheet would."""
    ids = pd.Index(rows["person_id"].unique()).astype(str)
    alike = ids[ids.str.lstrip("0").str.casefold().duplicated(keep=False)]
    own = rows[rows["person_id"].isin(alike)]
    for _, same in own.groupby(recode(own["person_id"], lambda id_: id_.lstrip("0").casefold())):
        if not same.duplicated(["passage_id", "gap"]).any():
            found.fault(
                table.place(same.index.unique()),
                f"the ids {listed(map(quoted, same['person_id'].unique()))} differ only in case or "
                "leading zeros. Make them the same for one person, or clearly different for two.",
            )


def _once_each(answers: Answers, table: Table, options: ReadOptions, found: Findings) -> Answers:
    """Settle gaps that one person answered more than once."""
    rows, key = answers.rows, ["person_id", "passage_id", "gap"]
    again = rows.duplicated(key, keep="last" if options.attempt == "last" else "first").to_numpy()
    if not again.any():
        return answers
    repeats = counted(int(again.sum()), "repeated answer")
    if options.attempt == "all":
        earlier = rows.groupby(key, observed=True).cumcount().to_numpy()
        sittings = exports.sitting_ids(rows["person_id"], earlier)
        returned = rows["person_id"].isin(rows["person_id"][again]).to_numpy()
        retests = rows["person_id"][returned].astype(str).set_axis(sittings[returned])
        known = retests[~retests.index.duplicated()].to_frame("retest_id")
        found.note(table.name, f"{repeats} count as later sittings, in the order of the rows.")
        rows = rows.assign(person_id=sittings.astype("category"))
        return replace(answers, rows=rows, people=answers.people.combine_first(known))
    if options.attempt:
        people = listed(map(quoted, rows["person_id"][again].unique()), PEOPLE_NAMED)
        found.warn(table.name, f"skipped {repeats} of {people}; the {options.attempt} row counts.")
    else:
        remedy = "Delete the surplus, or use --attempt first, last or all."
        repeated(rows, "person_id", table, remedy, found)
    return replace(answers, rows=rows[~again])
