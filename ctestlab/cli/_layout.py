"""The options of every command that writes booklets."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ctestlab.cli._options import length_option

_OPTIONS = [
    length_option,
    click.option("--title", help='The booklets\' title [default: "C-test"].'),
    click.option(
        "--instructions",
        metavar="TEXT",
        help="Your own instructions [default: ours, in English, German or French].",
    ),
    click.option(
        "--instructions-file",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Take your own instructions from this text file.",
    ),
    click.option(
        "--example",
        metavar="TEXT",
        help='Your own worked example, as "It is ea[sy]."; "" for none.',
    ),
    click.option(
        "--minutes",
        type=click.IntRange(min=0),
        metavar="N",
        help="A booklet's time limit; 0 for none [default: 5 for each text].",
    ),
]


def layout_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of a booklet. The command gets ``length``, and the rest as ``wording``."""

    @functools.wraps(command)
    def with_layout(instructions_file: Path | None, **given: Any) -> None:
        from ctestlab.report.booklet import Layout

        names = "title", "instructions", "example", "minutes"
        chosen = {name: given.pop(name) for name in names}
        if instructions_file and chosen["instructions"]:
            raise click.UsageError("Give --instructions or --instructions-file, not both.")
        if instructions_file:
            chosen["instructions"] = _plain_text(instructions_file, given.get("encoding"))
        Layout(**chosen)  # refuses a broken example before the work is done
        command(wording=chosen, **given)

    return functools.reduce(lambda inner, add: add(inner), reversed(_OPTIONS), with_layout)


def _plain_text(path: Path, encoding: str | None) -> str:
    from ctestlab.study import limits
    from ctestlab.study.files import decode, read_bytes
    from ctestlab.study.findings import Findings
    from ctestlab.study.values import with_plain_line_ends

    if path.suffix.lower() not in (".txt", ".md", ""):
        raise click.UsageError(f"{path} is not plain text. Save the instructions as a .txt file.")
    data = read_bytes(path, limits.DOCUMENT_BYTES)
    return with_plain_line_ends(decode(data, path.name, encoding, Findings()))
