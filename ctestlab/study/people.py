"""What is known of the people: their levels, groups, dates and other columns."""

import unicodedata
from collections.abc import Collection, Mapping

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.findings import (
    Findings,
    counted,
    has_address,
    listed,
    quoted,
    without_addresses,
)
from ctestlab.study.headings import (
    PERSONAL_HEADINGS,
    split_gap_heading,
)
from ctestlab.study.identities import identify, ids_in
from ctestlab.study.options import ReadOptions
from ctestlab.study.table import (
    Table,
    each,
    read_dates,
    read_levels,
    read_numbers,
    recode,
)
from ctestlab.study.values import level, tidy_id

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
    if "cefr" in columns and _holds_other_levels(table, columns["cefr"], options):
        heading = table.column_named(columns.pop("cefr"))
        found.note(table.name, f"{heading} does not hold CEFR levels, so it is not read as cefr.")
    others = [column for column in range(len(table.headings)) if column not in columns.values()]
    people = identify(table, others, is_export=False, found=Findings())
    if people.column is None and not any(map(stand_ins.get, people.stand_ins)):
        raise InputError(table.lacks("person_id"))
    columns = kept_columns(table, options) | columns
    table.describe(({} if people.column is None else {"person_id": people.column}) | columns, found)
    columns = _background(table, {people.column, *columns.values()}) | columns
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
    ids = written.map(lambda id_: stand_ins.get(id_, id_))
    ids = _in_answers(ids, shown, answered, table, found)
    return known.loc[ids.index].set_axis(ids)


def _background(table: Table, read: Collection[int | None]) -> dict[str, int]:
    """Return the position of each further column that does not tell who someone is."""
    personal = {column for headings in PERSONAL_HEADINGS for column in table.under(headings)}
    return {
        heading: column
        for column, heading in enumerate(table.headings)
        if column not in {*read, *personal}
        and heading not in ("", "person_id", *PROPERTIES)
        and not each(table.cells[column], has_address).any()
    }


def properties_beside_answers(
    table: Table,
    ids: pd.Series,
    options: ReadOptions,
    found: Findings,
    wanted: Collection[str] = PROPERTIES,
) -> pd.DataFrame:
    """Take people's properties from a wide table, where such a heading may mean something else."""
    known = {}
    for ours, column in table.optional(*wanted).items():
        trial = Findings()
        values = _property(ours, table, column, options, trial)
        if trial.faults:
            found.warn(table.name, f"{ours} is not used, because of {trial.faults[0]}")
        else:
            known[ours] = values
            found.notes += trial.notes
            found.warnings += trial.warnings
    return pd.DataFrame(known, index=ids.index).groupby(ids.to_numpy()).first()


def kept_beside_answers(
    table: Table, ids: pd.Series, options: ReadOptions, found: Findings
) -> pd.DataFrame:
    """Take the columns that ``--keep`` names from a table of answers, by ``person_id``."""
    if not options.keep:
        return pd.DataFrame()
    ours = [name for name in options.keep if name in PROPERTIES]
    columns = {name: c for name, c in kept_columns(table, options).items() if name not in ours}
    texts = {name: _property(name, table, c, options, found) for name, c in columns.items()}
    further = pd.DataFrame(texts, index=ids.index).groupby(ids.to_numpy()).first()
    return further.join(properties_beside_answers(table, ids, options, found, ours))


def check_kept(names: Collection[str], tables: Mapping[str, Table], found: Findings) -> None:
    """Record a fault for each name that heads no column of the people or the answers."""
    searched = [tables[part] for part in ("people", "answers") if part in tables]
    for name in names:
        if not any(t.optional(name) if name in PROPERTIES else t.under([name]) for t in searched):
            there = (f"{t.name} has {listed(map(quoted, _about_people(t)), 30)}" for t in searched)
            found.fault(
                "People",
                f"there is no column {quoted(name)}. Add it to people.csv, or choose another: "
                f"{'; '.join(there)}.",
            )


def _about_people(table: Table) -> list[str]:
    """List the headings, the numbered ones last: those are mostly gaps."""
    return sorted(filter(None, table.headings), key=lambda h: split_gap_heading(h) is not None)


def _holds_other_levels(table: Table, column: int, options: ReadOptions) -> bool:
    """Say whether a column headed ``level`` or the like has a centre's own courses."""
    if column in table.under(["cefr", table.chosen.get("cefr", "")]):
        return False
    levels = [level(cell) for cell in table.cells[column].unique()]
    return None in levels and (column in table.under(options.keep) or not any(levels))


def kept_columns(table: Table, options: ReadOptions) -> dict[str, int]:
    """Return the position of each column that ``--keep`` names."""
    names = [name for name in options.keep if name != "person_id"]
    return {name: columns[0] for name in names if (columns := table.under([name]))}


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
    elif ours == "group":
        texts = _groups(table, column, found)
    else:
        texts = recode(table.cells[column], tidy_id).astype(str)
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


def _in_answers(
    ids: pd.Series, shown: pd.Series, answered: list[str], table: Table, found: Findings
) -> pd.Series:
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
        explained = [id_ for id_, *_ in found.left_out]
        unexplained = absent[~ids[absent].isin(explained)]
        found.leave_out(table.name, shown[unexplained].to_dict(), "the id has no answers")
        if missing := len(answered) - len(ids) + len(absent):
            found.note(
                table.name, f"no row for {counted(missing, 'person', 'people')} who answered."
            )
    return ids.drop(absent)
