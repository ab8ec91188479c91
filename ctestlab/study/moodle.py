"""Moodle's responses report, in which one cell holds a passage: ``part 1: x; part 2: y``.

Each place in the quiz, a slot, has up to three columns: ``Question 2a``, ``Response 2a`` and
``Right answer 2a``. A slot that is filled at random or shuffled holds different passages for
different people, and the keys then have to tell them apart.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ctestlab.study.blanks import ANSWER, BLANK, EMPTY, passages_that_count
from ctestlab.study.exports import shows_attempt, unfinished
from ctestlab.study.findings import Findings, counted, listed, quoted
from ctestlab.study.headings import MOODLE_HEADING
from ctestlab.study.matching import AFTER_REMOVING_A_GAP, Matcher, Tally, is_typed
from ctestlab.study.table import Table, each
from ctestlab.study.wide import Block
from features.passages import normalise_answer

NO_RESPONSE = ("-", "")

_FIRST_LABEL = re.compile(r"\s*(?P<word>[^\W\d_][^\d:;]{0,25}?)\s*1\s*:")
_WORDS_AND_NUMBER = re.compile(r"(\D+?)\s*(\d.*)|(\D+)\s(\S+)")
_GAP_IN_QUESTION = "_____"


@dataclass(frozen=True)
class Slot:
    """The positions of one slot's columns. The teacher chooses whether the last two are there."""

    response: int
    right_answer: int | None
    question: int | None


def slots_of(table: Table) -> list[Slot]:
    """Find the slots of cloze questions, in the quiz's order."""
    kinds = _by_known_headings(table)
    responses = {place: c for place, c in kinds["response"].items() if _is_cloze(table, c)}
    if not responses:
        kinds = _by_contents(table)
    rights, questions = kinds["right"], kinds["question"]
    slots = [Slot(c, rights.get(at), questions.get(at)) for at, c in kinds["response"].items()]
    return [slot for slot in slots if _may_be_cloze(table, slot)]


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


def has_response(cell: str) -> bool:
    """Say whether Moodle stored a response, be it only empty parts."""
    return cell.strip() not in NO_RESPONSE


# The columns of one kind, by their question's number and by how often that number came before.
_Columns = dict[tuple[str, int], int]


def _by_known_headings(table: Table) -> dict[str, _Columns]:
    kinds: dict[str, _Columns] = {"question": {}, "response": {}, "right": {}}
    for column, heading in enumerate(table.headings):
        if match := MOODLE_HEADING.fullmatch(heading):
            _add(next(kinds[kind] for kind in kinds if match[kind]), match["number"], column)
    return kinds


def _by_contents(table: Table) -> dict[str, _Columns]:
    """In any language, the responses come before the right answers, which look just like them."""
    by_words: dict[str, _Columns] = {}
    for column, heading in enumerate(table.headings):
        match = _WORDS_AND_NUMBER.fullmatch(heading[:100])
        if match and not MOODLE_HEADING.fullmatch(heading):
            words, number = filter(None, match.groups())
            # Longer words and a new number: the teacher's number has a word in it, as in Text 2.
            for earlier, columns in by_words.items():
                if words.startswith(f"{earlier} ") and (number, 0) not in columns:
                    words, number = earlier, heading.removeprefix(earlier).strip()
            _add(by_words.setdefault(words, {}), number, column)
    questions, cloze = list[_Columns](), list[_Columns]()
    for columns in by_words.values():
        if any(_is_question(table, column) for column in columns.values()):
            questions.append(columns)
        elif any(_is_cloze(table, column) for column in columns.values()):
            cloze.append(columns)
    response, right, *_ = *cloze, _Columns(), _Columns()
    return {"question": questions[0] if questions else {}, "response": response, "right": right}


def _add(columns: _Columns, number: str, column: int) -> None:
    columns[number, sum(earlier == number for earlier, _ in columns)] = column


def _may_be_cloze(table: Table, slot: Slot) -> bool:
    if each(table.cells[slot.response], has_response).any():
        return _is_cloze(table, slot.response)
    return slot.right_answer is None or _is_cloze(table, slot.right_answer)


def _is_cloze(table: Table, column: int) -> bool:
    return bool(each(table.cells[column], lambda cell: bool(_FIRST_LABEL.match(cell))).any())


def _is_question(table: Table, column: int) -> bool:
    """A question may begin like a response, with ``Text 1:``, but it shows its gaps as lines."""
    return each(table.cells[column], lambda cell: _GAP_IN_QUESTION in cell).mean() > 0.5


@cache
def _label(word: str, number: int) -> re.Pattern[str]:
    return re.compile(rf";\s*{re.escape(word)}\s*{number}\s*:")


def moodle_blocks(
    table: Table,
    slots: list[Slot],
    ids: pd.Series,
    matcher: Matcher,
    found: Findings,
) -> tuple[list[tuple[str, Block]], dict[str, str]]:
    """Return each passage's id with its block, and `Study.cautions`."""
    slots = [slot for slot in slots if not matcher.is_left_out(table.headings[slot.response])]
    if not slots:
        return [], {}
    rows, flags = table.cells.index, np.array([_flags(table, s.response, found) for s in slots])
    finished = shows_attempt(table) & ~unfinished(table, "moodle")
    flags[:, finished & (flags == EMPTY).all(axis=0)] = BLANK
    places = pd.MultiIndex.from_product([[str(slot.response) for slot in slots], ids[rows]])
    taken = places.to_frame(False, ["passage_id", "person_id"]).assign(gaps=0, flags=flags.ravel())
    counts, cautions = passages_that_count(taken, table.name, matcher.options, found)
    counting = {s: rows[own] for s, own in zip(slots, counts.reshape(flags.shape), strict=True)}
    blocks = []
    for slot, passages in passages_by_row(table, counting, matcher, found).items():
        for id_, cells in table.cells[slot.response].groupby(pd.Series(passages, dtype=str)):
            if not matcher.is_left_out(id_):
                blocks.append((id_, _block(cells, slot, id_, table, matcher, found)))
    found.note(
        table.name, "an empty part was left blank and is wrong. Moodle's own grades are not used."
    )
    return blocks, cautions


def _flags(table: Table, column: int, found: Findings) -> np.ndarray:
    cells = table.cells[column]
    responded, has_parts = each(cells, has_response), each(cells, lambda c: bool(split_parts(c)))
    remedy = "is not a response such as 'part 1: x; part 2: y'. Download the responses again."
    table.flag(cells[responded & ~has_parts], column, lambda c: f"{quoted(c)} {remedy}", found)
    typed = each(cells, lambda cell: any(split_parts(cell)))
    return np.select([typed, responded], [ANSWER, BLANK], EMPTY)


def _block(
    cells: pd.Series, slot: Slot, id_: str, table: Table, matcher: Matcher, found: Findings
) -> Block:
    gaps = matcher.size(id_)
    codes, distinct = pd.factorize(cells)
    parts = [split_parts(cell) for cell in distinct]
    sizes = pd.Series(np.array([len(row) for row in parts])[codes], index=cells.index)

    def fault(size: int) -> str:
        return (
            f"the response has {counted(size, 'part')}, but passage {quoted(id_)} has "
            f"{counted(gaps, 'gap')}. Export the questions as the quiz had them."
            + f" {AFTER_REMOVING_A_GAP}" * (size > gaps)
            + f" Were the questions random? {TICK_THE_BOX}" * (slot.right_answer is None)
        )

    table.flag(sizes[(sizes > 0) & (sizes != gaps)], slot.response, fault, found)
    grid = pd.DataFrame([(row + [""] * gaps)[:gaps] for row in parts], columns=range(1, gaps + 1))
    return Block(
        table.headings[slot.response],
        grid.iloc[codes].set_axis(cells.index),
        [slot.response] * gaps,
    )


TICK_THE_BOX = (
    "In Moodle's Responses report, tick 'right answer' beside 'Show the', press 'Show report' "
    "and download it again."
)
# A wrong passage's key accepts one answer by chance, and now and then two.
_CLEAR_HITS = 3
_CLEAR_LEAD = 2
_SURE_LEAD = 4  # two gappings of one text share much of their keys
_AGREEING = 2  # people whose shared answers show a passage that we lack

_Hits = Counter[str]  # how many parts of a response each passage's key accepts


@dataclass
class _Column:
    """One slot's evidence and what is decided, by the file's rows."""

    slot: Slot
    parts: dict[int, list[str]]  # of the right answer if there is one, else of the response
    hits: dict[int, _Hits]
    passages: dict[int, str]

    def tally(self) -> Tally:
        return Counter(answer for parts in self.parts.values() for answer in _typed(parts))


def passages_by_row(
    table: Table, counting: dict[Slot, pd.Index], matcher: Matcher, found: Findings
) -> dict[Slot, dict[int, str]]:
    """Return the passage of each row that counts in each slot, or record why it cannot be told."""
    columns = [_evidence(table, slot, rows, matcher) for slot, rows in counting.items()]
    pools = [_pool(column, columns) for column in columns]
    drawn = []
    for column, pool in zip(columns, pools, strict=True):
        if forced := matcher.by_name(table.headings[column.slot.response], table.name):
            column.passages = dict.fromkeys(column.parts, forced)
        elif len(pool) > 1:
            drawn.append((column, pool))
        elif column.passages:
            _as_fixed(column, next(iter(pool)), table, matcher, found)
    for position, column in enumerate(columns):
        if column.parts and not column.passages:
            _as_a_whole(column, position, columns, table, matcher, found)
    for row in table.cells.index if drawn else ():
        _by_elimination(row, drawn, columns, matcher)
    for column, _ in drawn:
        _report_drawn(column, table, matcher, found)
    return {column.slot: column.passages for column in columns}


def _typed(parts: list[str]) -> list[tuple[int, str]]:
    return [(gap, normalise_answer(part)) for gap, part in enumerate(parts, 1) if is_typed(part)]


def _evidence(table: Table, slot: Slot, rows: pd.Index, matcher: Matcher) -> _Column:
    """Decide the rows whose own cell, or others with the same question text, leave no doubt."""
    cells = table.cells.loc[rows]
    telling = cells[slot.response if slot.right_answer is None else slot.right_answer]
    split = {cell: split_parts(cell) for cell in telling.unique()}
    counts = {cell: matcher.hits(Counter(_typed(parts))) for cell, parts in split.items()}
    clear = {cell: _clear(counts[cell], len(parts), matcher) for cell, parts in split.items()}
    passages = {row: id_ for row, cell in telling.items() if (id_ := clear[cell])}
    if slot.question is not None:
        for text, same in cells.groupby(slot.question, observed=True).groups.items():
            ids = {passages[row] for row in same if row in passages}
            if has_response(text) and len(ids) == 1:
                passages |= dict.fromkeys(same, *ids)
    parts = {row: split[cell] for row, cell in telling.items()}
    return _Column(slot, parts, {row: counts[cell] for row, cell in telling.items()}, passages)


def _clear(hits: _Hits, size: int, matcher: Matcher) -> str | None:
    """Name the passage whose key fits far better than any other's, or alone fits every part."""
    fitting = _Hits({id_: n for id_, n in hits.items() if matcher.size(id_) == size}) or hits
    (best, most), (_, next_most), *_ = *fitting.most_common(2), ("", 0), ("", 0)
    if most == size > next_most and size > 1:
        return best
    lead = max(_CLEAR_LEAD, min(next_most, _SURE_LEAD))
    return best if most >= max(_CLEAR_HITS, next_most + lead) else None


def _pool(column: _Column, columns: list[_Column]) -> set[str]:
    """Return the passages seen in this slot, and in the slots that share one of them."""
    seen = set(column.passages.values())
    for hits in column.hits.values() if seen else ():
        # A cell may leave two passages open, and yet show that it is none of those seen.
        enough = max(_CLEAR_HITS, max(hits[id_] for id_ in seen) + _CLEAR_LEAD)
        seen |= {id_ for id_, count in hits.items() if count >= enough}
    others = (set(other.passages.values()) for other in columns)
    return seen.union(*(theirs for theirs in others if theirs & seen))


def _as_fixed(column: _Column, id_: str, table: Table, matcher: Matcher, found: Findings) -> None:
    """Give the slot's one passage to everybody, unless some answered one that we lack."""
    name, where = table.headings[column.slot.response], table.name
    if strangers := _strangers(column, id_):
        found.fault(
            table.place(strangers, column.slot.response),
            f"these responses fit no passage's key, and the others are to {matcher.shown(id_)}. "
            "If Moodle drew the question at random, add all of its category to the passages. "
            f"If not, use --match {quoted(f'{name}={id_}')}.",
        )
    column.passages = dict.fromkeys(column.parts, id_)
    found.note(where, f"{quoted(name)} is matched to passage {matcher.shown(id_)} (see --match).")


def _strangers(column: _Column, id_: str) -> list[int]:
    """Find those who agree with each other on answers that the rest never gave.

    Weak students make the same slips as the others, or ones of their own.
    """
    usual = {answer for row in column.passages for answer in _typed(column.parts[row])}
    odd = {
        row: [answer for answer in _typed(parts) if answer not in usual]
        for row, parts in column.parts.items()
        if row not in column.passages and column.hits[row][id_] < _CLEAR_LEAD
    }
    if column.slot.right_answer is not None:
        return [row for row, answers in odd.items() if answers]
    givers = Counter(answer for answers in odd.values() for answer in answers)
    shared = {row: {a[1] for a in odd[row] if givers[a] >= _AGREEING} for row in odd}
    return [row for row in odd if len(shared[row]) >= max(_CLEAR_HITS, len(column.parts[row]) / 2)]


def _as_a_whole(
    column: _Column,
    position: int,
    columns: list[_Column],
    table: Table,
    matcher: Matcher,
    found: Findings,
) -> None:
    """Match a slot in which no single cell is clear: by all its answers together, or by order."""
    name, tally = table.headings[column.slot.response], column.tally()
    id_, ids = matcher.by_key(name, tally, table.name), list(matcher.bank.passages)
    taken = {id_ for other in columns for id_ in other.passages.values()}
    untouched = not any(column.parts.values())
    if untouched and taken >= set(ids):
        return  # another kind of question
    if not id_ and len(ids) == len(columns):
        guess = next((id_ for id_ in (ids[position], *ids) if id_ not in taken), None)
        if guess and matcher.could_be(guess, tally):
            id_ = guess
            found.warn(
                table.name,
                f"{quoted(name)} is taken for passage {matcher.shown(id_)} by its order alone, "
                "as the answers do not tell (see --match).",
            )
    if id_:
        column.passages = dict.fromkeys(column.parts, id_)
    elif not matcher.bank.broken:
        where = f"{table.name}, {table.column_named(column.slot.response)}"
        fault = "nobody responded, so this is an " * untouched + matcher.unknown(name, tally)
        hint = f" Or let Moodle tell. {TICK_THE_BOX}" * (column.slot.right_answer is None)
        found.fault(where, fault + hint)


def _by_elimination(
    row: int, drawn: list[tuple[_Column, set[str]]], columns: list[_Column], matcher: Matcher
) -> None:
    """Decide a person's other cells, knowing that nobody gets a passage twice."""
    open_ = [(c, pool) for c, pool in drawn if row in c.parts and row not in c.passages]
    for column, pool in open_ * 2:  # what one cell takes, an earlier one cannot have
        hits, size = column.hits[row], len(column.parts[row])
        rivals = {id_ for id_, count in hits.items() if count >= _CLEAR_LEAD}
        left = (pool | rivals) - {other.passages.get(row) for other in columns}
        fitting = [id_ for id_ in sorted(left) if size in (0, matcher.size(id_))]
        if row in column.passages or not fitting:
            continue
        best, *rest = sorted(fitting, key=lambda id_: -hits[id_])
        waiting = [other for other, theirs in open_ if row not in other.passages and theirs == pool]
        # If all that is left was set and none of it is right, the order cannot change a score.
        all_wrong = len(left) == len(waiting) and not any(
            other.hits[row][id_] for other in waiting for id_ in left
        )
        if all_wrong or all(hits[best] >= hits[id_] + _CLEAR_LEAD for id_ in rest):
            column.passages[row] = best


def _report_drawn(column: _Column, table: Table, matcher: Matcher, found: Findings) -> None:
    counts = Counter(column.passages.values()).most_common()
    shares = listed(f"{matcher.shown(id_)} for {count:,}" for id_, count in counts)
    name, has_right = table.headings[column.slot.response], column.slot.right_answer is not None
    by = "right answer" if has_right else "response"
    found.note(table.name, f"{quoted(name)} is random or shuffled. By each {by}, it is {shares}.")
    if unclear := [row for row in column.parts if row not in column.passages]:
        found.fault(
            table.place(unclear, column.slot.response),
            f"the question is random or shuffled ({shares}), and the {by} does not show which "
            "passage this is. "
            + ("Add every question of the quiz to the passages." if has_right else TICK_THE_BOX),
        )
