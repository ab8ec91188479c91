"""``ctestlab check``"""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import table_option
from ctestlab.cli._reading import reading_options, study_argument

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@study_argument
@click.option("--scores", is_flag=True, help="Give each person's score on each passage.")
@table_option
@reading_options
def check(study: Path, scores: bool, out: Path | None, reading: "ReadOptions") -> None:
    """Say how a study's files were read, and list all that is wrong with them.

    STUDY is a folder or a workbook. The options override the reader's guesses.
    """
    from ctestlab.study import StudyWarning, read_study
    from ctestlab.study.findings import StudyError, counted
    from ctestlab.study.model import summarise
    from ctestlab.tables import write_table
    from features.errors import LanguageError

    try:
        with warnings.catch_warnings(action="ignore", category=StudyWarning):  # listed below
            read = read_study(study, options=reading)
    except StudyError as error:
        click.echo(_by_place(error.notes), err=True, nl=bool(error.notes))
        heading = f"{counted(len(error.faults), 'fault')} to mend."
        raise StudyError([heading, *error.faults]) from error
    wants_table = scores or out is not None
    ending = "No faults found."
    if read.warnings:
        ending += " Read the notes marked with !, since they change the results."
    try:
        read.language  # noqa: B018  (the summary lists a mixture)
    except LanguageError:
        ending = "The answers can be read, but `calibrate` will refuse the mixture of languages."
    notes = _by_place(read.notes, read.warnings)
    click.echo(f"{notes}\n{summarise(read)}\n{ending}", err=wants_table)
    if wants_table:
        write_table(read.annotated(read.scores()), out)


def _by_place(notes: tuple[str, ...], marked: tuple[str, ...] = ()) -> str:
    """List the notes under the file that each is about."""
    places: dict[str, list[str]] = {}
    for note in notes:
        place, _, sentence = note.partition(": ")
        places.setdefault(place, []).append(f"  {'!' if note in marked else '-'} {sentence}\n")
    return "".join(f"{place}\n{''.join(lines)}" for place, lines in places.items())
