"""Who each row belongs to. No name or address becomes an id."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import regex

from ctestlab.study.findings import (
    Findings,
    counted,
    has_address,
    listed,
    quoted,
)
from ctestlab.study.headings import (
    COUNTERS,
    ID_HEADINGS,
    PERSONAL_HEADINGS,
    SYNONYMS,
    TOKENS,
    folded,
)
from ctestlab.study.table import (
    Table,
    each,
    is_filled,
    recode,
)
from ctestlab.study.values import tidy_id

_OUR_IDS = ("personid", "raterid", "retestid")
_CODE = re.compile(r"(?!.*[^\W\d_]{2}[ ,]+[^\W\d_]{2}).*\d.*", re.S)  # a digit, and no two words
# Two words, or one without a digit. A token can lack digits too, but is not written as names are.
_NAME = regex.compile(r".*\p{L}{2}[ ,]+\p{L}{2}|\D*(\p{L}{3}|\p{Lu}\p{Ll}|\p{Lo})\D*$")
_TOKEN_NAME = regex.compile(r".*\p{L}{2}[ ,]+\p{L}{2}|(\p{Lu}\p{Ll}+\b\W*)+$")
_ID_WORD = re.compile(
    r"\bid\b|code\b|numm?ero?\b|numéro|number|\bnr\b|kennung|identifi|matri[ck]", re.I
)
_ANONYMOUS = re.compile(r"anoniem|an[oóô]n[yi]m(e|o|ous)?", re.I)


@dataclass(frozen=True)
class Identities:
    """Who the rows of a table are.

    Attributes:
        ids: by row; empty where a row names nobody.
        column: where they come from, if from one column.
        stand_ins: the id that stands in for each name or address. Never shown.
    """

    ids: pd.Series
    column: int | None
    stand_ins: dict[str, str]

    def as_called_in(self, stand_ins: Mapping[str, str]) -> pd.Series:
        """Return the ids, with the stand-in that another table has for the same person."""
        theirs = {own: stand_ins.get(name, own) for name, own in self.stand_ins.items()}
        return self.ids.astype(str).map(lambda id_: theirs.get(id_, id_))


def ids_in(table: Table, column: int, found: Findings) -> Identities:
    """Read one column of ids."""
    ids = recode(table.cells[column], tidy_id)
    personal = each(ids, reveals_person(table.headings[column]))
    return _with_stand_ins(ids, personal, column, table, found)


def identify(table: Table, others: list[int], is_export: bool, found: Findings) -> Identities:
    """Find the people of a table with a row a person. ``others`` are columns that may be ids.

    In an export, a row without an id is still somebody, known by address, name or row.
    """
    column = _id_column(table, others, is_export)
    ids = pd.Series("", index=table.cells.index, dtype=str)
    personal = np.zeros(len(ids), dtype=bool)
    if column is not None:
        ids = recode(table.cells[column], tidy_id).astype(str)
        personal = each(ids, reveals_person(table.headings[column]))
    if is_export and column in table.under(["id", *COUNTERS]):
        # The tool numbers responses, and only an address shows that two are one person's.
        for mail in table.under(PERSONAL_HEADINGS[0])[:1]:
            known = each(table.cells[mail], has_address) & (ids != "")
            addresses = table.cells[mail][known].astype(str).str.lower()
            ids[known] = ids[known].groupby(addresses).transform("first")
    if column is None or is_export:
        personal |= (ids == "").to_numpy()
        for columns in _personal_columns(table, others):
            joined = [tidy_id(" ".join(row)) for row in table.cells[columns].to_numpy()]
            ids = ids.mask(ids == "", ["" if _ANONYMOUS.fullmatch(who) else who for who in joined])
        ids = ids.mask(ids == "", [f"(row {row})" for row in ids.index])
    return _with_stand_ins(ids, personal, column, table, found)


def reveals_person(heading: str) -> Callable[[str], bool]:
    """Return a test of whether a value under this heading would tell who someone is."""
    key = folded(heading)
    if key in _OUR_IDS:
        return has_address
    if any(key in headings for headings in PERSONAL_HEADINGS):
        return bool
    if key in ID_HEADINGS:
        name = _TOKEN_NAME if key in (*TOKENS, *COUNTERS, "code") else _NAME
        return lambda value: has_address(value) or name.match(value[:100]) is not None
    return lambda value: has_address(value) or bool(value and not _CODE.fullmatch(value))


def _id_column(table: Table, others: list[int], is_export: bool) -> int | None:
    if chosen := table.under([table.chosen.get("person_id", "")]):
        return chosen[0]
    with_id = [c for c in others if re.search(r"\bID\b", table.headings[c].replace("_", " "))]
    is_personal = any(0 in table.under(headings) for headings in PERSONAL_HEADINGS)
    first = [0] if others[:1] == [0] and not is_personal and not is_export else []
    known = table.under(SYNONYMS["person_id"])
    if is_export:  # what the form asked for comes before its own numbering of responses
        counters = table.under(["id", *COUNTERS])
        asked = [c for c in others if c not in known and _is_asked_id(table, c)]
        known, with_id = [c for c in known if c not in counters], [*asked, *counters]
    for column in [*known, *with_id, *first]:
        if each(table.cells[column], is_filled).any():
            return column
    return None


def _is_asked_id(table: Table, column: int) -> bool:
    """Tell a student's number from a course's, which many share, and from a telephone's."""
    heading = table.headings[column].replace("_", " ")
    is_id = _ID_WORD.search(heading) and not re.search("ph?one|fon|post|zip", heading, re.I)
    return bool(is_id) and table.cells[column].nunique() > len(table.cells) / 2


def _personal_columns(table: Table, others: list[int]) -> list[list[int]]:
    """List sets of columns that tell people apart, the surest first."""
    known = [table.under(headings) for headings in PERSONAL_HEADINGS]
    addresses = [c for c in others[:8] if table.cells[c].head(20).str.contains("@").any()]
    return [columns for columns in [known[0] or addresses[:1], *known[1:]] if columns]


def _with_stand_ins(
    ids: pd.Series, personal: np.ndarray, column: int | None, table: Table, found: Findings
) -> Identities:
    first_rows = ids[personal].drop_duplicates()
    stand_ins = {value: f"row-{row}" for row, value in first_rows.items()}
    if stand_ins:
        found.warn(
            table.name,
            f"{counted(len(stand_ins), 'person', 'people')} had no id, or one that shows who "
            f"they are. They are called after their first row, as in row-{first_rows.index[0]} "
            "(see --column person_id=HEADING, and --keep HEADING for their names).",
        )
    ids = recode(ids, lambda value: stand_ins.get(value, value))
    distinct = ids.cat.categories
    alike = distinct[distinct.str.lstrip("0").str.casefold().duplicated(keep=False)]
    if len(alike):
        found.warn(
            table.name,
            f"the ids {listed(map(quoted, alike))} differ only in case or leading zeros, "
            "and are kept apart. If they are one person, correct them.",
        )
    return Identities(ids, column, stand_ins)
