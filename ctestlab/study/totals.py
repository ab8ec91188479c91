"""A score for each person's passage, as a paper test's mark sheet has it."""

import difflib
import re
from functools import partial

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.findings import Findings, counted, listed, quoted
from ctestlab.study.headings import loosely
from ctestlab.study.matching import Matcher
from ctestlab.study.table import Table, each, recode
from ctestlab.study.values import is_missing, is_unknown, tidy_id, whole_number

_OUT_OF = re.compile(r"(.+) / (\d+) gaps")  # heads the totals of a passage that has lost some


def score_columns(table: Table, matcher: Matcher) -> dict[int, str]:
    """Find the columns of totals, each with its heading. A table of gaps has none."""
    if table.find("passage_id") is not None:
        columns = table.optional("score", "correct", "gaps")
        score = columns.get("score", columns.get("correct") if "gaps" in columns else None)
        return {} if score is None else {score: table.headings[score]}
    ids = set(map(loosely, [*matcher.bank.passages, *dict(matcher.options.matches)]))
    names = (_OUT_OF.sub(r"\1", heading) for heading in table.headings)
    return {column: name for column, name in enumerate(names) if name and loosely(name) in ids}


def read_totals(
    table: Table, columns: dict[int, str], ids: pd.Series, matcher: Matcher, found: Findings
) -> pd.DataFrame:
    """Return ``person_id, passage_id, score, gaps``, indexed by the file's rows."""
    places = table.optional("passage_id", "gaps")
    if matcher.bank.is_outline and "gaps" not in places:
        raise InputError(table.lacks("gaps") + " It holds each passage's number of gaps.")
    parts = []
    for column, heading in columns.items():
        cells = table.cells[column]
        names = table.cells[places["passage_id"]] if "passage_id" in places else heading
        rows = pd.DataFrame({"person_id": ids, "name": names, "cell": cells})
        rows = rows[~each(cells, is_unknown) & ~each(rows["name"], matcher.is_left_out)]
        parts.append(_checked(rows, column, places, table, matcher, found))
    totals = pd.concat(parts).sort_index(kind="stable")
    twice = totals[totals.duplicated(["person_id", "passage_id"], keep=False)]["person_id"]
    remedy = "Keep one, or give each sitting an id of its own."
    table.flag(twice, None, lambda i: f"duplicate scores of {quoted(i)}. {remedy}", found)
    for id_, sizes in totals.groupby("passage_id", observed=True)["gaps"].unique().items():
        if len(sizes) > 1:
            found.fault(table.name, f"{quoted(id_)} has {listed(sizes)} gaps. Give one number.")
    unscored = set(matcher.bank.passages) - set(totals["passage_id"])
    for column, heading in enumerate(table.headings if "passage_id" not in places else []):
        if column not in columns and difflib.get_close_matches(heading, unscored, cutoff=0.75):
            found.fault(f"{table.name}, {table.column_named(column)}", matcher.unknown(heading))
    return totals


def _checked(
    rows: pd.DataFrame,
    column: int,
    places: dict[str, int],
    table: Table,
    matcher: Matcher,
    found: Findings,
) -> pd.DataFrame:
    ids = recode(rows["name"], lambda name: matcher.by_name(tidy_id(name), table.name) or "")
    table.flag(rows["name"][ids == ""], places.get("passage_id"), matcher.unknown, found)
    rows = rows.assign(passage_id=ids.astype(str))[ids != ""]
    gaps = sizes = each(rows["passage_id"], matcher.size, np.int64)
    if out_of := _OUT_OF.fullmatch(table.headings[column]):
        gaps = np.minimum(sizes, int(out_of[2]))
    elif "gaps" in places and "passage_id" in places:
        written = table.cells.loc[rows.index, places["gaps"]]
        gaps = each(written, whole_number, np.int64)
        odd = (gaps < 1) | ((gaps != sizes) & (sizes > 0))
        remedy = "is not the passage's number of gaps. Correct it."
        table.flag(written[odd], places["gaps"], lambda c: f"{quoted(c)} {remedy}", found)
    rows = rows.assign(score=each(rows["cell"], whole_number, np.int64), gaps=gaps)
    rows = rows[~each(rows["cell"], is_missing) | rows["score"].between(0, gaps)]
    for size, odd in rows[~rows["score"].between(0, rows["gaps"])].groupby("gaps")["cell"]:
        table.flag(odd, column, partial(_no_score, size), found)
    return rows[["person_id", "passage_id", "score", "gaps"]]


def _no_score(gaps: int, cell: str) -> str:
    return (
        f"{quoted(cell)} is not a score on {counted(gaps, 'gap')}. Give the number of right "
        "answers, or leave it empty if the passage was not given."
    )
