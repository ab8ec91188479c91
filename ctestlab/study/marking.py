"""From entries to `Study.answers`: blanks, marks and the key."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study.blanks import NA_WORDS
from ctestlab.study.files import CODE_PAGES
from ctestlab.study.findings import (
    Findings,
    counted,
    has_address,
    listed,
    quoted,
    without_addresses,
)
from ctestlab.study.matching import Matcher
from ctestlab.study.model import Study, mark_answers
from ctestlab.study.options import ReadOptions
from ctestlab.study.passages import PassageSet
from ctestlab.study.table import Table, each, is_filled, recode
from ctestlab.study.values import is_code, is_missing, whole_number, with_plain_line_ends
from features.languages import detect_language, get_language
from features.marking import POLICIES, right_but_for_accents, variant_answers
from features.passages import Gap, Passage, normalise_answer

_WORDS_FOR_MARKS = {
    **dict.fromkeys(["true", "yes", "wahr", "vrai", "ja"], 1),
    **dict.fromkeys(["false", "no", "falsch", "faux", "nein", ""], 0),
}
NO_PASSAGES = (
    "Passages: no passages were found, and typed answers need their key. Add passages.csv, or a "
    "sheet named passages, with the columns passage_id and text, or name the file with "
    "--passages-file. `ctestlab template` writes an example."
)
_PUNCTUATION = " .,;:!?…-_"
_MISPLACED, _MISPLACED_GAPS = 6, 3  # answers that fit elsewhere: so many are no accident
_TEXTS_TO_DETECT = 5


def scored(entries: pd.DataFrame, table: Table, matcher: Matcher, found: Findings) -> pd.DataFrame:
    """Return ``person_id, passage_id, gap, answer, correct``, indexed by the file's rows."""
    marks = are_marks(entries, table, matcher.options)
    entries = entries.assign(answer=_blanked(entries["answer"], marks, table, matcher, found))
    filled = each(entries["answer"], is_filled)
    if len(entries) and not filled.any():
        found.fault(table.name, "every answer is empty. Export the answers again.")
    if marks:
        entries = _from_marks(entries, table, found)
    elif matcher.bank.is_outline:
        raise InputError(NO_PASSAGES)
    else:
        entries = _from_key(entries, filled, table, matcher, found)
    return entries[["person_id", "passage_id", "gap", "answer", "correct"]]


def are_marks(entries: pd.DataFrame, table: Table, options: ReadOptions) -> bool:
    """Say whether entries hold marks, by their column's heading or else by `holds_marks`."""
    is_headed = len(entries) > 0 and entries["column"].iloc[0] == table.find("correct")
    return is_headed or holds_marks(entries["answer"].value_counts(), options)


def holds_marks(counts: pd.Series, options: ReadOptions) -> bool:
    """Say whether most cells are 0 or 1, given how often each value occurs."""
    if options.cells:
        return options.cells == "marks"
    counts = counts[[not is_missing(cell) for cell in counts.index]]
    marks = [whole_number(c) in (0, 1) or c.upper() in ("TRUE", "FALSE") for c in counts.index]
    return bool(counts[marks].sum() > counts.sum() / 2)


def with_policy(study: Study, policy: str) -> Study:
    """Return a strictly marked study as marked by a policy: ``strict`` or ``lenient``.

    The lenient one also accepts typed answers that are `right_but_for_accents`.
    """
    if policy not in POLICIES:
        raise InputError(f"Unknown marking policy {policy!r}. Give {' or '.join(POLICIES)}.")
    if policy == "strict":
        return study
    answers = study.answers
    correct = answers["correct"].to_numpy(copy=True)
    wrong = np.flatnonzero(~correct & answers["answer"].notna().to_numpy())
    forgiven = _passing(answers.iloc[wrong], study.passages, _has_accent, right_but_for_accents)
    correct[wrong[forgiven]] = True
    return replace(study, answers=answers.assign(correct=correct))


def _blanked(
    cells: pd.Series, marks: bool, table: Table, matcher: Matcher, found: Findings
) -> pd.Series:
    def is_blank(cell: str) -> bool:
        if cell.strip().removesuffix(".0") == matcher.options.blank_code:
            return True
        return is_code(cell) and (not marks or matcher.options.empty_passage == "wrong")

    if len(coded := cells[each(cells, is_blank)]):
        code = f"a code such as {quoted(coded.iloc[0])}, in {counted(len(coded), 'cell')},"
        found.note(table.name, f"{code} is a gap left blank in a passage that was given.")
    if addresses := int(each(cells, has_address).sum()):
        answers = counted(addresses, "answer")
        found.note(table.name, f"e-mail and IP addresses were removed from {answers}.")
    return recode(
        cells, lambda c: "" if is_blank(c) else without_addresses(with_plain_line_ends(c))
    )


def _mark(cell: str) -> int:
    return _WORDS_FOR_MARKS.get(cell.strip().lower(), whole_number(cell))


def _from_marks(entries: pd.DataFrame, table: Table, found: Findings) -> pd.DataFrame:
    found.note(table.name, "the cells are marks, 1 for right and 0 for wrong (see --cells).")
    absent = entries["answer"].isin([*NA_WORDS, *[""] * table.is_frame]).to_numpy()
    if absent.any():
        found.note(table.place(entries.index[absent].unique()), "a mark NA is a gap not given.")
        entries = entries[~absent]
    marks = each(entries["answer"], _mark, np.int64)
    remedy = (
        "is not a mark. Write 1 for right, 0 for wrong and NA for not given, "
        "or name the code for a blank with --blank-code."
    )
    for column, odd in entries[(marks != 0) & (marks != 1)].groupby("column")["answer"]:
        table.flag(odd, column, lambda cell: f"{quoted(cell)} {remedy}", found)
    return entries.assign(answer=np.nan, correct=marks == 1)


def _from_key(
    entries: pd.DataFrame, filled: np.ndarray, table: Table, matcher: Matcher, found: Findings
) -> pd.DataFrame:
    bank, options = matcher.bank, matcher.options
    correct = mark_answers(entries, bank.passages).to_numpy(copy=True)
    if bank.rules:
        ruled = pd.MultiIndex.from_frame(entries[["passage_id", "gap"]]).isin(bank.rules) & filled
        cases = entries.loc[ruled, ["passage_id", "gap", "answer"]].to_numpy()
        correct[ruled] = [
            bank.rules[id_, gap].accepts(bank.passages[id_].gaps[gap - 1], typed)
            for id_, gap, typed in cases
        ]
    found.note(
        table.name,
        f"{counted(len(entries), 'answer')} scored by the key: {correct.sum():,} right, "
        f"{(filled & ~correct).sum():,} wrong and {(~filled).sum():,} blank, which is wrong too.",
    )
    if near := _right_but_for_punctuation(entries, correct, bank):
        found.warn(
            table.place(entries.index[near].unique()),
            f"{counted(len(near), 'answer')} such as {quoted(entries['answer'].iloc[near[0]])} "
            "would be right without the punctuation. To accept them, remove it in the file.",
        )
    _note_other_spellings(entries[filled & ~correct], table, bank, options, found)
    if "mark" in entries and not options.cells:
        marks = each(entries["mark"], lambda c: _mark(c) if is_filled(c) else -1, np.int64)
        if len(rows := entries.index[np.isin(marks, [0, 1]) & (marks != correct)]):
            remedy = "Use --cells answers to mark by the key, or --cells marks to keep the file's."
            found.fault(table.place(rows), f"the file's own marks differ from the key. {remedy}")
    typed = entries.assign(correct=correct)[filled]
    _check_encoding(typed, table, bank, found)
    _check_fit(typed, table, matcher, found)
    return entries.assign(correct=correct)


def _check_encoding(rows: pd.DataFrame, table: Table, bank: PassageSet, found: Findings) -> None:
    """Stop if a guessed code page, of the answers or of the key, has cost right answers."""
    accented = rows[~each(rows["answer"], str.isascii)] if found.guessed else rows[:0]
    for guess, other in product(found.guessed, CODE_PAGES):
        for ways in ((guess, other), (other, guess)):
            again = accented.assign(answer=_misread(accented["answer"], *ways))
            if (gain := mark_answers(again, bank.passages).sum() - accented["correct"].sum()) > 0:
                return found.fault(
                    table.name,
                    f"reading a file as {guess} makes {counted(gain, 'right answer')} wrong. "
                    f"Use --encoding {other}, or save the files as CSV UTF-8.",
                )


def _misread(cells: pd.Series, saved: str, read: str) -> pd.Series:
    return recode(cells, lambda cell: cell.encode(saved, "replace").decode(read, "replace"))


def _check_fit(typed: pd.DataFrame, table: Table, matcher: Matcher, found: Findings) -> None:
    """Stop where gaps that nobody got right hold the answers to other gaps."""
    by_gap = typed.groupby(["passage_id", "gap"], observed=True)["correct"]
    missed = typed[~by_gap.transform("any").to_numpy()]
    forced = dict(matcher.options.matches).values()
    for id_, rows in missed.groupby("passage_id", observed=True):
        tally = Counter(zip(rows["gap"], rows["answer"], strict=True))
        for (other, later), right in matcher.runs(tally).most_common(1):
            gaps = {g for g, a in tally if matcher.runs(Counter([(g, a)]))[other, later]}
            is_clear = right >= max(_MISPLACED, len(rows) / 2) and len(gaps) >= _MISPLACED_GAPS
            if is_clear and (other, later) != (id_, 0) and id_ not in forced:
                found.fault(
                    table.name,
                    f"the answers to gaps {listed(sorted(gaps))} of {quoted(id_)} are all wrong, "
                    f"but fit gaps {listed(sorted(g - later for g in gaps))} of {quoted(other)}. "
                    "Correct the headings or the gaps, or say which passage is meant with --match.",
                )


def _right_but_for_punctuation(
    entries: pd.DataFrame, correct: np.ndarray, bank: PassageSet
) -> list[int]:
    """Return the positions of wrong answers like ``he.``, which a phone's keyboard makes."""
    dressed = each(entries["answer"], lambda cell: cell.strip() != cell.strip(_PUNCTUATION))
    places = np.flatnonzero(dressed & ~correct)
    rows = entries.iloc[places]
    bare = rows.assign(answer=recode(rows["answer"], lambda cell: cell.strip(_PUNCTUATION)))
    return places[mark_answers(bare, bank.passages)].tolist()


def _note_other_spellings(
    wrong: pd.DataFrame, table: Table, bank: PassageSet, options: ReadOptions, found: Findings
) -> None:
    """Say how many wrong answers are another spelling, and how many only lack an accent."""
    if wrong.empty:
        return
    texts = [passage.text for passage in bank.passages.values()]
    language = get_language(options.language or detect_language(" ".join(texts[:_TEXTS_TO_DETECT])))

    @cache
    def has_variants(word: str) -> bool:
        return bool(language.variants(word))

    def is_variant(gap: Gap, typed: str) -> bool:
        return normalise_answer(typed) in variant_answers(gap, language)

    verdicts = {
        "another spelling of the word. To accept it, add its ending to the key, as in "
        "col[our|or]": _passing(wrong, bank.passages, has_variants, is_variant),
        "right but for an accent, or a letter spelt out. They count only in a calibration made "
        "with --marking lenient": _passing(
            wrong, bank.passages, _has_accent, right_but_for_accents
        ),
    }
    for verdict, passed in verdicts.items():
        if len(rows := wrong[passed]):
            distinct = rows[["passage_id", "gap", "answer"]].drop_duplicates().to_numpy()
            examples = dict.fromkeys(
                f"{quoted(typed)} for {quoted(bank.passages[id_].gaps[gap - 1].word)}"
                for id_, gap, typed in distinct
            )
            found.warn(
                table.place(rows.index.unique()),
                f"{len(rows):,} of {counted(len(wrong), 'wrong answer')} ({listed(examples)}): "
                f"{verdict}.",
            )


def _has_accent(word: str) -> bool:
    return not word.isascii()


def _passing(
    rows: pd.DataFrame,
    passages: Mapping[str, Passage],
    concerns: Callable[[str], bool],
    test: Callable[[Gap, str], bool],
) -> np.ndarray:
    """Say which typed answers pass a test, at the few gaps with a word that it concerns."""
    concerned = [
        (id_, number)
        for id_ in rows["passage_id"].unique()
        for number, gap in enumerate(passages[id_].gaps, start=1)
        if any(concerns(gap.prefix + ending) for ending in gap.endings)
    ]
    passed = np.zeros(len(rows), bool)
    if concerned:
        passed = pd.MultiIndex.from_frame(rows[["passage_id", "gap"]]).isin(concerned)
        cases = rows.loc[passed, ["passage_id", "gap", "answer"]].to_numpy()
        passed[passed] = [test(passages[id_].gaps[gap - 1], typed) for id_, gap, typed in cases]
    return passed
