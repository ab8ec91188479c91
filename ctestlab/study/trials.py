"""An experiment's trials, as jsPsych saves them: a row holds one passage's answers as a list."""

import json
from collections import Counter
from dataclasses import replace

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.findings import Findings
from ctestlab.study.headings import SYNONYMS, folded
from ctestlab.study.matching import Matcher
from ctestlab.study.people import PROPERTIES
from ctestlab.study.table import Table, each

_CLEAR_HITS = 2


def list_column(table: Table) -> int | None:
    """Find the column of responses, if it holds lists."""
    columns = table.under(["response", "responses", "answer", "answers"])
    is_long = table.find("gap") is not None
    return next((c for c in columns if not is_long and each(table.cells[c], _is_list).any()), None)


def as_wide(table: Table, column: int, matcher: Matcher, found: Findings) -> Table:
    """Give each person's passage a row and each gap a column. Other trials are dropped."""
    table = table.without(~each(table.cells[column], _is_list))
    for kind in table.under(["trial_type"]):
        is_cloze = each(table.cells[kind], lambda cell: "cloze" in folded(cell))
        table = table.without(~is_cloze) if is_cloze.any() else table
    answers = table.cells[column].astype(str).map(_parts)
    if (named := table.find("passage_id")) is not None:
        names = table.cells[named].astype(str)
    else:
        names = _by_key(answers, table, matcher, found)
    if not (people := table.under([table.chosen.get("person_id", ""), *SYNONYMS["person_id"]])):
        raise InputError(table.lacks("person_id"))
    kept = [*people, *table.under([*PROPERTIES, *matcher.options.keep])]
    kept = list(dict.fromkeys(kept))
    gaps = pd.DataFrame(answers.tolist(), answers.index).replace("", " ").fillna("")
    cells = pd.concat([table.cells[kept], names, gaps], axis=1, ignore_index=True)[names != ""]
    headings = [*(table.headings[c] for c in kept), "passage_id", *(f"gap {n + 1}" for n in gaps)]
    found.note(table.name, "each trial with a list of responses is a passage.")
    return replace(
        table, headings=headings, cells=cells.astype("category"), tells_empty=True, if_shown=False
    )


def _by_key(answers: pd.Series, table: Table, matcher: Matcher, found: Findings) -> pd.Series:
    """Name each trial's passage by its answers, or else by the others at its place in the run."""

    def clear(parts: list[str]) -> str | None:
        tally = Counter(enumerate(parts, start=1))
        likely = [id_ for id_ in matcher.likely(tally) if matcher.size(id_) == len(parts)]
        return (
            likely[0]
            if len(likely) == 1 and matcher.hits(tally)[likely[0]] >= _CLEAR_HITS
            else None
        )

    names = answers.map(clear).astype(object)
    for place in table.under(["trial_index"]):
        others = names.groupby(table.cells[place], observed=True)
        names = names.fillna(others.transform("first").where(others.transform("nunique") == 1))
    sizes = {len(passage.gaps) for passage in matcher.bank.passages.values()}
    if len(rows := names.index[names.isna() & answers.map(len).isin(sizes)]):
        remedy = "Save a passage_id with each trial, or name it with --column passage_id=HEADING."
        found.fault(table.place(rows), f"the answers do not show which passage this is. {remedy}")
    return names.fillna("").astype(str)


def _is_list(cell: str) -> bool:
    return bool(_parts(cell))


def _parts(cell: str) -> list[str]:
    try:
        parts = json.loads(cell) if cell.startswith(("[", "{")) else []
    except (ValueError, RecursionError):
        return []
    return [str(part or "") for part in (parts.values() if isinstance(parts, dict) else parts)]
