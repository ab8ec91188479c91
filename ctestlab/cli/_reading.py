"""The argument and options of every command that reads a study or passages."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ctestlab.cli._options import language_option

_EXISTING = click.Path(exists=True, path_type=Path)

study_argument = click.argument("study", type=_EXISTING)


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple:
    pairs = [tuple(side.strip() for side in pair.split("=", 1)) for pair in given]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return tuple(pairs)


def _separator(_: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    separator = "\t" if given in ("tab", r"\t") else given
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise click.BadParameter("give one character, such as ';', or the word tab.")
    return separator


def _places(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple:
    places = [place.rpartition(":") for place in given]
    if not all(passage.strip() and gap.strip().isdecimal() for passage, _, gap in places):
        raise click.BadParameter(f"write it as {option.metavar}, such as market:3.")
    return tuple((passage.strip(), int(gap)) for passage, _, gap in places)


def _choice(flag: str, choices: str, explanation: str) -> Callable:
    return click.option(flag, type=click.Choice(choices.split()), help=explanation)


_ENCODING = click.option(
    "--encoding", metavar="NAME", help="Of files that are not Unicode, as cp1250."
)
_COLUMN = click.option(
    "--column",
    "columns",
    metavar="OURS=HEADING",
    multiple=True,
    callback=_pairs,
    help="Say which heading holds a column, as person_id=Code or text=Story.",
)
_JOIN_BLOCKS = click.option(
    "--join-blocks", is_flag=True, help="An H5P file's blocks are one passage."
)
_FOR_PASSAGES = [language_option, _ENCODING, _COLUMN, _JOIN_BLOCKS]
_FOR_STUDIES = [
    language_option,
    click.option("--passages-file", type=_EXISTING, help="Take the passages from here."),
    click.option("--answers-file", type=_EXISTING, help="Take the answers from this file."),
    _ENCODING,
    click.option(
        "--separator", metavar="CHAR", callback=_separator, help="Between the answers' cells."
    ),
    click.option("--sheet", metavar="NAME", help="The sheet that holds the answers."),
    click.option(
        "--header-row", type=click.IntRange(min=1), metavar="N", help="Of the answers' headings."
    ),
    _choice("--layout", "long wide moodle qualtrics limesurvey", "How the answers are arranged."),
    _COLUMN,
    click.option(
        "--match",
        "matches",
        metavar="NAME=PASSAGE",
        multiple=True,
        callback=_pairs,
        help="Say which passage a name in the answers means, as 'Response 2=choir'.",
    ),
    click.option(
        "--ignore", metavar="NAME", multiple=True, help="Leave out a column or a passage's answers."
    ),
    _choice("--cells", "answers marks", "Typed answers, or 0/1 marks."),
    _choice("--gap-order", "number position", "What gives a column's gap."),
    _choice(
        "--empty-passage", "not-given wrong booklet", "What a passage without any answer means."
    ),
    click.option("--blank-code", help="Always stands for a gap left blank, as --blank-code=-99."),
    _choice("--attempt", "first last all", "Which of a person's attempts counts."),
    click.option("--keep-unfinished", is_flag=True, help="Score attempts never submitted."),
    click.option("--keep-previews", is_flag=True, help="Score previews and test responses."),
    _JOIN_BLOCKS,
    _choice("--decimal", "point comma", "The decimal mark of ability."),
    _choice("--date-order", "day-first month-first", "How to read 01/02/2024."),
    click.option(
        "--drop-gap",
        "drop_gaps",
        metavar="PASSAGE:GAP",
        multiple=True,
        callback=_places,
        help="Leave out the answers to one gap, as market:3.",
    ),
    click.option(
        "--keep",
        metavar="COLUMN",
        multiple=True,
        help="Copy a column of the people, such as a name or course, into their results.",
    ),
]


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add an option for each field of `ReadOptions`; the command gets them as ``reading``."""
    return _with_options(_FOR_STUDIES, command)


def passage_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that concern passages alone; the command gets them as ``reading``."""
    return _with_options(_FOR_PASSAGES, command)


def _with_options(options: list[Callable], command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def with_reading(**given: Any) -> None:
        from ctestlab.study.options import ReadOptions

        names = [field.name for field in dataclasses.fields(ReadOptions)]
        own = click.get_current_context().params  # a booklet's `layout` is not among them
        chosen = {name: given.pop(name) for name in names if name in own}
        command(reading=ReadOptions(**chosen), **given)

    return functools.reduce(lambda inner, add: add(inner), reversed(options), with_reading)
