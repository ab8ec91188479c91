"""Moodle's responses report, where one cell holds a passage: ``part 1: x; part 2: y``."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from ctestlab.study.answers.blocks import Block
from ctestlab.study.answers.matching import Matcher
from ctestlab.study.files.headings import SYNONYMS, folded, split_gap_heading
from ctestlab.study.files.table import Table, each
from ctestlab.study.findings import Findings, counted, quoted

_FIRST_LABEL = re.compile(r"\s*(?P<word>[^\W\d_][^\d:;]{0,25}?)\s*1\s*:")
_NO_RESPONSE = ("-", "")
_RIGHT_ANSWER = ("rightanswer", "richtigeantwort", "reponsecorrecte", "respuestacorrecta")


def response_columns(table: Table) -> dict[int, int | None]:
    """Map each column of cloze responses to its column of right answers, if it has one.

    In any language, the responses come before the right answers, which look just like them.
    """
    kinds: dict[str, dict[int | None, int]] = {}
    for column, heading in enumerate(table.headings):
        split = split_gap_heading(heading)
        if split and each(table.cells[column], lambda c: bool(_FIRST_LABEL.match(c))).any():
            kinds.setdefault(folded(split[0]), {})[split[1]] = column
    names = sorted(kinds, key=lambda n: (n not in SYNONYMS["answer"], n in _RIGHT_ANSWER))
    if not names or names[0] in _RIGHT_ANSWER:
        return {}
    right = kinds[names[1]] if len(names) > 1 else {}
    in_order = sorted(kinds[names[0]].items(), key=lambda item: item[0] or 0)
    return {column: right.get(number) for number, column in in_order}


def split_parts(cell: str) -> list[str]:
    """Split at each next label. Moodle escapes nothing, so a semicolon alone proves nothing."""
    first = _FIRST_LABEL.match(cell)
    if not first:
        return []
    parts, start = list[str](), first.end()
    while label := _label(first["word"], len(parts) + 2).search(cell, start):
        parts.append(cell[start : label.start()].strip())
        start = label.end()
    return [*parts, cell[start:].strip()]


@cache
def _label(word: str, number: int) -> re.Pattern[str]:
    return re.compile(rf";\s*{re.escape(word)}\s*{number}\s*:")


def moodle_blocks(
    table: Table, columns: dict[int, int | None], matcher: Matcher, found: Findings
) -> list[tuple[str, Block]]:
    """Return each passage's id with its block. The quiz's order need not be the passages'."""
    ids, blocks = list(matcher.bank.passages), []
    for position, (column, right_column) in enumerate(columns.items()):
        name = table.headings[column]
        if matcher.is_left_out(name):
            continue
        for rows, right_answer in _questions(table, right_column):
            block, sizes = _block(name, rows, column, found)
            if not block.given.any():
                continue
            key = list(enumerate(split_parts(right_answer), start=1))
            tally = Counter(key) if key else block.tally()
            id_ = matcher.by_name(name, table.name) or matcher.by_key(name, tally, table.name)
            in_order = len(ids) == len(columns) and matcher.could_be(ids[position], tally)
            if not id_ and in_order:
                id_ = ids[position]
                found.note(
                    table.name,
                    f"{quoted(name)} is taken for passage {matcher.shown(id_)} by its order "
                    "alone, as the answers do not tell (see --match).",
                )
            if id_:
                blocks.append((id_, _checked(block, sizes, id_, table, matcher, found)))
            elif not matcher.bank.broken:
                where = f"{table.name}, {table.column_named(column)}"
                found.fault(where, matcher.unknown(name, tally))
    dash = "wrong (by" if matcher.options.empty_passage == "wrong" else "not given (see"
    found.note(
        table.name,
        f"an empty part was left blank and is wrong; a cell with only - was {dash} "
        "--empty-passage). Moodle's own grades are not used.",
    )
    return blocks


def _questions(table: Table, right_column: int | None) -> list[tuple[Table, str]]:
    """Split the rows by question: where Moodle draws one at random, the right answer tells."""
    if right_column is None:
        return [(table, "")]
    groups = table.cells.groupby(right_column, observed=True, sort=False)
    return [(replace(table, cells=cells), str(right)) for right, cells in groups]


def _block(name: str, table: Table, column: int, found: Findings) -> tuple[Block, pd.Series]:
    """Return the block, and the number of parts in each row."""
    cells = table.cells[column]
    codes, distinct = pd.factorize(cells)
    parts = [split_parts(cell) for cell in distinct]
    sizes = np.array([len(row) for row in parts])[codes]
    odd = (sizes == 0) & ~each(cells, lambda cell: cell.strip() in _NO_RESPONSE)
    remedy = "is not a response such as 'part 1: x; part 2: y'. Download the responses again."
    table.flag(cells[odd], column, lambda cell: f"{quoted(cell)} {remedy}", found)
    width = int(sizes.max())
    grid = pd.DataFrame(
        [row + [""] * (width - len(row)) for row in parts], columns=range(1, width + 1)
    )
    given = np.repeat((sizes > 0)[:, None], width, axis=1)
    block = Block(name, grid.iloc[codes].set_axis(cells.index), given, [column] * width)
    return block, pd.Series(sizes, index=cells.index)


def _checked(
    block: Block, sizes: pd.Series, id_: str, table: Table, matcher: Matcher, found: Findings
) -> Block:
    gaps = len(matcher.bank.passages[id_].gaps)

    def fault(size: int) -> str:
        return (
            f"the response has {counted(size, 'part')}, but passage {quoted(id_)} has "
            f"{counted(gaps, 'gap')}. Export the questions as the quiz had them; for random "
            "questions, download the responses with the right answers."
        )

    table.flag(sizes[(sizes > 0) & (sizes != gaps)], block.columns[0], fault, found)
    kept = slice(0, gaps)
    return Block(block.name, block.cells.iloc[:, kept], block.given[:, kept], block.columns[kept])
