"""Booklets on paper: the test, its key, and sheets for the marks. Nothing here needs a model.

The pages' markup and style are in ``templates/paper``.
"""

import re
import tempfile
from collections import ChainMap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.report.booklet import Booklet, Layout, must_fill_blanks
from ctestlab.report.notes import say, sentences
from ctestlab.report.rendering import render
from ctestlab.tables import write_workbook
from features.keys import spelling_notes
from features.languages import Language, get_language
from features.passages import Gap, Passage

MARK_SHEETS = "marks-by-gap.xlsx", "marks-by-passage.xlsx"

# A long line that ends without a blank one was broken by an editor, not by its author.
_WRAPPED = re.compile(r"(?<=[^\n]{50})\n(?!\n)")
_SHORTEST_LINE = 8  # letters that a line has room for, where it must not show their number


class _NumberedGap(NamedTuple):
    number: int
    gap: Gap


def pages(booklets: Sequence[Booklet], layout: Layout) -> tuple[bytes, bytes]:
    """Return the HTML that people write on, which holds no answers, and that of the key."""
    language = get_language(layout.language)
    longest = max(len(ending) for b in booklets for gap in b.gaps for ending in gap.endings)

    def is_exact(booklet: Booklet) -> bool:
        return must_fill_blanks(booklet.passages.values(), layout.shows_length)

    def notes(booklet: Booklet, passage_id: str) -> list[str]:
        passage = booklet.passages[passage_id]
        spellings = spelling_notes(passage, language, is_exact(booklet))
        return [*booklet.notes.get(passage_id, ()), *sentences(spellings, passage, language.code)]

    page = partial(
        render,
        sheets=[(booklet, layout.front(booklet)) for booklet in booklets],
        layout=layout,
        language=language.code,
        wording=language.wording,
        paragraphs=partial(_paragraphs, language=language),
        line=None if layout.shows_length else max(_SHORTEST_LINE, longest),
        say=partial(say, language.code),
        is_exact=is_exact,
        notes=notes,
        mean=fmean,
    )
    return page("paper/test.html").encode(), page("paper/key.html").encode()


def mark_sheets(booklets: Sequence[Booklet], layout: Layout) -> dict[str, bytes]:
    """Return two empty workbooks by name. Once marks are typed in, each is a study."""
    passages = {id_: passage for booklet in booklets for id_, passage in booklet.passages.items()}
    gaps = {f"{id_}_{n + 1}": 1 for id_, own in passages.items() for n in range(len(own.gaps))}
    totals = {}
    for id_, most in ChainMap(*(booklet.marks for booklet in reversed(booklets))).items():
        is_whole = most in (0, size := len(passages[id_].gaps))  # of one on trial, all are typed
        totals[id_ if is_whole else f"{id_} / {most} gaps"] = most or size
    texts = pd.DataFrame(
        {"passage_id": list(passages), "text": map(Passage.marked, passages.values())}
    )
    sheets = {}
    for name, columns, task in zip(
        MARK_SHEETS, (gaps, totals), ("by_gap", "by_passage"), strict=True
    ):
        guide = [say(layout.language, task), say(layout.language, "other_booklets")]
        sheets[name] = _mark_sheet(columns, texts, guide[: len(booklets)])
    return sheets


def refuse_typed_marks(paths: Iterable[Path]) -> None:
    """Raise an `InputError` if one of these files is there, and is not an empty sheet of marks."""
    from python_calamine import CalamineError

    for path in filter(Path.is_file, paths):
        try:
            sheet = pd.read_excel(path, engine="calamine")
        except CalamineError:
            sheet = pd.DataFrame()
        if len(sheet) or "person_id" not in sheet:
            raise InputError(
                f"{path} has been filled in, so nothing was changed. Move it, or write the new "
                "test elsewhere."
            )


def _mark_sheet(most: dict[str, int], texts: pd.DataFrame, guide: list[str]) -> bytes:
    from openpyxl import load_workbook
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation

    answers = pd.DataFrame(columns=["person_id", "name", *most])
    sheets = {"answers": answers, "passages": texts, "readme": pd.DataFrame({"readme": guide})}
    with tempfile.TemporaryDirectory(prefix="ctestlab-") as scratch:
        write_workbook(sheets, path := Path(scratch, "marks.xlsx"))
        sheet = (workbook := load_workbook(path))["answers"]
        sheet.freeze_panes = "C2"
        sheet.column_dimensions["A"].number_format = "@"  # or 007 would lose its zeros
        for heading, highest in zip(sheet[1][2:], most.values(), strict=True):
            column = heading.column_letter
            check = DataValidation("whole", 0, highest, showErrorMessage=True, allowBlank=True)
            check.error, check.sqref = f"0–{highest}", f"{column}2:{column}10000"
            sheet.add_data_validation(check)
            if highest == 1:  # narrow, so that a whole passage fits on the screen
                heading.alignment = Alignment(textRotation=90)
                sheet.column_dimensions[column].width = 4
        workbook.save(path)
        return path.read_bytes()


def _paragraphs(passage: Passage, language: Language) -> list[list[str | _NumberedGap]]:
    """Cut a passage into paragraphs, each of intact text and gaps by turns."""
    paragraphs: list[list[str | _NumberedGap]] = [[]]
    printed = replace(passage, text=language.typeset(_WRAPPED.sub(" ", passage.text)))
    for number, stretch in enumerate(printed.stretches()):
        if number:
            paragraphs[-1].append(_NumberedGap(number, passage.gaps[number - 1]))
        first, *later = re.split(r"\n\s*\n", stretch)
        paragraphs[-1].append(first)
        paragraphs += [[text] for text in later]
    return paragraphs
