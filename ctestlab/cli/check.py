"""``ctestlab check``"""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import table_option
from ctestlab.cli._reading import reading_options, study_argument

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions, Study

_PASSAGES_SHOWN = 30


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
    click.echo(f"{notes}\n{_summary(read)}\n{ending}", err=wants_table)
    if wants_table:
        write_table(read.annotated(read.scores()), out)


def _by_place(notes: tuple[str, ...], marked: tuple[str, ...] = ()) -> str:
    """List the notes under the file that each is about."""
    places: dict[str, list[str]] = {}
    for note in notes:
        place, _, sentence = note.partition(": ")
        places.setdefault(place, []).append(f"  {'!' if note in marked else '-'} {sentence}\n")
    return "".join(f"{place}\n{''.join(lines)}" for place, lines in places.items())


def _summary(study: "Study") -> str:
    """Return the study's size, what is known of its people, and a line for each passage."""
    from ctestlab.study.findings import counted, listed

    sizes = [
        counted(len(study.people), "person", "people"),
        counted(len(study.passage_info), "passage"),
        counted(len(study.answers), "answer")
        if study.totals is None
        else counted(len(study.totals), "total"),
    ]
    if study.ratings is not None:
        sizes.append(counted(len(study.ratings), "rating"))
    lines = [f"{study.name}: {listed(sizes)}.", _language(study)]
    if len(study.left_out):
        absent = study.left_out[~study.left_out["person_id"].isin(study.people.index)]
        for reason, ids in absent.groupby("reason", sort=False)["person_id"].unique().items():
            lines.append(f"Left out ({reason}): {listed(ids, len(ids))}.")
    known = (study.people.notna() & study.people.ne("")).sum()
    if properties := [f"{name} for {count:,}" for name, count in known.items() if count]:
        lines.append(f"Known of the people: {listed(properties)}.")

    shown = list(study.passage_info.index[:_PASSAGES_SHOWN])
    given = study.scores().groupby("passage_id")
    people, right = given.size(), given["correct"].sum() / given["gaps"].sum()
    sizes_of = given["gaps"].max().to_dict() | {
        i: len(p.gaps) for i, p in study.passages.items() if p.gaps
    }
    width = max(map(len, shown))
    for id_ in shown:
        facts = [counted(sizes_of.get(id_, 0), "gap"), "not given"]
        if id_ in people:
            facts[1:] = [counted(people[id_], "person", "people"), f"{right[id_]:.0%} right"]
        lines.append(f"  {id_:<{width}}  {', '.join(facts)}")
    if hidden := len(study.passage_info) - len(shown):
        lines.append(f"  and {hidden:,} more")
    return "\n".join(lines)


def _language(study: "Study") -> str:
    from features.errors import LanguageError

    if not study.passages:
        return "There are no texts."
    try:
        language = study.language
    except LanguageError as error:
        return f"! {error}"
    how = "by --language" if study.given_language else "detected; see --language"
    limit = "" if language.has_models else " There is no text model for it."
    return f"Language: {language.name or 'unknown'} ({how}).{limit}"
