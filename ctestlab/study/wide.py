"""Tables with a column for each gap, whichever tool wrote them."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ctestlab.study.blanks import settle_empties
from ctestlab.study.findings import Findings, counted, listed, quoted
from ctestlab.study.headings import folded, loosely, split_gap_heading
from ctestlab.study.matching import Matcher, Tally, is_typed
from ctestlab.study.table import Table, each, is_filled, recode
from ctestlab.study.values import tidy_id


@dataclass(frozen=True)
class Block:
    """One passage's cells.

    Attributes:
        name: what the file calls the passage.
        cells: text, indexed by the file's rows, with the gaps' numbers as columns.
        given: the same shape; whether the file shows that the person saw the gap.
        columns: the position in the table of each gap's column.
        empty: the rows that do not show whether the passage was given or left blank.
    """

    name: str
    cells: pd.DataFrame
    given: np.ndarray
    columns: list[int]
    empty: np.ndarray | bool = False

    def tally(self) -> Tally:
        """Count the typed answers to each gap."""
        tally: Tally = Counter()
        for gap, cells in self.cells.items():
            counts = cells.value_counts()
            tally.update({(gap, cell): n for cell, n in counts.items() if n and is_typed(cell)})
        return tally


def entries_of(blocks: list[tuple[str, Block]], ids: pd.Series, all_given: bool) -> pd.DataFrame:
    """Stack blocks, each with its passage's id, into entries in the order of the file."""
    parts = []
    for passage_id, block in blocks:
        rows, places = np.nonzero(block.given | all_given)
        part = {
            "passage_id": passage_id,
            "gap": block.cells.columns.to_numpy(dtype=np.int64)[places],
            "answer": block.cells.to_numpy(dtype=object)[rows, places],
            "column": np.take(block.columns, places),
        }
        parts.append(pd.DataFrame(part, index=block.cells.index[rows]))
    columns = ["passage_id", "gap", "answer", "column"]
    entries = pd.concat(parts) if parts else pd.DataFrame(columns=columns)
    entries = entries.astype({"passage_id": "category", "answer": "category"})
    entries = entries.sort_index(kind="stable")
    return entries.assign(person_id=ids.astype("category").reindex(entries.index))


# Names such as Q2 or "Text 3" were never meant as a passage's id.
_GENERIC = re.compile(r"(q|qid|question|frage|te?xt|t|passage|p|ctest|ct?|item|gap|lucke)?\d*")
_FEWEST_GAPS = 3
_NOT_GIVEN = {"NA", "N/A", "n/a", "#N/A", "-"}

Groups = dict[str, list[tuple[int, int | None]]]  # a name's columns, each with its number


def gap_columns(table: Table, matcher: Matcher) -> Groups:
    """Group the headings that end in a number or a bracket by what comes before it."""
    groups: Groups = {}
    spellings: dict[str, str] = {}
    for column, heading in enumerate(table.headings):
        if split := split_gap_heading(heading):
            name, number = split
            if name not in matcher.bank.passages:
                name = spellings.setdefault(loosely(name), name)
            groups.setdefault(name, []).append((column, number))
    ids = set(map(loosely, matcher.bank.passages))
    return {name: group for name, group in groups.items() if len(group) > 1 or loosely(name) in ids}


def wide_blocks(
    table: Table, groups: Groups, layout: str, ids: pd.Series, matcher: Matcher, found: Findings
) -> tuple[list[tuple[str, Block]], dict[str, str]]:
    """Return each passage's id with its block, and `Study.cautions`."""
    per_gap = layout == "limesurvey" and _tells_blank_from_unseen(table, groups)
    blocks = []
    for name, rows, columns in _named_parts(table, groups):
        if matcher.is_left_out(name):
            found.note(table.name, f"the columns of {quoted(name)} are left out.")
            continue
        block = _block(name, rows, [column for column, _ in columns], per_gap, found)
        numberings = _numberings([number for _, number in columns], layout, matcher)
        candidates = [replace(block, cells=block.cells.set_axis(n, axis=1)) for n in numberings]
        if id_ := _passage_of(candidates, table, layout, matcher, found):
            block = _best_numbered(candidates, id_, table, matcher, found)
            blocks.append((id_, _checked(block, id_, table, matcher, found)))
    found.note(table.name, _blank_rule(per_gap, matcher))
    if per_gap or not blocks or _has_blank_code(blocks, matcher.options.blank_code):
        return blocks, {}
    return _with_empties_settled(blocks, ids, table, matcher, found)


def _has_blank_code(blocks: list[tuple[str, Block]], code: str) -> bool:
    """Say whether blanks are coded, so that an empty cell can only be a gap never shown."""
    columns = (cells for _, block in blocks for _, cells in block.cells.items())
    return is_filled(code) and any(cells.isin([code, f"{code}.0"]).any() for cells in columns)


def _with_empties_settled(
    blocks: list[tuple[str, Block]], ids: pd.Series, table: Table, matcher: Matcher, found: Findings
) -> tuple[list[tuple[str, Block]], dict[str, str]]:
    people = pd.Index(ids.unique())
    rows = [people.get_indexer(ids[block.cells.index]) for _, block in blocks]
    given, empty = np.zeros((2, len(people), len(blocks)), dtype=bool)
    for number, (_, block) in enumerate(blocks):
        given[rows[number], number] = block.given.any(axis=1)
        empty[rows[number], number] = block.empty
    frames = pd.DataFrame(given, index=people), pd.DataFrame(empty, index=people)
    empties = settle_empties(*frames, None, table.name, matcher.options, found)
    wrong = empties.wrong.to_numpy()
    return [
        (id_, replace(block, given=block.given | wrong[rows[number], number, None]))
        for number, (id_, block) in enumerate(blocks)
    ], empties.cautions


def _named_parts(table: Table, groups: Groups) -> list[tuple[str, Table, list]]:
    """Pair names with their rows and columns. A column of passage ids gives each its own rows."""
    column = table.find("passage_id")
    if column is None or len(groups) != 1:
        return [(name, table, columns) for name, columns in groups.items()]
    names, (columns,) = recode(table.cells[column], tidy_id), groups.values()
    parts = []
    for name, cells in table.cells.groupby(names, observed=True, sort=False):
        parts.append((str(name), replace(table, cells=cells), columns))
    return parts


def _block(name: str, table: Table, columns: list[int], per_gap: bool, found: Findings) -> Block:
    cells = table.cells[columns]
    given = np.column_stack([each(cells[c], bool if per_gap else is_filled) for c in columns])
    if not per_gap:
        given[:] = given.any(axis=1, keepdims=True)
    absent = np.all([each(cells[c], _NOT_GIVEN.__contains__) for c in columns], axis=0)
    if len(columns) >= _FEWEST_GAPS and absent.any():
        given[absent] = False
        sign = quoted(cells[absent].iloc[0, 0])
        found.note(table.place(cells.index[absent]), f"{quoted(name)} is all {sign}: not given.")
    if table.tells_empty:
        cells = cells.apply(recode, change=lambda cell: "" if cell == " " else cell)
    return Block(name, cells, given, columns, ~given.any(axis=1) & ~absent)


def _tells_blank_from_unseen(table: Table, groups: Groups) -> bool:
    """Say whether the file has both kinds of empty cell; a re-saved or older export has one."""
    gaps = [column for columns in groups.values() for column, _ in columns]
    headed = [column for column, heading in enumerate(table.headings) if heading]
    return (
        table.tells_empty
        and any((table.cells[column] == " ").any() for column in gaps)
        and any((table.cells[column] == "").any() for column in headed)
    )


def _blank_rule(per_gap: bool, matcher: Matcher) -> str:
    if matcher.options.empty_passage == "wrong":
        return "every empty cell is a wrong answer (by --empty-passage)."
    if per_gap:
        return 'a cell written as "" was left blank and is wrong; a bare empty one was not given.'
    return (
        "an empty cell was left blank and is wrong. A passage whose cells are all empty was not "
        "given, unless another note says so (see --empty-passage)."
    )


def _numberings(numbers: list[int | None], layout: str, matcher: Matcher) -> list[list[int]]:
    """List the ways to number a passage's columns, the likelier first."""
    positions = list(range(1, len(numbers) + 1))
    written = [number for number in numbers if number is not None]
    if matcher.options.gap_order == "position" or len(written) < len(numbers):
        return [positions]
    if matcher.options.gap_order == "number" or layout == "wide" or written == positions:
        return [written]
    # A survey's codes are given as fields are made, and stay when fields are moved or deleted.
    return [positions, written] if layout == "limesurvey" else [written, positions]


def _passage_of(
    candidates: list[Block], table: Table, layout: str, matcher: Matcher, found: Findings
) -> str | None:
    name, columns = candidates[0].name, candidates[0].columns
    id_ = matcher.by_name(name, table.name)
    forced = any(loosely(name) == loosely(written) for written, _ in matcher.options.matches)
    if id_ and (forced or id_ not in matcher.bank.unnamed):
        matcher.adopt(name, id_)
        return id_
    tallies = [block.tally() for block in candidates]
    tally = max(tallies, key=lambda tally: max(matcher.shares(tally).values(), default=0))
    is_generic = layout != "wide" or _GENERIC.fullmatch(folded(name))
    if is_generic or matcher.bank.unnamed:
        id_ = matcher.by_key(name, tally, table.name) or id_
    sizes = {id_: len(passage.gaps) for id_, passage in matcher.bank.passages.items()}
    if not id_ and is_generic and not tally and list(sizes.values()) == [len(columns)]:
        (id_,) = sizes
        found.note(table.name, f"{quoted(name)} is taken for the only passage, {quoted(id_)}.")
    if id_:
        matcher.adopt(name, id_)
    elif matcher.likely(tally) or _looks_like_a_passage(candidates[0], layout):
        found.fault(f"{table.name}, {table.column_named(columns[0])}", matcher.unknown(name, tally))
    else:
        found.warn(table.name, f"{quoted(name)} fits no passage's id or key (see --match).")
    return id_


def _looks_like_a_passage(block: Block, layout: str) -> bool:
    """Tell the gaps of a missing passage from a questionnaire or a row of totals."""
    if len(block.columns) < _FEWEST_GAPS:
        return False
    cells = {cell.strip() for cell in block.cells.to_numpy().ravel()} - {"", "NA"}
    if cells <= {"0", "1"}:
        return layout == "wide" and bool(cells)
    # A questionnaire's columns share a few answers; each gap has an ending of its own.
    commonest = {gap: cell for (gap, cell), _ in reversed(block.tally().most_common())}
    endings = {cell for cell in commonest.values() if cell.islower() and " " not in cell.strip()}
    return len(endings) >= max(_FEWEST_GAPS, len(block.columns) / 2)


def _best_numbered(
    candidates: list[Block], id_: str, table: Table, matcher: Matcher, found: Findings
) -> Block:
    if len(candidates) == 1:
        return candidates[0]
    size = len(matcher.bank.passages[id_].gaps)

    def fit(block: Block) -> tuple[bool, float]:
        return bool(block.cells.columns.max() <= size), matcher.shares(block.tally()).get(id_, 0)

    best = max(candidates, key=fit)
    found.note(
        table.name,
        f"the columns of {quoted(best.name)} are taken for gaps {listed(best.cells.columns, 30)}, "
        "the order that fits the key best (see --gap-order).",
    )
    return best


def _checked(block: Block, id_: str, table: Table, matcher: Matcher, found: Findings) -> Block:
    """Record columns for gaps that the passage lacks or has twice, and keep the others."""
    size, gaps = len(matcher.bank.passages[id_].gaps), block.cells.columns.tolist()
    sound, seen = [], Counter[int]()
    for place, (gap, column) in enumerate(zip(gaps, block.columns, strict=True)):
        where = f"{table.name}, {table.column_named(column)}"
        seen[gap] += 1
        if seen[gap] > 1:
            found.fault(where, f"duplicate column for gap {gap}. Rename or delete one.")
        elif 1 <= gap <= size:
            sound.append(place)
        elif each(block.cells.iloc[:, place], is_filled).any():
            renumber = " If columns stand in gap order, use --gap-order position."
            fault = matcher.lacking(id_, gap if size else 1)
            found.fault(where, fault + renumber * (len(gaps) == size))
            if not size:
                break
    if missing := [gap for gap in range(1, size + 1) if gap not in seen]:
        lost = f"{counted(len(missing), 'gap')} of {quoted(id_)} ({listed(missing)})"
        found.warn(table.name, f"there is no column for {lost}: not given.")
    sound.sort(key=gaps.__getitem__)
    columns = [block.columns[place] for place in sound]
    return replace(
        block, cells=block.cells.iloc[:, sound], given=block.given[:, sound], columns=columns
    )
