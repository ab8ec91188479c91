"""Tables with a column for each gap, whichever tool wrote them."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ctestlab.study import blanks
from ctestlab.study.findings import Findings, counted, listed, quoted
from ctestlab.study.headings import folded, loosely, split_gap_heading
from ctestlab.study.marking import holds_marks
from ctestlab.study.matching import Matcher, Tally, tally_of
from ctestlab.study.table import Table, each, is_filled, recode
from ctestlab.study.values import tidy_id


@dataclass(frozen=True)
class Block:
    """One passage's cells.

    Attributes:
        name: what the file calls the passage.
        cells: text, indexed by the file's rows, with the gaps' numbers as columns.
        columns: the position in the table of each gap's column.
        given: which cells count, if not all.
    """

    name: str
    cells: pd.DataFrame
    columns: list[int]
    given: np.ndarray | bool = True

    def tally(self) -> Tally:
        """Count the typed answers to each gap."""
        return tally_of(self.cells)


def entries_of(blocks: list[tuple[str, Block]], ids: pd.Series) -> pd.DataFrame:
    """Stack blocks, each with its passage's id, into entries in the order of the file."""
    parts = []
    for passage_id, block in blocks:
        rows, places = np.nonzero(np.broadcast_to(block.given, block.cells.shape))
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
_CLEAR_LEAD = 2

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
    table: Table, others: list[int], layout: str, matcher: Matcher, found: Findings
) -> list[tuple[str, Block]]:
    """Find each passage's columns: by their headings, else by what is typed into them.

    ``others`` are the columns that hold nothing else that we know.
    """
    blocks, unknown = [], []
    for name, rows, columns in _named_parts(table, gap_columns(table, matcher)):
        places = [column for column, _ in columns]
        if matcher.is_left_out(name):
            found.note(table.name, f"the columns of {quoted(name)} are left out.")
            others = [column for column in others if column not in places]
            continue
        numberings = _numberings([number for _, number in columns], layout, matcher)
        candidates = [
            Block(name, rows.cells[places].set_axis(n, axis=1), places) for n in numberings
        ]
        if id_ := _passage_of(candidates, table, layout, matcher, found):
            block = _best_numbered(candidates, id_, table, matcher, found)
            blocks.append((id_, _checked(block, id_, table, matcher, found)))
        else:
            unknown.append(candidates[0])
    # A name of the user's own that we lack may be a revised text, whose old key still fits.
    named = [b for b in unknown if not _is_generic(b.name, layout) and _is_one_passage(b, matcher)]
    taken = {c for block in [*named, *(block for _, block in blocks)] for c in block.columns}
    if table.find("passage_id") is None:
        free = [column for column in others if column not in taken and table.headings[column]]
        blocks += _runs(table, free, {id_ for id_, _ in blocks}, matcher, found)
    taken = {column for _, block in blocks for column in block.columns}
    for block in unknown:
        rest = [place for place, column in enumerate(block.columns) if column not in taken]
        columns = [block.columns[place] for place in rest]
        _report(
            Block(block.name, block.cells.iloc[:, rest], columns), table, layout, matcher, found
        )
    return sorted(blocks, key=lambda found: min(found[1].columns, default=0))


def _runs(
    table: Table, free: list[int], placed: set[str], matcher: Matcher, found: Findings
) -> list[tuple[str, Block]]:
    """Find runs of columns whose answers fit one passage's key far better than any other run's."""
    if not free or placed >= matcher.bank.passages.keys():
        return []
    tally = tally_of(table.cells[free].set_axis(range(1, len(free) + 1), axis=1))
    runs, blocks = matcher.runs(tally).most_common(), []
    spans = {(id_, at): set(range(at, at + matcher.size(id_))) for (id_, at), _ in runs}
    for (id_, start), right in runs:
        span = spans[id_, start]
        if id_ in placed or start < 0 or max(span) >= len(free):
            continue
        placed = placed | {id_}
        rivals = (n for run, n in runs if run != (id_, start) and spans[run] & span)
        columns = free[start : start + len(span)]
        cells = table.cells[columns].set_axis(range(1, len(span) + 1), axis=1)
        own = tally_of(cells)
        fitting = {gap for gap, answer in own if matcher.hits(Counter([(gap, answer)]))[id_]}
        if (
            right >= _CLEAR_LEAD * next(rivals, 0)
            and len(fitting) > max(1, len(span) / 2)
            and id_ in matcher.likely(own)
        ):
            name = table.headings[columns[0]]
            found.note(table.name, f"the key of {matcher.shown(id_)} fits from {quoted(name)} on.")
            blocks.append((id_, Block(name, cells, columns)))
    return blocks


def with_blanks_settled(
    blocks: list[tuple[str, Block]],
    whole: Table,
    layout: str,
    ids: pd.Series,
    matcher: Matcher,
    found: Findings,
) -> tuple[list[tuple[str, Block]], dict[str, str]]:
    """Say which cells of the blocks count, and return `Study.cautions`."""
    options, gaps = matcher.options, whole.cells[[c for _, b in blocks for c in b.columns]]
    per_gap = whole.tells_empty and (not whole.if_shown or (gaps == "").any(axis=None))
    marks = holds_marks(pd.concat(cells.value_counts() for _, cells in gaps.items()), options)
    empty = blanks.UNSEEN if per_gap or (marks and whole.is_frame) else blanks.EMPTY
    flags, parts = blanks.flagging(layout, marks, empty, options), []
    for id_, block in blocks:
        own = [each(cells, flags, np.uint8) for _, cells in block.cells.items()]
        part = {"passage_id": id_, "gaps": len(own), "flags": np.bitwise_or.reduce(own)}
        parts.append(pd.DataFrame({"person_id": ids[block.cells.index], **part}))
    unsure = whole.if_shown and not per_gap and (whole.cells == "").any(axis=None)
    taken = pd.concat(parts, ignore_index=True)
    counts, cautions = blanks.passages_that_count(taken, whole.name, options, found, unsure)
    unseen = "; a gap that the file marks as never shown was not given" * bool(per_gap)
    found.note(whole.name, f"an empty cell of a passage that was given is wrong{unseen}.")
    settled, ends = [], np.cumsum([len(part) for part in parts])
    for (id_, block), rows in zip(blocks, np.split(counts, ends[:-1]), strict=True):
        given, cells = rows[:, None], block.cells
        if per_gap and options.empty_passage != "wrong":
            given = given & (cells != "").to_numpy()
        if whole.tells_empty:
            cells = cells.apply(recode, change=lambda cell: "" if cell == " " else cell)
        settled.append((id_, replace(block, cells=cells, given=given)))
    return settled, cautions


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
    if id_ and (matcher.is_forced(name) or id_ not in matcher.bank.unnamed):
        matcher.adopt(name, id_)
        return id_
    if not id_ and not _is_one_passage(candidates[0], matcher):
        return None
    tallies = [block.tally() for block in candidates]
    tally = max(tallies, key=lambda tally: max(matcher.shares(tally).values(), default=0))
    is_generic = _is_generic(name, layout)
    if is_generic or matcher.bank.unnamed:
        id_ = matcher.by_key(name, tally, table.name) or id_
    sizes = {id_: len(passage.gaps) for id_, passage in matcher.bank.passages.items()}
    if not id_ and is_generic and not tally and list(sizes.values()) == [len(columns)]:
        (id_,) = sizes
        found.note(table.name, f"{quoted(name)} is taken for the only passage, {quoted(id_)}.")
    if id_:
        matcher.adopt(name, id_)
    return id_


def _is_generic(name: str, layout: str) -> bool:
    return layout != "wide" or _GENERIC.fullmatch(folded(name)) is not None


def _is_one_passage(block: Block, matcher: Matcher) -> bool:
    """Say whether the columns may be one passage's, and not numbered through the whole test."""
    best = matcher.runs(block.tally()).most_common(1)
    return not best or (not best[0][0][1] and len(block.columns) <= matcher.size(best[0][0][0]))


def _report(block: Block, table: Table, layout: str, matcher: Matcher, found: Findings) -> None:
    """Stop at numbered columns that seem to hold a passage's answers, and note any others."""
    if not block.columns:
        return
    if matcher.likely(block.tally()) or _looks_like_a_passage(block, layout):
        where = f"{table.name}, {table.column_named(block.columns[0])}"
        found.fault(where, matcher.unknown(block.name, block.tally()))
    else:
        found.note(table.name, f"{quoted(block.name)} fits no passage's id or key (see --match).")


def _looks_like_a_passage(block: Block, layout: str) -> bool:
    """Tell the gaps of a missing passage from a questionnaire or a row of totals."""
    if len(block.columns) < _FEWEST_GAPS:
        return False
    cells = {cell.strip() for cell in block.cells.to_numpy().ravel()} - {"", "NA"}
    if cells <= {"0", "1"}:
        return layout in ("wide", "survey") and bool(cells)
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
    return replace(block, cells=block.cells.iloc[:, sound], columns=columns)
