"""Decide whether a passage without any answer was left blank or was never given.

A score rests on the person's own cells. The other rows only decide whether to stop and ask.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from ctestlab.study.findings import PEOPLE_NAMED, Findings, counted, listed, quoted
from ctestlab.study.options import ReadOptions
from ctestlab.study.values import is_code, whole_number

# What a cell shows. A passage has the flags of all its cells.
ANSWER, BLANK, EMPTY, UNSEEN, CODE, _NA = (1 << bit for bit in range(6))
_UNTYPED = {"NA", "N/A", "#N/A", "#NV", "#NULL!", "NaN", "NULL"}  # as programs write it
NA_WORDS = {*_UNTYPED, "n/a", "nan", "."}
_FEWEST_GAPS = 3  # in fewer, NA may be the answers
_SMALL_FILE = 10  # people, among whom a single empty passage is taken as not given

_Sheet = frozenset[str]  # the passages that a person is known to have had


def flagging(layout: str, marks: bool, empty: int, options: ReadOptions) -> Callable[[str], int]:
    """Return the flags of a cell, given those of an empty one."""

    def flags(cell: str) -> int:
        text = cell.strip()
        if not text:
            return BLANK if cell and empty == UNSEEN else empty
        if text.removesuffix(".0") == options.blank_code:
            return BLANK
        if marks:
            return UNSEEN if text in NA_WORDS or text == "-" or is_code(text) else ANSWER
        if layout in ("wide", "long"):
            is_sign = is_code(text) or whole_number(text) >= 0 or (text, layout) == ("-", "wide")
            return CODE if is_sign else _NA if text in NA_WORDS else ANSWER
        # In an export the taker typed all else, and the tool codes what was seen and left blank.
        return BLANK | CODE if is_code(text) else _NA if text in _UNTYPED else ANSWER

    return flags


def passages_that_count(
    taken: pd.DataFrame, where: str, options: ReadOptions, found: Findings, unsure: bool = False
) -> tuple[np.ndarray, dict[str, str]]:
    """Say which passages count in their person's score, and return `Study.cautions`.

    Args:
        taken: ``person_id``, ``passage_id``, ``gaps`` and the ``flags`` of the passage's cells.
        unsure: the file may mean that even a single empty passage was seen.
    """
    flags, person = taken["flags"].to_numpy(), taken["person_id"]
    is_typed = (flags != _NA) | (taken["gaps"].to_numpy() < _FEWEST_GAPS)
    flags = flags | np.where((flags & _NA > 0) & is_typed, ANSWER, 0)
    if options.empty_passage == "wrong":
        return np.ones(len(taken), dtype=bool), {}
    if options.empty_passage == "not-given":
        return flags & ANSWER > 0, {}
    absent = person.isin(person[flags & CODE > 0]) & ~person.isin(person[flags & ANSWER > 0])
    given = (flags & (ANSWER | BLANK) > 0) & ~absent.to_numpy()
    open_ = ~given & person.isin(person[given]).to_numpy()
    coded, empty = open_ & (flags & CODE > 0), open_ & (flags & (CODE | EMPTY) > 0)
    if (given & (flags & (BLANK | CODE) == BLANK | CODE)).any() or not empty.any():
        return given, {}  # where blanks have a code, an empty cell was never shown
    sheets = taken[given].groupby("person_id", observed=True)["passage_id"].agg(frozenset)
    short = _short_of_a_booklet(sheets, set(taken["passage_id"][empty]))
    lacking = {id_: short[sheet] for id_, sheet in sheets.items() if sheet in short}
    doubtful = coded | (empty & person.isin(list(lacking)).to_numpy())
    if options.empty_passage == "booklet":
        pairs = taken.loc[doubtful, ["person_id", "passage_id"]].to_numpy()
        given[doubtful] = [passage in lacking.get(id_, ()) for id_, passage in pairs]
        return given, {}
    ids = person[doubtful].unique().tolist()
    who = f"{counted(len(ids), 'person', 'people')} ({listed(map(quoted, ids), PEOPLE_NAMED)})"
    if doubtful.sum() == 1 and len(sheets) < _SMALL_FILE and not (unsure or coded.any()):
        remedy = "If it was set, use --empty-passage wrong."
        found.warn(where, f"an empty passage is taken as not given, for {who}. {remedy}")
        return given, {ids[0]: "1 empty passage not counted"}
    if ids:
        what = "only a code such as -99 or -" if coded.any() else "no answer"
        found.fault(
            where,
            f"a passage has {what} for {who}, and the file does not say whether they were given "
            "it. Use --empty-passage wrong if everybody had every passage, --empty-passage "
            "booklet if each had a whole booklet, or --empty-passage not-given. To decide for one "
            "person, write NA in all the passage's cells, or a wrong answer in one.",
        )
    return given | doubtful, {}


def _short_of_a_booklet(sheets: pd.Series, empty: set[str]) -> dict[_Sheet, _Sheet]:
    """Find the sheets that are no whole booklet, each with what every fitting booklet holds."""
    takers: Counter[_Sheet] = Counter(sheets)
    if unanswered := empty.difference(*takers):
        takers[frozenset(unanswered.union(*takers))] = 0
    longest = max(map(len, takers))
    booklets, short = [sheet for sheet in takers if len(sheet) == longest], {}
    for sheet in sorted(takers, key=len, reverse=True)[len(booklets) :]:
        if fitting := [booklet for booklet in booklets if sheet < booklet]:
            short[sheet] = frozenset.intersection(*fitting)
        elif takers[sheet] == 1:
            short[sheet] = sheet
        else:
            booklets.append(sheet)
    return short
