"""From entries to `Study.answers`: blanks, marks and the key."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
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
from ctestlab.study.model import Study, mark_answers
from ctestlab.study.options import ReadOptions
from ctestlab.study.passages import Bank
from ctestlab.study.table import Table, each, is_filled, recode
from ctestlab.study.values import whole_number, with_plain_line_ends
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
_NOT_GIVEN = "NA"  # as R writes a mark that is missing
_PUNCTUATION = " .,;:!?…-_"
_SUSPICIOUS = 10  # typed answers to a passage, none of them right
_TEXTS_TO_DETECT = 5


def scored(
    entries: pd.DataFrame, table: Table, bank: Bank, options: ReadOptions, found: Findings
) -> pd.DataFrame:
    """Return ``person_id, passage_id, gap, answer, correct``, indexed by the file's rows."""
    entries = entries.assign(answer=_blanked(entries["answer"], table, options, found))
    filled = each(entries["answer"], is_filled)
    if options.empty_passage == "not-given":
        sittings = [entries["person_id"].array, entries["passage_id"].array]
        tried = pd.Series(filled).groupby(sittings, observed=True).transform("any").to_numpy()
        found.note(table.name, "a passage without any answer was not given (by --empty-passage).")
        entries, filled = entries[tried], filled[tried]
    if len(entries) and not filled.any():
        found.fault(table.name, "every answer is empty. Export the answers again.")
    if _holds_marks(entries, table, options):
        entries = _from_marks(entries, table, found)
    elif bank.is_outline:
        raise InputError(NO_PASSAGES)
    else:
        entries = _from_key(entries, filled, table, bank, options, found)
    return entries[["person_id", "passage_id", "gap", "answer", "correct"]]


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


def _blanked(cells: pd.Series, table: Table, options: ReadOptions, found: Findings) -> pd.Series:
    def is_code(cell: str) -> bool:
        return is_filled(cell) and cell.strip().removesuffix(".0") == options.blank_code

    if coded := int(each(cells, is_code).sum()):
        code = f"{quoted(options.blank_code)}, in {counted(coded, 'cell')},"
        found.note(table.name, f"{code} is a gap seen and left blank (see --blank-code).")
    if addresses := int(each(cells, has_address).sum()):
        answers = counted(addresses, "answer")
        found.note(table.name, f"e-mail and IP addresses were removed from {answers}.")
    return recode(cells, lambda c: "" if is_code(c) else without_addresses(with_plain_line_ends(c)))


def _mark(cell: str) -> int:
    return _WORDS_FOR_MARKS.get(cell.strip().lower(), whole_number(cell))


def _holds_marks(entries: pd.DataFrame, table: Table, options: ReadOptions) -> bool:
    if len(entries) and entries["column"].iloc[0] == table.find("correct"):
        return True
    if options.cells:
        return options.cells == "marks"
    counts = entries["answer"].value_counts()
    counts = counts[[is_filled(cell) and cell != _NOT_GIVEN for cell in counts.index]]
    marks = [whole_number(c) in (0, 1) or c.upper() in ("TRUE", "FALSE") for c in counts.index]
    return bool(counts[marks].sum() > counts.sum() / 2)


def _from_marks(entries: pd.DataFrame, table: Table, found: Findings) -> pd.DataFrame:
    found.note(table.name, "the cells are marks, 1 for right and 0 for wrong (see --cells).")
    absent = entries["answer"].isin([_NOT_GIVEN, *[""] * table.is_frame]).to_numpy()
    if absent.any():
        found.note(table.place(entries.index[absent].unique()), "a mark NA is a gap not given.")
        entries = entries[~absent]
    marks = each(entries["answer"], _mark, np.int64)
    remedy = "is not a mark. Write 1 for right and 0 for wrong."
    for column, odd in entries[(marks != 0) & (marks != 1)].groupby("column")["answer"]:
        table.flag(odd, column, lambda cell: f"{quoted(cell)} {remedy}", found)
    return entries.assign(answer=np.nan, correct=marks == 1)


def _from_key(
    entries: pd.DataFrame,
    filled: np.ndarray,
    table: Table,
    bank: Bank,
    options: ReadOptions,
    found: Findings,
) -> pd.DataFrame:
    correct = mark_answers(entries, bank.passages).to_numpy()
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
    if "mark" in entries:
        differing = int(((each(entries["mark"], _mark, np.int64) == 1) != correct).sum())
        differs = f"differ from the key for {counted(differing, 'answer')}"
        say = found.warn if differing else found.note
        say(table.name, f"the file's own marks {differs}; to use them, give --cells marks.")
    counts = pd.DataFrame({"typed": filled, "right": correct})
    counts = counts.groupby(entries["passage_id"].array, observed=True).sum()
    if len(odd := counts.index[(counts["typed"] >= _SUSPICIOUS) & (counts["right"] == 0)]):
        passages = listed(map(quoted, odd))
        found.warn(table.name, f"no answer to {passages} is right. Check the key and gap order.")
    return entries.assign(correct=correct)


def _right_but_for_punctuation(entries: pd.DataFrame, correct: np.ndarray, bank: Bank) -> list[int]:
    """Return the positions of wrong answers like ``he.``, which a phone's keyboard makes."""
    dressed = each(entries["answer"], lambda cell: cell.strip() != cell.strip(_PUNCTUATION))
    places = np.flatnonzero(dressed & ~correct)
    rows = entries.iloc[places]
    bare = rows.assign(answer=recode(rows["answer"], lambda cell: cell.strip(_PUNCTUATION)))
    return places[mark_answers(bare, bank.passages)].tolist()


def _note_other_spellings(
    wrong: pd.DataFrame, table: Table, bank: Bank, options: ReadOptions, found: Findings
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
