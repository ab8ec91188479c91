"""Overrides for each guess that reading a study makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

from ctestlab.errors import InputError

__all__ = ["ReadOptions"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a study's files. ``None`` leaves the choice to the reader, which reports it.

    Attributes:
        passages_file: the passages, if they are not in the study's folder or workbook.
        answers_file: the answers, likewise.
        encoding: of text files that are not Unicode, such as ``cp1250``.
        separator: between the cells of the answers file.
        sheet: the sheet that holds the answers.
        header_row: the row of the answers' headings, from 1.
        layout: how the answers are arranged.
        columns: pairs of our column and the heading that holds it: ``("person_id", "Code")``.
        matches: pairs of a name in the answers and its passage: ``("Response 2", "choir")``.
        ignore: headings, and passage names in the answers, to leave out.
        cells: whether the table holds typed answers or 0/1 marks.
        gap_order: whether a column's gap is the number in its heading or its position.
        empty_passage: what a passage without a single answer means. With ``booklet``, it is wrong
            if it belongs to the booklet that the person's other answers show.
        blank_code: what always stands for a gap that was seen and left blank, such as ``-99``.
        attempt: which of a person's attempts counts; ``all`` makes each one a sitting.
        keep_unfinished: score attempts that were never submitted.
        keep_previews: score a survey's previews, test responses and suspected spam.
        join_blocks: an H5P file's blocks are the paragraphs of one passage.
        decimal: the decimal mark of ``ability``.
        date_order: how to read ``01/02/2024``.
        drop_gaps: pairs of a passage and a gap's number, whose answers are left out.
        keep: further columns of the people table, or of the answers, to add to `Study.people`.
        language: the passages' ISO 639 code, such as ``de``, in place of the detected one.
    """

    passages_file: Path | None = None
    answers_file: Path | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    layout: Literal["long", "wide", "moodle", "qualtrics", "limesurvey"] | None = None
    columns: tuple[tuple[str, str], ...] = ()
    matches: tuple[tuple[str, str], ...] = ()
    ignore: tuple[str, ...] = ()
    cells: Literal["answers", "marks"] | None = None
    gap_order: Literal["number", "position"] | None = None
    empty_passage: Literal["not-given", "wrong", "booklet"] | None = None
    blank_code: str | None = None
    attempt: Literal["first", "last", "all"] | None = None
    keep_unfinished: bool = False
    keep_previews: bool = False
    join_blocks: bool = False
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    drop_gaps: tuple[tuple[str, int], ...] = ()
    keep: tuple[str, ...] = ()
    language: str | None = None

    def __post_init__(self) -> None:
        """Take a dict for pairs and a text for a list of one, and refuse an unknown choice."""
        for name, kind in get_type_hints(ReadOptions).items():
            value = getattr(self, name)
            choices = [c for k in get_args(kind) if get_origin(k) is Literal for c in get_args(k)]
            if choices and value not in (None, *choices):
                raise InputError(f"{name}={value!r} is unknown. Choose from {', '.join(choices)}.")
            if get_origin(kind) is tuple:
                value = value.items() if isinstance(value, Mapping) else value
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
