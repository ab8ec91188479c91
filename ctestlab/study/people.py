"""What is known about people besides their answers."""

import unicodedata
from collections.abc import Mapping

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.columns import read_dates, read_levels, read_numbers
from ctestlab.study.files.table import Table, recode
from ctestlab.study.findings import Findings, counted, listed, quoted, rows_named
from ctestlab.study.identity import identify, ids_in
from ctestlab.study.options import ReadOptions
from ctestlab.study.privacy import without_addresses
from ctestlab.study.values import tidy_id

PROPERTIES = ("ability", "cefr", "group", "retest_id", "date")


def read_people(
    table: Table,
    answered: list[str],
    stand_ins: Mapping[str, str],
    options: ReadOptions,
    found: Findings,
) -> pd.DataFrame:
    """Return the properties of those who answered, by ``person_id``, with NaN for unknown."""
    columns = table.optional(*PROPERTIES)
    others = [column for column in range(len(table.headings)) if column not in columns.values()]
    people = identify(table, others, is_export=False, found=Findings())
    if people.column is None and not any(map(stand_ins.get, people.stand_ins)):
        raise InputError(table.lacks("person_id"))
    table.describe(({} if people.column is None else {"person_id": people.column}) | columns, found)
    known = pd.DataFrame(
        {ours: _property(ours, table, column, options, found) for ours, column in columns.items()},
        index=table.cells.index,
    )
    shown = people.ids.astype(str)
    empty, twice = shown[shown == ""], shown[shown.duplicated(keep=False) & (shown != "")]
    table.flag(empty, people.column, lambda _: "the id is empty. Fill it in.", found)
    remedy = "Keep one row a person; sittings need ids of their own and one retest_id."
    table.flag(twice, people.column, lambda id_: f"duplicate id {quoted(id_)}. {remedy}", found)

    originals = {stand_in: original for original, stand_in in people.stand_ins.items()}
    written = shown[shown != ""].map(lambda id_: originals.get(id_, id_))
    ids = _in_answers(written.map(lambda id_: stand_ins.get(id_, id_)), answered, table, found)
    return known.loc[ids.index].set_axis(ids)


def properties_beside_answers(
    table: Table, ids: pd.Series, options: ReadOptions, found: Findings
) -> pd.DataFrame:
    """Take people's properties from a wide table, where such a heading may mean something else."""
    known = {}
    for ours, column in table.optional(*PROPERTIES).items():
        trial = Findings()
        values = _property(ours, table, column, options, trial)
        if trial.faults:
            found.note(table.name, f"{ours} is not used, because of {trial.faults[0]}")
        else:
            known[ours] = values
            found.notes += trial.notes
    return pd.DataFrame(known, index=ids.index).groupby(ids.to_numpy()).first()


def _property(
    ours: str, table: Table, column: int, options: ReadOptions, found: Findings
) -> pd.Series:
    if ours == "ability":
        return read_numbers(table, column, options, found)
    if ours == "date":
        return read_dates(table, column, options, found)
    if ours == "cefr":
        texts = read_levels(table, column, found)
    elif ours == "retest_id":
        texts = ids_in(table, column, found).ids.astype(str)
    else:
        texts = _groups(table, column, found)
    return texts.where(texts != "")


def _groups(table: Table, column: int, found: Findings) -> pd.Series:
    """Give each group its commonest spelling, so that letter case makes no new one."""
    groups = recode(table.cells[column], lambda cell: without_addresses(tidy_id(cell))).astype(str)
    spellings: dict[str, str] = {}
    for group in groups.value_counts().index:
        if (usual := spellings.setdefault(_plainly(group), group)) != group:
            found.note(table.name, f"group {quoted(group)} is taken for {quoted(usual)}.")
    return groups.map(lambda group: spellings[_plainly(group)])


def _plainly(group: str) -> str:
    return unicodedata.normalize("NFKC", group).casefold().removesuffix(".")


def _in_answers(ids: pd.Series, answered: list[str], table: Table, found: Findings) -> pd.Series:
    """Keep the rows of people who answered. A spreadsheet may have turned 007 into 7."""
    ids = ids.drop_duplicates()
    unlisted = pd.Series(sorted(set(answered) - set(ids)), dtype=str)
    unlisted.index = unlisted.str.lstrip("0").str.casefold()
    unknown = ids[~ids.isin(answered)].str.lstrip("0").str.casefold().drop_duplicates(keep=False)
    mended = unknown.map(unlisted[~unlisted.index.duplicated(keep=False)]).dropna()
    if len(mended):
        where = table.place(mended.index)
        found.note(where, "matched to the answers' ids without regard to leading zeros or case.")
        ids.loc[mended.index] = mended
    absent = ids.index[~ids.isin(answered)]
    if answered and len(absent) == len(ids):
        found.fault(
            table.place(absent),
            f"unknown ids: none of them is in the answers, which have "
            f"{listed(map(quoted, answered), 3)}. Use the same ids, or remove the table.",
        )
    elif answered:
        if len(absent):
            found.note(table.name, f"skipped {rows_named(absent)}: the id has no answers.")
        if missing := len(answered) - len(ids) + len(absent):
            found.note(
                table.name, f"no row for {counted(missing, 'person', 'people')} who answered."
            )
    return ids.drop(absent)
